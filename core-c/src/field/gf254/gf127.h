/* GF(2^127) = GF(2)[z] / (z^127 + z^63 + 1), in constant time. An element is kept modulo
 * z^128 + z^64 + z, so any 128 bits are a valid operand. */
#ifndef ECC_FIELD_GF254_GF127_H
#define ECC_FIELD_GF254_GF127_H

#include "generated/gls254.h"
#include "simd/clmul.h"

CLMUL_BEGIN

/* The low word first. */
typedef pack gf127;

/* The sum of a's words, then that of b's. */
INLINE pack word_sums(pack a, pack b) {
    return pack_xor(pack_firsts(a, b), pack_seconds(a, b));
}

/* low + high z^128 for a `high` of even powers only, or else less the carry of its bit 63. */
INLINE gf127 gf127_fold(pack low, pack high) {
    const pack sum = word_sums(high, high);
    const pack shifted = pack_twice(pack_seconds(sum, high));
    return pack_xor(pack_xor(low, pack_firsts(pack_zero(), sum)), shifted);
}

INLINE gf127 gf127_square(gf127 a) {
    return gf127_fold(pack_square_first(a), pack_square_second(a));
}

NOINLINE gf127 gf127_mul(gf127 a, gf127 b) {
    const pack low = pack_clmul_firsts(a, b);
    const pack high = pack_clmul_seconds(a, b);
    const pack middle = pack_xor(pack_xor(low, high), pack_clmul_across(word_sums(a, b)));
    const pack top = pack_xor(high, pack_seconds(middle, pack_zero()));
    /* A product of two words has no bit 127, so `middle` adds nothing to that carry. */
    const pack carried = pack_xor(middle, pack_shift_right(high, 63));
    return gf127_fold(pack_xor(low, pack_firsts(pack_zero(), carried)), top);
}

/* Applies a linear map. Every row is read and masked. */
NOINLINE gf127 gf127_map(const gf_words *rows, gf127 a) {
    pack low = pack_zero();
    pack high = pack_zero();
    for (int i = 60; i >= 0; i -= 4) {
        FOR_RANGE (j, 4) {
            const uint64_t *row = rows[i + 3 - j].word;
            const pack masks = pack_mask_if_top_bit(a);
            low = pack_xor(low, pack_and(masks, pack_repeat(row)));
            high = pack_xor(high, pack_and(masks, pack_repeat(row + 2)));
            a = pack_twice(a);
        }
    }
    return word_sums(low, high);
}

/* a^(2^times) b */
NOINLINE gf127 gf127_square_then_mul(gf127 a, int times, gf127 b) {
    for (int i = 0; i < times; i++) {
        a = gf127_square(a);
    }
    return gf127_mul(a, b);
}

/* Itoh and Tsujii's method: pK is a^(2^K - 1). */
NOINLINE gf127 gf127_invert(gf127 a) {
    const gf127 p3 = gf127_square_then_mul(gf127_square_then_mul(a, 1, a), 1, a);
    const gf127 p7 = gf127_square_then_mul(gf127_square_then_mul(p3, 3, p3), 1, a);
    const gf127 p21 = gf127_square_then_mul(gf127_square_then_mul(p7, 7, p7), 7, p7);
    const gf127 p42 = gf127_mul(gf127_map(SQUARE_21_TIMES, p21), p21);
    const gf127 p63 = gf127_mul(gf127_map(SQUARE_21_TIMES, p42), p21);
    return gf127_square(gf127_mul(gf127_map(SQUARE_63_TIMES, p63), p63));
}

CLMUL_END

#endif
