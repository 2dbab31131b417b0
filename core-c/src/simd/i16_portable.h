/* Eight 16-bit lanes in the compiler's generic vectors, which become SSE2 or NEON. */
#ifndef ECC_SIMD_I16_PORTABLE_H
#define ECC_SIMD_I16_PORTABLE_H

#include "simd/i16_operators.h"

#ifdef __SSE2__

/* Every x86-64 has these, and compilers do not find them. */
#include <emmintrin.h>

INLINE i16v i16_mul_high(i16v a, i16v b) {
    return (i16v)_mm_mulhi_epi16((__m128i)a, (__m128i)b);
}

INLINE i16_sums i16_add_products(i16_sums sums, i16v a, i16v b) {
    return sums + (i16_sums)_mm_madd_epi16((__m128i)a, (__m128i)b);
}

#else

/* The product of the first lanes of each pair, or of the second. */
INLINE i16_sums i16_products(i16v a, i16v b, int second) {
    const int up = second ? 0 : 16;
    return ((i16_sums)((i16_pairs)a << up) >> 16) * ((i16_sums)((i16_pairs)b << up) >> 16);
}

INLINE i16v i16_mul_high(i16v a, i16v b) {
    return i16_high_halves(i16_products(a, b, 0), i16_products(a, b, 1));
}

INLINE i16_sums i16_add_products(i16_sums sums, i16v a, i16v b) {
    return sums + i16_products(a, b, 0) + i16_products(a, b, 1);
}

#endif

/* The top two bits of the low half give what the high half lacks. */
INLINE i16v i16_mul_rounded(i16v a, i16v b) {
    const i16_singles rest = (((i16_singles)i16_mul_low(a, b) >> 14) + 1) >> 1;
    return i16_add(i16_shl(i16_mul_high(a, b), 1), (i16v)rest);
}

INLINE i16v i16_repeat(const int16_t *constants, int count) {
    return i16_repeat_word(constants, count);
}

INLINE i16v i16_add_if_negative(i16v a, int modulus) {
    return i16_add(a, i16_and(a >> 15, modulus));
}

#ifdef __clang__
#define I16_PICK_PAIRS(a, b, ...)                                                                  \
    (i16v) __builtin_shufflevector((i16_pairs)(a), (i16_pairs)(b), __VA_ARGS__)
#else
#define I16_PICK_PAIRS(a, b, ...)                                                                  \
    (i16v) __builtin_shuffle((i16_pairs)(a), (i16_pairs)(b), (i16_pairs){__VA_ARGS__})
#endif

INLINE i16v i16_zip(i16v a, i16v b, int half) {
    return half ? I16_PICK_PAIRS(a, b, 2, 6, 3, 7) : I16_PICK_PAIRS(a, b, 0, 4, 1, 5);
}

INLINE i16v i16_unzip(i16v a, i16v b, int odd) {
    return odd ? I16_PICK_PAIRS(a, b, 1, 3, 5, 7) : I16_PICK_PAIRS(a, b, 0, 2, 4, 6);
}

INLINE i16v i16_load_fields(const uint8_t *from, int bits) {
    uint64_t first = 0;
    uint64_t second = 0;
    memcpy(&first, from, sizeof first);
    memcpy(&second, from + (bits >> 1), sizeof second);
    return i16_spread_fields((i16_fours){first, second >> (4 * (bits & 1))}, bits);
}

INLINE void i16_store_fields(uint8_t *to, i16v a, int bits) {
    i16_store_fields_by_eight(to, a, bits);
}

INLINE size_t i16_keep_below_vartime(int16_t *to, i16v a, int bound) {
    int16_t lanes[I16_LANES];
    i16_store(lanes, a);
    return i16_keep_one_by_one_vartime(to, lanes, bound);
}

#endif
