/* secp256k1's prime in full words. A value is any number below 2^256. */
#ifndef ECC_FIELD_SECP256K1_WORDS_H
#define ECC_FIELD_SECP256K1_WORDS_H

#define TOP_LIMB_MAX UINT64_MAX

#include "field/full_words.h"

/* low + top 2^256. A carry out of that leaves less than 2^97, so the next stays in two words. */
INLINE void fold_top(fe_loose *r, uint64_t low[4], uint64_t top) {
    const uint128 wrapped = (uint128)top * FE_WRAP;
    const uint64_t again = words_add_to(low, (const uint64_t[4]){wrapped, wrapped >> 64}) & FE_WRAP;
    uint8_t carry = 0;
    low[0] = add_with_carry(&carry, low[0], again);
    low[1] = add_with_carry(&carry, low[1], 0);
    words_copy(r->limb, low);
}

INLINE void loose_scale(fe_loose *r, const fe_loose *a, int bits) {
    uint64_t scaled[4];
    fold_top(r, scaled, words_scale(scaled, 1U << bits, a->limb));
}

INLINE void loose_mul(fe_loose *r, const fe_loose *a, const fe_loose *b) {
    uint64_t product[8];
    words_mul(product, a->limb, b->limb);
    fold_top(r, product, words_add_scaled(product, FE_WRAP, product + 4));
}

INLINE void loose_sqr(fe_loose *r, const fe_loose *a) {
    uint64_t product[8];
    words_sqr(product, a->limb);
    fold_top(r, product, words_add_scaled(product, FE_WRAP, product + 4));
}

INLINE void limbs_carry(fe_loose *r, const fe_loose *a) {
    words_copy(r->limb, a->limb);
}

INLINE void limbs_freeze(fe_loose *r, const fe_loose *a) {
    words_reduce_once(r->limb, a->limb, 0);
}

#define settle_factor(a) ((void)(a))
#define settle_product(a) ((void)(a))
#define settle_product_factor(a) ((void)(a))

#endif
