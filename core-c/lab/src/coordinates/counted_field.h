/* The core's field of P-256, with every operation counted as it runs. */
#ifndef ECC_LAB_COORDINATES_COUNTED_FIELD_H
#define ECC_LAB_COORDINATES_COUNTED_FIELD_H

#include "generated/p256.h"
#include "field/nist/nist.h"

#include "field/fe_invert.h"

/* Comparisons are not counted, as in the paper. */
typedef struct {
    unsigned inversions;
    unsigned products;
    unsigned squares;
    unsigned sums; /* with differences and doublings */
    unsigned point_additions;
    unsigned point_doublings;
} tally;

INLINE void counted_add(tally *count, fe *r, const fe *a, const fe *b) {
    count->sums++;
    fe_add(r, a, b);
}

INLINE void counted_sub(tally *count, fe *r, const fe *a, const fe *b) {
    count->sums++;
    fe_sub(r, a, b);
}

INLINE void counted_neg(tally *count, fe *r, const fe *a) {
    count->sums++;
    fe_neg(r, a);
}

/* a 2^bits, for 1 to 3 bits. */
NOINLINE void counted_shift(tally *count, fe *r, const fe *a, int bits) {
    fe_loose shifted;
    count->sums++;
    loose_scale(&shifted, &a->ready, bits);
    fe_carry(r, &shifted);
}

INLINE void counted_triple(tally *count, fe *r, const fe *a) {
    count->sums++;
    fe_triple(r, a);
}

INLINE void counted_mul(tally *count, fe *r, const fe *a, const fe *b) {
    count->products++;
    fe_mul(r, a, b);
}

INLINE void counted_sqr(tally *count, fe *r, const fe *a) {
    count->squares++;
    fe_sqr(r, a);
}

INLINE void counted_invert(tally *count, fe *a) {
    count->inversions++;
    fe_invert_uniform(a);
}

NOINLINE void fe_to_big_endian(uint8_t bytes[FE_BYTES], const fe *a) {
    scalar value;
    fe_to_words(value.word, a);
    scalar_to_big_endian(bytes, &value, FE_BYTES);
}

NOINLINE void fe_from_big_endian(fe *r, const uint8_t bytes[FE_BYTES]) {
    scalar value;
    scalar_from_big_endian(&value, bytes, FE_BYTES);
    fe_from_bits(r, value.word, FE_WORDS, 0);
}

#endif
