/* Products and carries on a 52-bit multiplier, for a prime 2^FE_BITS - FE_FOLD whose top limb is
 * short and whose others have 52 bits. The includer folds the columns of a product. */
#ifndef ECC_FIELD_COLUMNS52_H
#define ECC_FIELD_COLUMNS52_H

#if !defined(ECC_FIELD_LIMBS_H) || !defined(FE_FOLD)
#error "include field/limbs.h and define FE_FOLD first"
#endif

#define COLUMNS (2 * FE_LIMBS)
#define TOP (FE_LIMBS - 1)

INLINE vec add_wrapped(vec a, vec carry) {
    return vec_madd52_whole(a, carry, vec_splat(FE_FOLD));
}

/* The top limb gives up its excess first, and ends at most 2^12 past its size. */
INLINE void carry_chain(fe_loose *r, const fe_loose *a, bool clean) {
    vec limb = add_wrapped(a->limb[0], vec_shr(a->limb[TOP], LIMB_BITS(TOP)));
    FOR_RANGE (i, TOP) {
        const vec next = i + 1 < TOP ? a->limb[i + 1] : vec_low_bits(a->limb[TOP], LIMB_BITS(TOP));
        r->limb[i] = clean ? vec_low_bits(limb, 52) : vec_as_factor(limb);
        limb = vec_add(next, vec_shr(limb, 52));
    }
    r->limb[TOP] = limb;
}

INLINE void limbs_carry(fe_loose *r, const fe_loose *a) {
    carry_chain(r, a, true);
}

INLINE void limbs_carry_factor(fe_loose *r, const fe_loose *a) {
    carry_chain(r, a, false);
}

INLINE void add_product(vec *column, vec a, vec b) {
    column[0] = vec_madd52_low(column[0], a, b);
    column[1] = vec_madd52_high(column[1], a, b);
}

INLINE void clear_columns(vec column[COLUMNS]) {
    FOR_RANGE (k, COLUMNS) {
        column[k] = vec_zero();
    }
}

INLINE void add_all_products(vec column[COLUMNS], const fe_loose *a, const fe_loose *b) {
    FOR_LIMBS (i) {
        FOR_LIMBS (j) {
            add_product(&column[i + j], a->limb[i], b->limb[j]);
        }
    }
}

/* The same with less latency. Limbs leave a carry from the lowest up, so the products are taken in
 * that order. The three longest columns sum their high halves apart: one more addition, half the
 * wait. */
INLINE void add_all_products_soon(vec column[COLUMNS], const fe_loose *a, const fe_loose *b) {
    vec apart[COLUMNS];
    clear_columns(apart);
    FOR_LIMBS (last) {
        FOR_RANGE (pair, COLUMNS - 1) {
            const int i = pair & 1 ? last : pair / 2;
            const int j = pair & 1 ? pair / 2 : last;
            if (pair <= 2 * last) {
                vec *high = i + j >= 3 && i + j <= 5 ? apart : column;
                column[i + j] = vec_madd52_low(column[i + j], a->limb[i], b->limb[j]);
                high[i + j + 1] = vec_madd52_high(high[i + j + 1], a->limb[i], b->limb[j]);
            }
        }
    }
    FOR_RANGE (k, COLUMNS) {
        column[k] = vec_add(column[k], apart[k]);
    }
}

/* Doubles what the columns hold, but for the first and the last. */
INLINE void add_square(vec column[COLUMNS], const fe_loose *a) {
    FOR_LIMBS (j) {
        FOR_RANGE (i, TOP) {
            if (i < j) {
                add_product(&column[i + j], a->limb[i], a->limb[j]);
            }
        }
    }
    FOR_RANGE (k, COLUMNS - 2) {
        column[k + 1] = vec_double(column[k + 1]);
    }
    FOR_LIMBS (i) {
        add_product(&column[i + i], a->limb[i], a->limb[i]);
    }
}

#endif
