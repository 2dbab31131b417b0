/* Thirty-two 16-bit lanes on AVX-512 BW, VBMI and VBMI2. Every mask here is a constant or public.
 */
#ifndef ECC_SIMD_I16_AVX512_H
#define ECC_SIMD_I16_AVX512_H

#include "simd/i16_x86.h"

#define I16_PAIR_NUMBERS ((i16_pairs){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15})

INLINE i16v i16_repeat(const int16_t *constants, int count) {
    switch (count) {
    case 8:
        return (i16v)_mm512_broadcast_i32x4(_mm_loadu_si128((const __m128i *)constants));
    case 16:
        return (i16v)_mm512_broadcast_i64x4(_mm256_loadu_si256((const __m256i *)constants));
    default:
        return i16_repeat_word(constants, count);
    }
}

INLINE i16v i16_pick_pairs(i16v a, i16v b, i16_pairs order) {
    return (i16v)_mm512_permutex2var_epi32((__m512i)a, (__m512i)order, (__m512i)b);
}

INLINE i16v i16_zip(i16v a, i16v b, int half) {
    return i16_pick_pairs(a, b,
                          (I16_PAIR_NUMBERS >> 1) + ((I16_PAIR_NUMBERS & 1) << 4) + (8U * half));
}

INLINE i16v i16_unzip(i16v a, i16v b, int odd) {
    return i16_pick_pairs(a, b, (I16_PAIR_NUMBERS << 1) + (unsigned)odd);
}

INLINE __mmask64 i16_field_mask(int bits) {
    return ((uint64_t)1 << i16_field_bytes(bits)) - 1;
}

/* Each 64 bits get the bytes of four fields, and each lane two bytes from its field's first bit. */
INLINE i16v i16_load_fields(const uint8_t *from, int bits) {
    const i16_fours start = (i16_fours){0, 1, 2, 3, 4, 5, 6, 7} * (uint64_t)(4 * bits);
    const i16_fours order = ((start >> 3) * I16_EACH_BYTE) + I16_BYTE_NUMBERS;
    const uint64_t in_four = ((uint64_t)bits * 0x0303020201010000) + 0x0800080008000800;
    const i16_fours offsets = ((start & 7) * I16_EACH_BYTE) + in_four;
    const __m512i bytes = _mm512_maskz_loadu_epi8(i16_field_mask(bits), from);
    const __m512i fours = I16_NATIVE(permutexvar_epi8, order, bytes);
    return i16_and((i16v)I16_NATIVE(multishift_epi64_epi8, offsets, fours), (1 << bits) - 1);
}

INLINE void i16_store_fields(uint8_t *to, i16v a, int bits) {
    if (bits & 1) {
        i16_store_fields_by_eight(to, a, bits);
        return;
    }
    /* Four fields fill whole bytes. */
    i16_fours order;
    FOR_RANGE (word, 8) {
        uint64_t sources = 0;
        FOR_RANGE (byte, 8) {
            const int at = (8 * word) + byte;
            sources |= (uint64_t)(((8 * (at / (bits / 2))) + (at % (bits / 2))) & 63) << (8 * byte);
        }
        order[word] = sources;
    }
    const i16_pairs weights = (i16_pairs){0} + (1U + (1U << (16 + bits)));
    const i16_fours pairs = (i16_fours)I16_NATIVE(madd_epi16, a, weights);
    const uint64_t first = ((uint64_t)1 << (2 * bits)) - 1;
    const i16_fours fours = (pairs & first) | ((pairs >> (32 - (2 * bits))) & ~first);
    _mm512_mask_storeu_epi8(to, i16_field_mask(bits), I16_NATIVE(permutexvar_epi8, order, fours));
}

/* The one use of VBMI2. It merges into its own source, since on AMD's CPUs the zeroing form waits
 * for its destination. */
INLINE size_t i16_keep_below_vartime(int16_t *to, i16v a, int bound) {
    const __mmask32 below = I16_NATIVE(cmplt_epi16_mask, a, i16_splat(bound));
    __asm__("vpcompressw %0, %0%{%1%}" : "+v"(a) : "Yk"(below));
    i16_store(to, a);
    return (size_t)__builtin_popcount(below);
}

#endif
