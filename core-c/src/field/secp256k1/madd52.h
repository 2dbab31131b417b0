/* secp256k1's prime in limbs of 52, 52, 52, 52 and 48 bits, for a 52-bit multiplier. Products are
 * left uncarried, with limbs below 2^56. */
#ifndef ECC_FIELD_SECP256K1_MADD52_H
#define ECC_FIELD_SECP256K1_MADD52_H

#define FE_HAS_FACTOR_CARRY
#define FE_FOLD ((uint64_t)FOLD_DIGITS[0])

#include "field/columns52.h"

INLINE vec add_folded(vec limb, int i, vec excess) {
    return i == 0 ? add_wrapped(limb, excess) : limb;
}

INLINE void settle_product(fe_loose *a) {
    limbs_carry(a, a);
}

INLINE void settle_factor(fe_loose *a) {
    limbs_carry_factor(a, a);
}

#define settle_product_factor settle_factor

/* A doubling waits for three products in a row, so this is written for latency: no carry runs
 * through the upper columns. Each is folded alone, as its low 52 bits and the few above them. The
 * last is short, as the top limbs are, and goes first, since its high half lands in the upper
 * columns again. Inlined products run faster when gcc does not mix them. */
INLINE void fold_columns(fe_loose *r, vec column[COLUMNS]) {
    const vec wrap = vec_splat((uint64_t)WRAP_DIGITS[0]);
    const vec top = column[TOP];
    column[TOP] = vec_zero();
    add_product(&column[TOP], column[COLUMNS - 1], wrap);
    FOR_RANGE (step, TOP) {
        const int k = TOP - 1 - step;
        const vec high = column[FE_LIMBS + k];
        add_product(&column[k], vec_as_factor(high), wrap);
        column[k + 1] = vec_madd52_whole(column[k + 1], vec_shr(high, 52), wrap);
    }
    FOR_LIMBS (k) {
        r->limb[k] = k == TOP ? vec_add(column[k], top) : column[k];
    }
    KEEP_ORDER();
}

INLINE void loose_mul(fe_loose *r, const fe_loose *a, const fe_loose *b) {
    vec column[COLUMNS];
    clear_columns(column);
    add_all_products_soon(column, a, b);
    fold_columns(r, column);
}

INLINE void loose_sqr(fe_loose *r, const fe_loose *a) {
    vec column[COLUMNS];
    clear_columns(column);
    add_square(column, a);
    fold_columns(r, column);
}

#endif
