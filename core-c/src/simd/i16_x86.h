/* The 16-bit instructions that AVX2 and AVX-512 share. */
#ifndef ECC_SIMD_I16_X86_H
#define ECC_SIMD_I16_X86_H

#include <immintrin.h>

#include "simd/i16_operators.h"

#if I16_LANES == 32
#define I16_NATIVE(name, a, b) _mm512_##name((__m512i)(a), (__m512i)(b))
#else
#define I16_NATIVE(name, a, b) _mm256_##name((__m256i)(a), (__m256i)(b))
#endif

/* Byte i is i. */
#define I16_BYTE_NUMBERS 0x0706050403020100
#define I16_EACH_BYTE 0x0101010101010101

INLINE i16v i16_add_if_negative(i16v a, int modulus) {
    return (i16v)I16_NATIVE(min_epu16, a, i16_add(a, i16_splat(modulus)));
}

INLINE i16v i16_mul_high(i16v a, i16v b) {
    return (i16v)I16_NATIVE(mulhi_epi16, a, b);
}

INLINE i16v i16_mul_rounded(i16v a, i16v b) {
    return (i16v)I16_NATIVE(mulhrs_epi16, a, b);
}

INLINE i16_sums i16_add_products(i16_sums sums, i16v a, i16v b) {
    return sums + (i16_sums)I16_NATIVE(madd_epi16, a, b);
}

#endif
