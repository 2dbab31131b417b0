/* Sixteen 32-bit lanes on AVX-512. */
#ifndef ECC_SIMD_I32_AVX512_H
#define ECC_SIMD_I32_AVX512_H

#include <immintrin.h>

#define I32_MIN_UNSIGNED(a, b) _mm512_min_epu32((__m512i)(a), (__m512i)(b))
#define I32_MUL_EVEN(a, b) _mm512_mul_epi32((__m512i)(a), (__m512i)(b))
#ifndef ECC_CHECK_MSAN /* which takes the data of this instruction for a condition */
#define I32_COMPRESS(a, picked) _mm512_maskz_compress_epi32((__mmask16)(picked), (__m512i)(a))
#endif

#include "simd/i32_operators.h"

/* The odd lanes, in the even ones. */
INLINE i32v i32_odd_lanes(i32v a) {
    return (i32v)_mm512_shuffle_epi32((__m512i)a, _MM_PERM_DDBB);
}

/* The upper halves of the products of the even and of the odd lanes. */
INLINE i32v i32_high_halves(i32v even, i32v odd) {
    return (i32v)_mm512_mask_shuffle_epi32((__m512i)odd, 0x5555, (__m512i)even, _MM_PERM_DDBB);
}

#include "simd/i32_x86.h"

INLINE i32v i32_load_repeated(const int32_t *from, int period) {
    int64_t two = 0;
    switch (period) {
    case 1:
        return i32_splat(*from);
    case 2:
        memcpy(&two, from, sizeof two);
        return (i32v)_mm512_set1_epi64(two);
    case 4:
        return (i32v)_mm512_broadcast_i32x4(_mm_loadu_si128((const __m128i *)from));
    case 8:
        return (i32v)_mm512_broadcast_i32x8(_mm256_loadu_si256((const __m256i *)from));
    default:
        return (i32v)_mm512_loadu_si512(from);
    }
}

INLINE unsigned i32_sign_bits(i32v a) {
    return _mm512_movepi32_mask((__m512i)a);
}

INLINE i32v i32_pick(i32v a, i32v b, i32v order) {
    return (i32v)_mm512_permutex2var_epi32((__m512i)a, (__m512i)order, (__m512i)b);
}

INLINE i32v i32_zip(i32v a, i32v b, int half) {
    const i32v order = {0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23};
    return i32_pick(a, b, order + (8 * half));
}

INLINE i32v i32_unzip(i32v a, i32v b, int odd) {
    const i32v order = {0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30};
    return i32_pick(a, b, order + odd);
}

INLINE __m512i i32_pick_bytes(__m512i a, const uint8_t *order) {
#ifdef ECC_CHECK_MSAN /* which does not move its marks with the bytes */
    uint8_t picked[64];
    for (size_t i = 0; i < sizeof picked; i++) {
        picked[i] = ((const uint8_t *)&a)[order[i]];
    }
    return _mm512_loadu_si512(picked);
#else
    return _mm512_permutexvar_epi8(_mm512_load_si512(order), a);
#endif
}

INLINE i32v i32_load_fields(const uint8_t *from, const i32_fields *fields) {
    const __m512i spread = i32_pick_bytes(_mm512_loadu_si512(from), fields->gather);
    return (i32v)_mm512_srlv_epi32(spread, _mm512_load_si512(fields->shift)) & fields->mask;
}

INLINE void i32_store_fields(uint8_t *to, i32v a, const i32_fields *fields) {
    const __m512i placed = _mm512_sllv_epi32((__m512i)a, _mm512_load_si512(fields->shift));
    _mm512_storeu_si512(to, i32_pick_bytes(placed, fields->from_even) |
                                i32_pick_bytes(placed, fields->from_odd));
}

#endif
