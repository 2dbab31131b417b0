/* Montgomery products in limbs of 52 bits, for a 52-bit multiplier. They are left uncarried, with
 * limbs below 2^57, as most go into a sum that needs a carry anyway. */
#ifndef ECC_FIELD_NIST_MADD52_H
#define ECC_FIELD_NIST_MADD52_H

/* A call costs little beside a longer product, and inlining those takes minutes to compile.
 * Inlined products run a twentieth faster when gcc does not mix their rows. */
#if FE_LIMBS <= 5
#define PRODUCT INLINE
#define END_OF_ROW() KEEP_ORDER()
#else
#define PRODUCT NOINLINE
#define END_OF_ROW()
#endif

/* a + b c, where b c is below 2^52. */
INLINE vec add_small_product(vec a, vec b, vec c) {
    return vec_madd52_whole(a, b, c);
}

INLINE void settle_product(fe_loose *a) {
    limbs_settle(a, a);
}

INLINE void settle_factor(fe_loose *a) {
    FOR_RANGE (i, TOP_LIMB) {
        a->limb[i + 1] = vec_add(a->limb[i + 1], vec_shr(a->limb[i], FE_RADIX));
        a->limb[i] = vec_as_factor(a->limb[i]);
    }
}

INLINE void settle_product_factor(fe_loose *a) {
    settle_factor(a);
}

INLINE void add_product(vec *columns, vec a, vec b) {
    columns[0] = vec_madd52_low(columns[0], a, b);
    columns[1] = vec_madd52_high(columns[1], a, b);
}

/* Adds the multiple m p that clears columns[0]. That is m (p + 1), less the m that the column ends
 * in. A digit d in the lowest place has d^2 = 0 modulo 2^52, so the low half of m d is known before
 * m is. */
INLINE void clear_column(vec *columns) {
    const vec lowest = digit_magnitude(REDUCTION_DIGITS[0]);
    if (REDUCTION_DIGITS[0] != 0) {
        columns[0] = vec_madd52_low(columns[0], vec_as_factor(columns[0]), lowest);
    }
    const vec m = vec_as_factor(columns[0]);
    const vec complement = vec_as_factor(vec_xor(columns[0], vec_splat(LIMB_MAX(0))));
    columns[1] = vec_add(columns[1], vec_shr(columns[0], FE_RADIX));
    FOR_LIMBS (j) {
        const int64_t digit = REDUCTION_DIGITS[j];
        if (digit != 0 && j == 0) {
            columns[1] = vec_madd52_high(columns[1], m, lowest);
        } else if (digit != 0) {
            add_product(columns + j, digit < 0 ? complement : m, digit_magnitude(digit));
        }
    }
}

INLINE vec column_offset(int k) {
    return vec_splat(k < FE_LIMBS ? (uint64_t)REDUCTION_OFFSET[k] : 0);
}

PRODUCT void loose_mul(fe_loose *r, const fe_loose *a, const fe_loose *b) {
    vec columns[2 * FE_LIMBS];
    FOR_RANGE (k, 2 * FE_LIMBS) {
        columns[k] = column_offset(k);
    }
    FOR_LIMBS (i) {
        FOR_LIMBS (j) {
            add_product(columns + i + j, a->limb[i], b->limb[j]);
        }
        clear_column(columns + i);
        END_OF_ROW();
    }
    FOR_LIMBS (i) {
        r->limb[i] = columns[FE_LIMBS + i];
    }
}

/* Once row i is in, columns 2i and 2i + 1 have all their products of distinct limbs. */
PRODUCT void loose_sqr(fe_loose *r, const fe_loose *a) {
    vec columns[2 * FE_LIMBS];
    FOR_RANGE (k, 2 * FE_LIMBS) {
        columns[k] = vec_zero();
    }
    FOR_LIMBS (i) {
        FOR_LIMBS (j) {
            if (j > i) {
                add_product(columns + i + j, a->limb[i], a->limb[j]);
            }
        }
        FOR_RANGE (half, 2) {
            const int k = (2 * i) + half;
            const bool empty = k == 0 || k == (2 * FE_LIMBS) - 1;
            columns[k] = vec_add(empty ? columns[k] : vec_double(columns[k]), column_offset(k));
        }
        add_product(columns + i + i, a->limb[i], a->limb[i]);
    }
    FOR_LIMBS (i) {
        clear_column(columns + i);
        END_OF_ROW();
    }
    FOR_LIMBS (i) {
        r->limb[i] = columns[FE_LIMBS + i];
    }
}

#endif
