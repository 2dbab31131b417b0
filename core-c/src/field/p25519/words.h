/* 2^255 - 19 in full words. A value is any number below 2^256, which is 38 modulo p. */
#ifndef ECC_FIELD_P25519_WORDS_H
#define ECC_FIELD_P25519_WORDS_H

#define FE_LIMBS 4
#define FE_WRAP 38
#define LIMB_START(i) ((i) < FE_LIMBS ? 64 * (i) : FE_BITS)

#include "field/full_words.h"

/* low + top 2^256, for a top below 2^58, to less than 2^255 + 38 (top + 1). */
INLINE void fold_top(fe_loose *r, uint64_t low[4], uint64_t top) {
    const uint64_t wrapped[4] = {19 * ((2 * top) + (low[3] >> 63))};
    low[3] &= LIMB_MAX(3);
    words_add_to(low, wrapped);
    words_copy(r->limb, low);
}

INLINE void limbs_mul(fe_loose *r, const fe_loose *a, const fe_loose *b) {
    uint64_t product[8];
    words_mul(product, a->limb, b->limb);
    fold_top(r, product, words_add_scaled(product, 38, product + 4));
}

INLINE void limbs_sqr(fe_loose *r, const fe_loose *a) {
    uint64_t product[8];
    words_sqr(product, a->limb);
    fold_top(r, product, words_add_scaled(product, 38, product + 4));
}

INLINE void limbs_mul_small(fe_loose *r, const fe_loose *a, uint32_t small) {
    uint64_t product[4];
    fold_top(r, product, words_scale(product, small, a->limb));
}

INLINE void limbs_carry(fe_loose *r, const fe_loose *a) {
    words_copy(r->limb, a->limb);
}

/* A folded value is below 2 p. */
INLINE void limbs_freeze(fe_loose *r, const fe_loose *a) {
    uint64_t low[4];
    words_copy(low, a->limb);
    fold_top(r, low, 0);
    words_reduce_once(r->limb, r->limb, 0);
}

#endif
