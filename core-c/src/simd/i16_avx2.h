/* Sixteen 16-bit lanes on AVX2. */
#ifndef ECC_SIMD_I16_AVX2_H
#define ECC_SIMD_I16_AVX2_H

#include "generated/set_bits.h"
#include "simd/i16_x86.h"

INLINE i16v i16_repeat(const int16_t *constants, int count) {
    if (count == 8) {
        return (i16v)_mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)constants));
    }
    return i16_repeat_word(constants, count);
}

INLINE i16v i16_zip(i16v a, i16v b, int half) {
    const __m256i low = I16_NATIVE(unpacklo_epi32, a, b);
    const __m256i high = I16_NATIVE(unpackhi_epi32, a, b);
    return (i16v)(half ? _mm256_permute2x128_si256(low, high, 0x31)
                       : _mm256_permute2x128_si256(low, high, 0x20));
}

INLINE i16v i16_unzip(i16v a, i16v b, int odd) {
    const __m256 picked = odd ? _mm256_shuffle_ps((__m256)a, (__m256)b, 0xdd)
                              : _mm256_shuffle_ps((__m256)a, (__m256)b, 0x88);
    return (i16v)_mm256_permute4x64_epi64((__m256i)picked, 0xd8);
}

INLINE i16v i16_load_fields(const uint8_t *from, int bits) {
    const __m256i eights =
        _mm256_loadu2_m128i((const __m128i *)(from + bits), (const __m128i *)from);
    if (bits == 12) {
        /* The commonest width: each field is within two bytes, at their bottom or their top. */
        const i16_fours order = {0x0504040302010100, 0x0b0a0a0908070706, 0x0504040302010100,
                                 0x0b0a0a0908070706};
        const __m256i windows = I16_NATIVE(shuffle_epi8, eights, order);
        return i16_and((i16v)_mm256_blend_epi16(windows, _mm256_srli_epi16(windows, 4), 0xaa),
                       0xfff);
    }
    const uint64_t second = I16_BYTE_NUMBERS + (I16_EACH_BYTE * (bits >> 1));
    const i16_fours order = {I16_BYTE_NUMBERS, second, I16_BYTE_NUMBERS, second};
    const i16_fours fours = (i16_fours)I16_NATIVE(shuffle_epi8, eights, order);
    return i16_spread_fields(bits & 1 ? fours >> (i16_fours){0, 4, 0, 4} : fours, bits);
}

INLINE void i16_store_fields(uint8_t *to, i16v a, int bits) {
    i16_store_fields_by_eight(to, a, bits);
}

/* By table: PEXT takes hundreds of cycles on AMD's CPUs before Zen 3. */
INLINE size_t i16_keep_below_vartime(int16_t *to, i16v a, int bound) {
    const __m256i below = I16_NATIVE(cmpgt_epi16, i16_splat(bound), a);
    const unsigned bits = (unsigned)_mm256_movemask_epi8(_mm256_packs_epi16(below, below));
    const unsigned first = bits & 0xff;
    const unsigned second = bits >> 24;
    const __m128i places = _mm_set_epi64x((long long)SET_BITS[second], (long long)SET_BITS[first]);
    const i16v lanes = (i16v)_mm256_cvtepu8_epi16(places);
    const i16v order = i16_add(i16_mul_low(lanes, i16_splat(0x0202)), i16_splat(0x0100));
    const __m256i kept = I16_NATIVE(shuffle_epi8, a, order);
    const size_t count = (size_t)__builtin_popcount(first);
    _mm_storeu_si128((__m128i *)to, _mm256_castsi256_si128(kept));
    _mm_storeu_si128((__m128i *)(to + count), _mm256_extracti128_si256(kept, 1));
    return count + (size_t)__builtin_popcount(second);
}

#endif
