/* Montgomery products for a multiplier that gives whole products, a column at a time. They come out
 * ready. */
#ifndef ECC_FIELD_NIST_WIDE_H
#define ECC_FIELD_NIST_WIDE_H

/* a + b c, which must fit a limb's word. */
INLINE vec add_small_product(vec a, vec b, vec c) {
    return vec_add(a, vec_mul_low(b, c));
}

INLINE void settle_product(fe_loose *a) {
    (void)a;
}

INLINE void settle_factor(fe_loose *a) {
    limbs_settle(a, a);
}

INLINE void settle_product_factor(fe_loose *a) {
    (void)a;
}

/* The m for which adding m p clears the column; adds the lowest digit of m (p + 1). That digit d is
 * 0 or 2^32, and 1 + d is the inverse of 1 - d. */
INLINE vec clearing_multiple(vec_wide *column) {
    const vec low = vec_low_bits(wide_low(*column), FE_RADIX);
    if (REDUCTION_DIGITS[0] == 0) {
        return low;
    }
    const vec m = vec_low_bits(vec_add(low, vec_shl(low, 32)), FE_RADIX);
    *column = wide_add(*column, wide_mul(m, digit_magnitude(REDUCTION_DIGITS[0])));
    return m;
}

/* A square takes each pair of distinct limbs once, with b = 2 a. */
INLINE void multiply(fe_loose *r, const fe_loose *a, const fe_loose *b, bool square) {
    vec m[FE_LIMBS];
    vec carry = vec_zero();
    FOR_RANGE (k, (2 * FE_LIMBS) - 1) {
        vec_wide column = wide_from(vec_splat(k < FE_LIMBS ? (uint64_t)REDUCTION_OFFSET[k] : 0));
        FOR_LIMBS (i) {
            const int j = k - i;
            if (j >= (square ? i : 0) && j < FE_LIMBS) {
                const fe_loose *other = square && i == j ? a : b;
                column = wide_add(column, wide_mul(a->limb[i], other->limb[j]));
            }
        }
        FOR_LIMBS (j) {
            const int64_t digit = REDUCTION_DIGITS[j];
            if (digit != 0 && j > 0 && j <= k && k - j < FE_LIMBS) {
                const vec factor = digit_factor(digit, m[k - j], LIMB_MAX(j));
                column = wide_add(column, wide_mul(factor, digit_magnitude(digit)));
            }
        }
        column = wide_add(column, wide_from(carry));
        if (k < FE_LIMBS) {
            m[k] = clearing_multiple(&column);
        } else {
            /* No later column reads this limb of an operand. */
            r->limb[k - FE_LIMBS] = vec_low_bits(wide_low(column), FE_RADIX);
        }
        carry = wide_shr(column, FE_RADIX);
    }
    r->limb[TOP_LIMB] = carry;
}

NOINLINE void loose_mul(fe_loose *r, const fe_loose *a, const fe_loose *b) {
    multiply(r, a, b, false);
}

NOINLINE void loose_sqr(fe_loose *r, const fe_loose *a) {
    fe_loose doubled;
    FOR_LIMBS (i) {
        doubled.limb[i] = vec_double(a->limb[i]);
    }
    multiply(r, a, &doubled, true);
}

#endif
