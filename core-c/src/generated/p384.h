/* Written by tools/nist_constants.py. */
#ifndef ECC_GENERATED_P384_H
#define ECC_GENERATED_P384_H

#include "field/scalar.h"
#include "simd/vec.h"

// clang-format off
#define FE_BITS 384
#define CURVE_A (-3)
static const modulus PRIME = {
    .words = 6,
    .inverse_rounds = 15,
    .negated_inverse = 0x0000000100000001,
    .value = {{0x00000000ffffffff, 0xffffffff00000000, 0xfffffffffffffffe, 0xffffffffffffffff, 0xffffffffffffffff, 0xffffffffffffffff}},
    .r = {{0xffffffff00000001, 0x00000000ffffffff, 0x0000000000000001}},
    .r_squared = {{0xfffffffe00000001, 0x0000000200000000, 0xfffffffe00000000, 0x0000000200000000, 0x0000000000000001}},
};
static const modulus ORDER = {
    .words = 6,
    .inverse_rounds = 15,
    .negated_inverse = 0x6ed46089e88fdc45,
    .value = {{0xecec196accc52973, 0x581a0db248b0a77a, 0xc7634d81f4372ddf, 0xffffffffffffffff, 0xffffffffffffffff, 0xffffffffffffffff}},
    .r = {{0x1313e695333ad68d, 0xa7e5f24db74f5885, 0x389cb27e0bc8d220}},
    .r_squared = {{0x2d319b2419b409a9, 0xff3d81e5df1aa419, 0xbc3e483afcb82947, 0xd40d49174aab1cc5, 0x3fb05b7a28266895, 0x0c84ee012b39bf21}},
};
static const scalar CURVE_B = {{0x2a85c8edd3ec2aef, 0xc656398d8a2ed19d, 0x0314088f5013875a, 0x181d9c6efe814112, 0x988e056be3f82d19, 0xb3312fa7e23ee7e4}};
static const scalar BASE_X = {{0x3a545e3872760ab7, 0x5502f25dbf55296c, 0x59f741e082542a38, 0x6e1d3b628ba79b98, 0x8eb1c71ef320ad74, 0xaa87ca22be8b0537}};
static const scalar BASE_Y = {{0x7a431d7c90ea0e5f, 0x0a60b1ce1d7e819d, 0xe9da3113b5f0b8c0, 0xf8f41dbd289a147c, 0x5d9e98bf9292dc29, 0x3617de4a96262c6f}};
#define SSWU_ELEMENT_BYTES 72
static const scalar SSWU_Z = {{0x00000000fffffff3, 0xffffffff00000000, 0xfffffffffffffffe, 0xffffffffffffffff, 0xffffffffffffffff, 0xffffffffffffffff}};
static const scalar SQRT_MINUS_Z = {{0x14e2ec69f5a626b3, 0x3c0de1f8a80f7e19, 0x1f872fcb9ccb80c5, 0x7f98e383d68b5387, 0x71f0500e83da2fdd, 0x2accb4a656b0249c}};
static const scalar HALF_ELEMENT_WEIGHT = {{0x0000000000000000, 0x0000000000000000, 0x0000000000000000, 0x0000000000000000, 0x0000000100000000}};
#define FOLD_MAX 63
#if defined(VEC_MADD52)
#define FE_RADIX 52
#define FE_LIMBS 8
static const int64_t REDUCTION_DIGITS[] = {0x100000000LL, -0x100000000000LL, -0x1000000LL, 0x0LL, 0x0LL, 0x0LL, 0x0LL, 0x100000LL};
static const int64_t REDUCTION_OFFSET[] = {0xffffffffLL, 0x0LL, 0xfffffff000000LL, 0xfffffffffLL, 0xdffffffff0000LL, 0xfffffefffffffLL, 0xfffffffffffffLL, 0xfffffLL};
static const int64_t FOLD_DIGITS[] = {-0xffffffffLL, 0x100000000000LL, 0x1000000LL, 0x0LL, 0x0LL, 0x0LL, 0x0LL, 0x0LL};
static const int64_t FOLD_OFFSET[] = {0xfffc20000003eLL, 0xfefffffffffffLL, 0xffffffeffffffLL, 0xfffffffffffffLL, 0xfffffffffffffLL, 0xfffffffffffffLL, 0xfffffffffffffLL, 0xfffffLL};
static const int64_t BIAS_LIMBS[] = {0x4000002fffffffdLL, 0x40fcfffffffffc0LL, 0x40ffffffcffffbfLL, 0x40fffffffffffbfLL, 0x40fffffffffffbfLL, 0x40fffffffffffbfLL, 0x40fffffffffffbfLL, 0x2fffbfLL};
static const scalar FE_R_SQUARED = {{0x0000000000000000, 0xfffffffe00000001, 0x0000000200000000, 0xfffffffe00000000, 0x0000000200000000, 0x0000000000000001}};
#elif VEC_FACTOR_BITS == 32
#define FE_RADIX 28
#define FE_LIMBS 14
static const int64_t REDUCTION_DIGITS[] = {0x0LL, 0x10LL, 0x0LL, -0x1000LL, -0x10000LL, 0x0LL, 0x0LL, 0x0LL, 0x0LL, 0x0LL, 0x0LL, 0x0LL, 0x0LL, 0x100000LL};
static const int64_t REDUCTION_OFFSET[] = {0xfffffffLL, 0xfLL, 0x0LL, 0xff00000LL, 0xfffffffLL, 0xfffffffLL, 0x0LL, 0xffffff0LL, 0xffffdffLL, 0xfffefffLL, 0xfffffffLL, 0xfffffffLL, 0xfffffffLL, 0xfffffLL};
static const int64_t FOLD_DIGITS[] = {0x1LL, -0x10LL, 0x0LL, 0x1000LL, 0x10000LL, 0x0LL, 0x0LL, 0x0LL, 0x0LL, 0x0LL, 0x0LL, 0x0LL, 0x0LL, 0x0LL};
static const int64_t FOLD_OFFSET[] = {0xfffffffLL, 0xffffc1fLL, 0xfffffffLL, 0xfffefffLL, 0xffeffffLL, 0xfffffffLL, 0xfffffffLL, 0xfffffffLL, 0xfffffffLL, 0xfffffffLL, 0xfffffffLL, 0xfffffffLL, 0xfffffffLL, 0xfffffLL};
static const int64_t BIAS_LIMBS[] = {0x2ffffffdLL, 0x2000002dLL, 0x1ffffffeLL, 0x2fffcffeLL, 0x2ffcfffdLL, 0x2ffffffdLL, 0x2ffffffdLL, 0x2ffffffdLL, 0x2ffffffdLL, 0x2ffffffdLL, 0x2ffffffdLL, 0x2ffffffdLL, 0x2ffffffdLL, 0x2ffffdLL};
static const scalar FE_R_SQUARED = {{0xfffe000000010000, 0x000200000000ffff, 0xfffe000000000000, 0x000200000000ffff, 0x0000000000010000}};
#else
#define FE_RADIX 56
#define FE_LIMBS 7
static const int64_t REDUCTION_DIGITS[] = {0x100000000LL, -0x10000000000LL, -0x10000LL, 0x0LL, 0x0LL, 0x0LL, 0x1000000000000LL};
static const int64_t REDUCTION_OFFSET[] = {0xffffffffLL, 0xff000000000000LL, 0xffffffffffffffLL, 0xffffff00000000LL, 0xfffefffffffdffLL, 0xffffffffffffffLL, 0xffffffffffffLL};
static const int64_t FOLD_DIGITS[] = {-0xffffffffLL, 0x10000000000LL, 0x10000LL, 0x0LL, 0x0LL, 0x0LL, 0x0LL};
static const int64_t FOLD_OFFSET[] = {0xffffc20000003eLL, 0xfffeffffffffffLL, 0xfffffffffeffffLL, 0xffffffffffffffLL, 0xffffffffffffffLL, 0xffffffffffffffLL, 0xffffffffffffLL};
static const int64_t BIAS_LIMBS[] = {0x2000002fffffffdLL, 0x2fffcfffffffffeLL, 0x2fffffffffcfffdLL, 0x2fffffffffffffdLL, 0x2fffffffffffffdLL, 0x2fffffffffffffdLL, 0x2fffffffffffdLL};
static const scalar FE_R_SQUARED = {{0xfffe000000010000, 0x000200000000ffff, 0xfffe000000000000, 0x000200000000ffff, 0x0000000000010000}};
#endif
// clang-format on

#endif
