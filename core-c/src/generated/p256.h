/* Written by tools/nist_constants.py. */
#ifndef ECC_GENERATED_P256_H
#define ECC_GENERATED_P256_H

#include "field/scalar.h"
#include "simd/vec.h"

// clang-format off
#define FE_BITS 256
#define CURVE_A (-3)
static const modulus PRIME = {
    .words = 4,
    .inverse_rounds = 10,
    .negated_inverse = 0x0000000000000001,
    .value = {{0xffffffffffffffff, 0x00000000ffffffff, 0x0000000000000000, 0xffffffff00000001}},
    .r = {{0x0000000000000001, 0xffffffff00000000, 0xffffffffffffffff, 0x00000000fffffffe}},
    .r_squared = {{0x0000000000000003, 0xfffffffbffffffff, 0xfffffffffffffffe, 0x00000004fffffffd}},
};
static const modulus ORDER = {
    .words = 4,
    .inverse_rounds = 10,
    .negated_inverse = 0xccd1c8aaee00bc4f,
    .value = {{0xf3b9cac2fc632551, 0xbce6faada7179e84, 0xffffffffffffffff, 0xffffffff00000000}},
    .r = {{0x0c46353d039cdaaf, 0x4319055258e8617b, 0x0000000000000000, 0x00000000ffffffff}},
    .r_squared = {{0x83244c95be79eea2, 0x4699799c49bd6fa6, 0x2845b2392b6bec59, 0x66e12d94f3d95620}},
};
static const scalar CURVE_B = {{0x3bce3c3e27d2604b, 0x651d06b0cc53b0f6, 0xb3ebbd55769886bc, 0x5ac635d8aa3a93e7}};
static const scalar BASE_X = {{0xf4a13945d898c296, 0x77037d812deb33a0, 0xf8bce6e563a440f2, 0x6b17d1f2e12c4247}};
static const scalar BASE_Y = {{0xcbb6406837bf51f5, 0x2bce33576b315ece, 0x8ee7eb4a7c0f9e16, 0x4fe342e2fe1a7f9b}};
#define SSWU_ELEMENT_BYTES 48
static const scalar SSWU_Z = {{0xfffffffffffffff5, 0x00000000ffffffff, 0x0000000000000000, 0xffffffff00000001}};
static const scalar SQRT_MINUS_Z = {{0x2ccd3427e433c47f, 0x7b8d1ff84c55d5b6, 0xc978fc675180aab2, 0xda538e3be1d89b99}};
static const scalar HALF_ELEMENT_WEIGHT = {{0x0000000000000000, 0x0000000000000000, 0x0000000000000000, 0x0000000000000001}};
#define FOLD_MAX 63
#if defined(VEC_MADD52)
#define FE_RADIX 52
#define FE_LIMBS 5
static const int64_t REDUCTION_DIGITS[] = {0x0LL, 0x100000000000LL, 0x0LL, 0x1000000000LL, 0xffffffff0000LL};
static const int64_t REDUCTION_OFFSET[] = {0x0LL, 0x0LL, 0x0LL, 0x0LL, 0x0LL};
static const int64_t FOLD_DIGITS[] = {0x1LL, -0x100000000000LL, 0x0LL, -0x1000000000LL, 0x10000LL};
static const int64_t FOLD_OFFSET[] = {0xfffffffffffffLL, 0xc1fffffffffffLL, 0xfffffffffffffLL, 0xffc1fffffffffLL, 0xfffffffeffffLL};
static const int64_t BIAS_LIMBS[] = {0x40ffffffffffffdLL, 0x4002fffffffffbfLL, 0x3ffffffffffffc0LL, 0x400002fffffffc0LL, 0x2fffffffcffc0LL};
static const scalar FE_R_SQUARED = {{0x0000000000000300, 0xfffffbffffffff00, 0xfffffffffffffeff, 0x000004fffffffdff}};
#elif VEC_FACTOR_BITS == 32
#define FE_RADIX 29
#define FE_LIMBS 9
static const int64_t REDUCTION_DIGITS[] = {0x0LL, 0x0LL, 0x0LL, 0x200LL, 0x0LL, 0x0LL, 0x40000LL, -0x200000LL, 0x1000000LL};
static const int64_t REDUCTION_OFFSET[] = {0x1fffffffLL, 0xffLL, 0x800LL, 0x4200LL, 0x0LL, 0x1ff00000LL, 0x1f03ffffLL, 0x13ffffffLL, 0xffffffLL};
static const int64_t FOLD_DIGITS[] = {0x1LL, 0x0LL, 0x0LL, -0x200LL, 0x0LL, 0x0LL, -0x40000LL, 0x200000LL, 0x0LL};
static const int64_t FOLD_OFFSET[] = {0x1fffffffLL, 0x1fffffffLL, 0x1fffffffLL, 0x1fff83ffLL, 0x1fffffffLL, 0x1fffffffLL, 0x1f07ffffLL, 0x1fdfffffLL, 0xffffffLL};
static const int64_t BIAS_LIMBS[] = {0x5ffffffdLL, 0x5ffffffdLL, 0x5ffffffdLL, 0x400005fdLL, 0x3ffffffeLL, 0x3ffffffeLL, 0x400bfffeLL, 0x5f9ffffeLL, 0x2fffffdLL};
static const scalar FE_R_SQUARED = {{0x0000000000000c00, 0xffffeffffffffc00, 0xfffffffffffffbff, 0x000013fffffff7ff}};
#elif defined(VEC_FULL_WORDS)
#define FE_RADIX 64
#define FE_LIMBS 4
static const scalar FE_R_SQUARED = {{0x0000000000000003, 0xfffffffbffffffff, 0xfffffffffffffffe, 0x00000004fffffffd}};
#else
#define FE_RADIX 52
#define FE_LIMBS 5
static const int64_t REDUCTION_DIGITS[] = {0x0LL, 0x100000000000LL, 0x0LL, 0x1000000000LL, 0xffffffff0000LL};
static const int64_t REDUCTION_OFFSET[] = {0x0LL, 0x0LL, 0x0LL, 0x0LL, 0x0LL};
static const int64_t FOLD_DIGITS[] = {0x1LL, -0x100000000000LL, 0x0LL, -0x1000000000LL, 0x10000LL};
static const int64_t FOLD_OFFSET[] = {0xfffffffffffffLL, 0xc1fffffffffffLL, 0xfffffffffffffLL, 0xffc1fffffffffLL, 0xfffffffeffffLL};
static const int64_t BIAS_LIMBS[] = {0x40ffffffffffffdLL, 0x4002fffffffffbfLL, 0x3ffffffffffffc0LL, 0x400002fffffffc0LL, 0x2fffffffcffc0LL};
static const scalar FE_R_SQUARED = {{0x0000000000000300, 0xfffffbffffffff00, 0xfffffffffffffeff, 0x000004fffffffdff}};
#endif
// clang-format on

#endif
