/* Integers modulo the order n, a job at a time. */
#ifndef ECC_CURVE_WEIERSTRASS_ORDER_H
#define ECC_CURVE_WEIERSTRASS_ORDER_H

#include "curve/weierstrass/sec1.h"

/* a b / R */
NOINLINE void order_mul(scalar *out, const scalar *a, const scalar *b) {
    scalar_montgomery_mul(&ORDER, out, a, b);
}

INLINE uint64_t mask_if_in_range(const scalar *a) {
    uint64_t any = 0;
    FOR_RANGE (w, FE_WORDS) {
        any |= a->word[w];
    }
    return ~mask_if_zero(any) & scalar_mask_if_reduced(&ORDER, a);
}

static uint64_t read_scalar(scalar *out, const uint8_t *bytes) {
    read_integer(out, bytes);
    return mask_if_in_range(out);
}

/* Needs an integer below 2 n, as p is. */
NOINLINE void read_modulo_order(scalar *out, const uint8_t *bytes) {
    read_integer(out, bytes);
    scalar_reduce_once(&ORDER, out, out, 0);
}

static void reduce_bytes(uint8_t *bytes) {
    scalar reduced;
    read_modulo_order(&reduced, bytes);
    write_integer(bytes, &reduced);
}

/* R / a, for each of at least one a from 1 to n - 1, by Montgomery's trick. */
NOINLINE void order_invert_all(scalar *inverses, const scalar *a, size_t count) {
    scalar running = a[0];
    for (size_t i = 1; i < count; i++) {
        inverses[i] = running;
        order_mul(&running, &running, &a[i]);
    }
    ecc_scalar_invert(&ORDER, &running, &running);
    order_mul(&running, &running, &ORDER.r_squared);
    for (size_t i = count - 1; i > 0; i--) {
        order_mul(&inverses[i], &inverses[i], &running);
        order_mul(&running, &running, &a[i]);
    }
    inverses[0] = running;
}

/* a = n - a where `mask` is all ones. */
NOINLINE void order_negate_if(scalar *a, uint64_t mask) {
    scalar negated;
    words_sub(FE_WORDS, &negated, &ORDER.value, a);
    FOR_RANGE (w, FE_WORDS) {
        a->word[w] = select_word(mask, negated.word[w], a->word[w]);
    }
}

/* a b + c. Needs b, c < n. */
INLINE void order_mul_add(scalar *out, const scalar *a, const scalar *b, const scalar *c) {
    order_mul(out, a, b);
    order_mul(out, out, &ORDER.r_squared);
    scalar_add(&ORDER, out, out, c);
}

#endif
