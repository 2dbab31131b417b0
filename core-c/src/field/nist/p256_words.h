/* P-256's prime in full words, with R = 2^256. Every value is below p, so nothing is left to settle
 * or carry. */
#ifndef ECC_FIELD_NIST_P256_WORDS_H
#define ECC_FIELD_NIST_P256_WORDS_H

#define TOP_LIMB_MAX UINT64_MAX

#include "field/full_words.h"

/* For a sum below 2 p. */
INLINE void add_and_reduce(fe_loose *r, uint64_t sum[4], const uint64_t addend[4]) {
    const uint64_t carry = words_add_to(sum, addend);
    words_reduce_once(r->limb, sum, carry);
}

INLINE void loose_add(fe_loose *r, const fe_loose *a, const fe_loose *b) {
    uint64_t sum[4];
    words_copy(sum, a->limb);
    add_and_reduce(r, sum, b->limb);
}

INLINE void loose_sub(fe_loose *r, const fe_loose *a, const fe_loose *b) {
    uint64_t difference[4];
    words_copy(difference, a->limb);
    const uint64_t borrow = words_take_from(difference, b->limb);
    const uint64_t prime_or_zero[4] = {borrow, borrow >> 32, 0, borrow & PRIME.value.word[3]};
    words_add_to(difference, prime_or_zero);
    words_copy(r->limb, difference);
}

INLINE void loose_negate(fe_loose *r, const fe_loose *a) {
    loose_sub(r, &(const fe_loose){{0}}, a);
}

/* For a few bits. Those that leave the top are worth R - p each, which is below 2^224. */
INLINE void loose_scale(fe_loose *r, const fe_loose *a, int bits) {
    if (bits == 1) {
        loose_add(r, a, a);
        return;
    }
    uint64_t shifted[4];
    uint64_t wrapped[4];
    words_scale(wrapped, words_scale(shifted, 1U << bits, a->limb), PRIME.r.word);
    add_and_reduce(r, shifted, wrapped);
}

/* For a product below p R. Four times, m p is added to the low half, m being its lowest word, and
 * that word dropped: this is m (p + 1) / 2^64 added to the other three. It ends at p at most. */
INLINE void reduce_product(fe_loose *r, uint64_t product[8]) {
    uint64_t low[4];
    words_copy(low, product);
    FOR_RANGE (round, 4) {
        const uint64_t m = low[0];
        const uint128 upper = (uint128)m * PRIME.value.word[3];
        const uint64_t rest[4] = {low[1], low[2], low[3], 0};
        words_copy(low, (const uint64_t[]){m << 32, m >> 32, upper, upper >> 64});
        words_add_to(low, rest);
    }
    add_and_reduce(r, low, product + 4);
}

/* One factor may be any four words. */
NOINLINE void loose_mul(fe_loose *r, const fe_loose *a, const fe_loose *b) {
    uint64_t product[8];
    words_mul(product, a->limb, b->limb);
    reduce_product(r, product);
}

NOINLINE void loose_sqr(fe_loose *r, const fe_loose *a) {
    uint64_t product[8];
    words_sqr(product, a->limb);
    reduce_product(r, product);
}

INLINE void limbs_carry(fe_loose *r, const fe_loose *a) {
    words_copy(r->limb, a->limb);
}

#define limbs_settle limbs_carry
#define limbs_least limbs_carry
#define settle_factor(a) ((void)(a))
#define settle_product(a) ((void)(a))
#define settle_product_factor(a) ((void)(a))

#endif
