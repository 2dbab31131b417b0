/* Written by tools/secp256k1_constants.py. */
#ifndef ECC_GENERATED_SECP256K1_H
#define ECC_GENERATED_SECP256K1_H

#include "field/scalar.h"
#include "simd/vec.h"

// clang-format off
#define FE_BITS 256
#define CURVE_A (0)
static const modulus PRIME = {
    .words = 4,
    .inverse_rounds = 10,
    .negated_inverse = 0xd838091dd2253531,
    .value = {{0xfffffffefffffc2f, 0xffffffffffffffff, 0xffffffffffffffff, 0xffffffffffffffff}},
    .r = {{0x00000001000003d1}},
    .r_squared = {{0x000007a2000e90a1, 0x0000000000000001}},
};
static const modulus ORDER = {
    .words = 4,
    .inverse_rounds = 10,
    .negated_inverse = 0x4b0dff665588b13f,
    .value = {{0xbfd25e8cd0364141, 0xbaaedce6af48a03b, 0xfffffffffffffffe, 0xffffffffffffffff}},
    .r = {{0x402da1732fc9bebf, 0x4551231950b75fc4, 0x0000000000000001}},
    .r_squared = {{0x896cf21467d7d140, 0x741496c20e7cf878, 0xe697f5e45bcd07c6, 0x9d671cd581c69bc5}},
};
static const scalar CURVE_B = {{0x0000000000000007}};
static const scalar BASE_X = {{0x59f2815b16f81798, 0x029bfcdb2dce28d9, 0x55a06295ce870b07, 0x79be667ef9dcbbac}};
static const scalar BASE_Y = {{0x9c47d08ffb10d4b8, 0xfd17b448a6855419, 0x5da4fbfc0e1108a8, 0x483ada7726a3c465}};
#define WINDOW_BITS 5
#define SPLIT_WINDOWS 26
static const scalar BETA = {{0xc1396c28719501ee, 0x9cf0497512f58995, 0x6e64479eac3434e9, 0x7ae96a2b657c0710}};
static const scalar SPLIT_RATIOS[] = {
    {{0xe86c90e49284eb15, 0x3086d221a7d46bcd}},
    {{0x6f547fa90abfe4c4, 0xe4437ed6010e8828}},
};
static const scalar SPLIT_STEPS[] = {
    {{0x17936f1b6d7b14eb, 0xcf792dde582b9432, 0xffffffffffffffff}},
    {{0x6f547fa90abfe4c3, 0xe4437ed6010e8828}},
    {{0xa83eef7262bb3028, 0xeb35af08571d0c09, 0xfffffffffffffffe}},
    {{0x17936f1b6d7b14eb, 0xcf792dde582b9432, 0xffffffffffffffff}},
};
static const int64_t SPLIT_PARITIES[] = {0x1LL, 0x0LL, 0x0LL, 0x1LL};
#define SSWU_ELEMENT_BYTES 48
static const scalar SSWU_Z = {{0xfffffffefffffc24, 0xffffffffffffffff, 0xffffffffffffffff, 0xffffffffffffffff}};
static const scalar SQRT_MINUS_Z = {{0x286729c8303c4a59, 0xec184f00a74789dd, 0x7ad13fb38f842afe, 0x31fdf302724013e5}};
static const scalar HALF_ELEMENT_WEIGHT = {{0x0000000000000000, 0x0000000000000000, 0x0000000000000000, 0x0000000000000001}};
static const scalar ISOGENOUS_MINUS_A = {{0xbfabb83ee5bbb6fc, 0x16ac2c9c3490f1a2, 0x5f75aaa70f0a2d8d, 0xc078ce542299e523}};
static const scalar ISOGENOUS_B = {{0x00000000000006eb}};
static const scalar KERNEL_X = {{0x1d6ad4ce6ab9c5a5, 0xfc964a4df050df22, 0x041da6957255eed5, 0x89291c84de3e11f1}};
static const scalar VELU_T = {{0x4010db260540d91d, 0xfb772a4728afcfac, 0xece8777830312a16, 0x731b09ef2c479ef8}};
static const scalar VELU_U = {{0x000000000000001c}};
#if defined(VEC_MADD52)
#define FE_RADIX 52
#define FE_LIMBS 5
static const int64_t FOLD_DIGITS[] = {0x1000003d1LL, 0x0LL, 0x0LL, 0x0LL, 0x0LL};
static const int64_t WRAP_DIGITS[] = {0x1000003d10LL, 0x0LL};
static const int64_t BIAS_LIMBS[] = {0x20ffdfffff85e00LL, 0x20fffffffffffdfLL, 0x20fffffffffffdfLL, 0x20fffffffffffdfLL, 0x1ffffffffffffdfLL};
#elif VEC_FACTOR_BITS == 32
#define FE_RADIX 29
#define FE_LIMBS 9
static const int64_t FOLD_DIGITS[] = {0x3d1LL, 0x8LL, 0x0LL, 0x0LL, 0x0LL, 0x0LL, 0x0LL, 0x0LL, 0x0LL};
static const int64_t WRAP_DIGITS[] = {0x7a20LL, 0x100LL};
static const int64_t BIAS_LIMBS[] = {0x5ffff48dLL, 0x5fffffe5LL, 0x5ffffffdLL, 0x5ffffffdLL, 0x5ffffffdLL, 0x5ffffffdLL, 0x5ffffffdLL, 0x5ffffffdLL, 0x2fffffdLL};
#elif defined(VEC_FULL_WORDS)
#define FE_RADIX 64
#define FE_LIMBS 4
#define FE_WRAP 0x1000003d1
#else
#define FE_RADIX 52
#define FE_LIMBS 5
static const int64_t FOLD_DIGITS[] = {0x1000003d1LL, 0x0LL, 0x0LL, 0x0LL, 0x0LL};
static const int64_t WRAP_DIGITS[] = {0x1000003d10LL, 0x0LL};
static const int64_t BIAS_LIMBS[] = {0x2ffffcfffff48dLL, 0x2ffffffffffffdLL, 0x2ffffffffffffdLL, 0x2ffffffffffffdLL, 0x2fffffffffffdLL};
#endif
// clang-format on

#endif
