/* 2^255 - 19 in limbs of 52, 52, 52, 52 and 47 bits, for a 52-bit multiplier.
 *
 * Every vector instruction costs about the same, so this takes the fewest: the halves of a limb
 * product fall on column boundaries, and a factor's limbs need no masking after a carry, since the
 * multiplier ignores their high bits. Products are left uncarried, below 2^56 unless raised, as a
 * sum needs a carry before the next multiplication anyway. */
#ifndef ECC_FIELD_P25519_MADD52_H
#define ECC_FIELD_P25519_MADD52_H

#define FE_LIMBS 5
#define FE_FREE_WEIGHT 0
#define FE_HAS_FACTOR_CARRY
#define FE_HAS_MUL_ALONE
#define FE_HAS_RAISED
#define LIMB_START(i) ((i) < FE_LIMBS ? 52 * (i) : FE_BITS)
#define BIAS_BITS 9
#define FE_FOLD 19

#include "field/limbs.h"

#include "field/columns52.h"

#define WRAP_260 608 /* 2^260 mod p */

/* The short top limbs keep the last column below 2^43, so that its fold has no high half. */
INLINE void fold_columns(fe_loose *r, vec column[COLUMNS]) {
    const vec wrap = vec_splat(WRAP_260);
    FOR_RANGE (k, TOP) {
        const vec high = column[FE_LIMBS + k];
        column[FE_LIMBS + k + 1] = vec_add(column[FE_LIMBS + k + 1], vec_shr(high, 52));
        r->limb[k] = vec_madd52_low(column[k], vec_as_factor(high), wrap);
        column[k + 1] = vec_madd52_high(column[k + 1], vec_as_factor(high), wrap);
    }
    r->limb[TOP] = vec_madd52_whole(column[TOP], column[COLUMNS - 1], wrap);
}

/* A sum starts as cheaply from a constant as from zero. A square doubles all but its first. */
INLINE void start_columns(vec column[COLUMNS], bool raised, bool square) {
    FOR_RANGE (k, COLUMNS) {
        column[k] = vec_splat(raised && k < FE_LIMBS ? BIAS_LIMB(k) >> (square && k > 0) : 0);
    }
}

INLINE void sum_products(fe_loose *r, const fe_loose *a, const fe_loose *b, bool raised) {
    vec column[COLUMNS];
    start_columns(column, raised, false);
    add_all_products(column, a, b);
    fold_columns(r, column);
}

INLINE void limbs_mul_alone(fe_loose *r, const fe_loose *a, const fe_loose *b) {
    vec column[COLUMNS];
    clear_columns(column);
    add_all_products_soon(column, a, b);
    fold_columns(r, column);
}

INLINE void sum_square(fe_loose *r, const fe_loose *a, bool raised) {
    vec column[COLUMNS];
    start_columns(column, raised, true);
    add_square(column, a);
    fold_columns(r, column);
}

#define limbs_mul(r, a, b) sum_products(r, a, b, false)
#define limbs_sqr(r, a) sum_square(r, a, false)
#define limbs_mul_raised(r, a, b) sum_products(r, a, b, true)
#define limbs_sqr_raised(r, a) sum_square(r, a, true)

INLINE void loose_raise(fe_loose *a) {
    FOR_LIMBS (i) {
        a->limb[i] = vec_add(a->limb[i], vec_splat(BIAS_LIMB(i)));
    }
}

INLINE void loose_sub_raised(fe_loose *r, const fe_loose *a, const fe_loose *b) {
    FOR_LIMBS (i) {
        r->limb[i] = vec_sub(a->limb[i], b->limb[i]);
    }
}

INLINE void limbs_mul_small(fe_loose *r, const fe_loose *a, uint32_t small) {
    vec column[FE_LIMBS + 1];
    FOR_RANGE (k, FE_LIMBS + 1) {
        column[k] = vec_zero();
    }
    FOR_LIMBS (i) {
        add_product(&column[i], a->limb[i], vec_splat(small));
    }
    column[0] = vec_madd52_whole(column[0], column[FE_LIMBS], vec_splat(WRAP_260));
    FOR_LIMBS (i) {
        r->limb[i] = column[i];
    }
}

#endif
