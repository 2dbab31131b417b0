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

/* The last column is short, as the top limbs are, and needs no carry. It is folded first, since
 * its high half lands in the upper columns again. What the one below it carries out is a bit or
 * two, whose fold has no high half. */
INLINE void fold_columns(fe_loose *r, vec column[COLUMNS]) {
    const vec wrap = vec_splat((uint64_t)WRAP_DIGITS[0]);
    add_product(&column[TOP_LIMB], column[COLUMNS - 1], wrap);
    vec carry = vec_zero();
    FOR_RANGE (k, TOP_LIMB) {
        const vec high = vec_add(column[FE_LIMBS + k], carry);
        carry = vec_shr(high, 52);
        add_product(&column[k], vec_as_factor(high), wrap);
        r->limb[k] = column[k];
    }
    r->limb[TOP_LIMB] = vec_madd52_whole(column[TOP_LIMB], carry, wrap);
}

INLINE void loose_mul(fe_loose *r, const fe_loose *a, const fe_loose *b) {
    vec column[COLUMNS];
    clear_columns(column);
    add_all_products(column, a, b);
    fold_columns(r, column);
}

INLINE void loose_sqr(fe_loose *r, const fe_loose *a) {
    vec column[COLUMNS];
    clear_columns(column);
    add_square(column, a);
    fold_columns(r, column);
}

#endif
