/* Eight 32-bit lanes on AVX2. */
#ifndef ECC_SIMD_I32_AVX2_H
#define ECC_SIMD_I32_AVX2_H

#include <immintrin.h>

#define I32_MIN_UNSIGNED(a, b) _mm256_min_epu32((__m256i)(a), (__m256i)(b))
#define I32_MUL_EVEN(a, b) _mm256_mul_epi32((__m256i)(a), (__m256i)(b))

#include "simd/i32_operators.h"

/* The odd lanes, in the even ones. */
INLINE i32v i32_odd_lanes(i32v a) {
    return (i32v)_mm256_shuffle_epi32((__m256i)a, 0xf5);
}

/* The upper halves of the products of the even and of the odd lanes. */
INLINE i32v i32_high_halves(i32v even, i32v odd) {
    return (i32v)_mm256_blend_epi32((__m256i)i32_odd_lanes(even), (__m256i)odd, 0xaa);
}

#include "simd/i32_x86.h"

INLINE __m256i i32_in_both_halves(const void *from) {
    return _mm256_broadcastsi128_si256(_mm_loadu_si128(from));
}

INLINE i32v i32_load_repeated(const int32_t *from, int period) {
    int64_t two = 0;
    switch (period) {
    case 1:
        return i32_splat(*from);
    case 2:
        memcpy(&two, from, sizeof two);
        return (i32v)_mm256_set1_epi64x(two);
    case 4:
        return (i32v)i32_in_both_halves(from);
    default:
        return (i32v)_mm256_loadu_si256((const __m256i *)from);
    }
}

INLINE unsigned i32_sign_bits(i32v a) {
    return (unsigned)_mm256_movemask_ps((__m256)a);
}

INLINE i32v i32_zip(i32v a, i32v b, int half) {
    const __m256i low = _mm256_unpacklo_epi32((__m256i)a, (__m256i)b);
    const __m256i high = _mm256_unpackhi_epi32((__m256i)a, (__m256i)b);
    return (i32v)(half ? _mm256_permute2x128_si256(low, high, 0x31)
                       : _mm256_permute2x128_si256(low, high, 0x20));
}

INLINE i32v i32_unzip(i32v a, i32v b, int odd) {
    const __m256 low = _mm256_permute2f128_ps((__m256)a, (__m256)b, 0x20);
    const __m256 high = _mm256_permute2f128_ps((__m256)a, (__m256)b, 0x31);
    return (i32v)(odd ? _mm256_shuffle_ps(low, high, 0xdd) : _mm256_shuffle_ps(low, high, 0x88));
}

INLINE __m256i i32_pick_bytes(__m256i a, const uint8_t *order) {
    return _mm256_shuffle_epi8(a, i32_in_both_halves(order));
}

INLINE i32v i32_load_fields(const uint8_t *from, const i32_fields *fields) {
    const __m256i halves =
        _mm256_loadu2_m128i((const __m128i *)(from + (fields->bits / 2)), (const __m128i *)from);
    const __m256i spread = i32_pick_bytes(halves, fields->gather);
    return (i32v)_mm256_srlv_epi32(spread, i32_in_both_halves(fields->shift)) & fields->mask;
}

INLINE void i32_store_fields(uint8_t *to, i32v a, const i32_fields *fields) {
    const __m256i placed = _mm256_sllv_epi32((__m256i)a, i32_in_both_halves(fields->shift));
    const __m256i halves =
        i32_pick_bytes(placed, fields->from_even) | i32_pick_bytes(placed, fields->from_odd);
    _mm_storeu_si128((__m128i *)to, _mm256_castsi256_si128(halves));
    _mm_storeu_si128((__m128i *)(to + (fields->bits / 2)), _mm256_extracti128_si256(halves, 1));
}

#endif
