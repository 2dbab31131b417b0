/* Written by tools/curve448_constants.py. */
#ifndef ECC_GENERATED_CURVE448_H
#define ECC_GENERATED_CURVE448_H

#include "field/scalar.h"

// clang-format off
static const modulus P448 = {
    .words = 7,
    .inverse_rounds = 18,
    .negated_inverse = 0x0000000000000001,
    .value = {{0xffffffffffffffff, 0xffffffffffffffff, 0xffffffffffffffff, 0xfffffffeffffffff, 0xffffffffffffffff, 0xffffffffffffffff, 0xffffffffffffffff}},
    .r = {{0x0000000000000001, 0x0000000000000000, 0x0000000000000000, 0x0000000100000000}},
    .r_squared = {{0x0000000000000002, 0x0000000000000000, 0x0000000000000000, 0x0000000300000000}},
};
static const modulus ORDER448 = {
    .words = 7,
    .inverse_rounds = 18,
    .negated_inverse = 0x03bd440fae918bc5,
    .value = {{0x2378c292ab5844f3, 0x216cc2728dc58f55, 0xc44edb49aed63690, 0xffffffff7cca23e9, 0xffffffffffffffff, 0xffffffffffffffff, 0x3fffffffffffffff}},
    .r = {{0x721cf5b5529eec34, 0x7a4cf635c8e9c2ab, 0xeec492d944a725bf, 0x000000020cd77058}},
    .r_squared = {{0xe3539257049b9b60, 0x7af32c4bc1b195d9, 0x0d66de2388ea1859, 0xae17cf725ee4d838, 0x1a9cc14ba3c47c44, 0x2052bcb7e4d070af, 0x3402a939f823b729}},
};
static const scalar STANDARD_A = {{0x0000000000000001}};
static const scalar STANDARD_D = {{0xffffffffffff6756, 0xffffffffffffffff, 0xffffffffffffffff, 0xfffffffeffffffff, 0xffffffffffffffff, 0xffffffffffffffff, 0xffffffffffffffff}};
static const scalar EDWARDS_2D = {{0xfffffffffffeceab, 0xffffffffffffffff, 0xffffffffffffffff, 0xfffffffeffffffff, 0xffffffffffffffff, 0xffffffffffffffff, 0xffffffffffffffff}};
static const scalar A_MINUS_D = {{0x00000000000098a9}};
static const scalar EDWARDS_BASE_X = {{0x530c0f019124548e, 0x22b23254e364b14f, 0xa3b629cbf5b7d498, 0x256706f42134da9e, 0x169d70108cfd3303, 0x4f4b749a1d6d2cf3, 0xa50dd973d99e9933}};
static const scalar EDWARDS_BASE_Y = {{0xd3838ddc898c408b, 0xb5ed6aa966cc6a2f, 0x8465cf19c906577b, 0x525294c2ecfbf89b, 0x622d842437779fcd, 0x75c24ab64dfecd7f, 0xa2a35d8c3cbf45f7}};
static const scalar MINUS_A = {{0xfffffffffffd9d59, 0xffffffffffffffff, 0xffffffffffffffff, 0xfffffffeffffffff, 0xffffffffffffffff, 0xffffffffffffffff, 0xffffffffffffffff}};
static const scalar ELLIGATOR_Z = {{0xfffffffffffffffe, 0xffffffffffffffff, 0xffffffffffffffff, 0xfffffffeffffffff, 0xffffffffffffffff, 0xffffffffffffffff, 0xffffffffffffffff}};
static const scalar HASHED_HIGH_WEIGHT = {{0x0000000000000001, 0x0000000000000000, 0x0000000000000000, 0x0000000100000000}};
static const scalar SQRT_MINUS_D = {{0x9642ef0f45572736, 0x60337bf6aa20ce52, 0x839a66f4fd6eded2, 0x64a2d780968c14ba, 0xa1f1a7b8a5b8d54b, 0x3bf68d722fa26aa0, 0x22d962fbeb24f768}};
static const scalar QUARTIC_COEFFICIENT = {{0x00000000000262a6}};
static const scalar ONE_MINUS_TWO_D = {{0x0000000000013153}};
static const scalar TORSION_U[] = {
    {{0x0000000000000000}},
    {{0xfffffffffffffffe, 0xffffffffffffffff, 0xffffffffffffffff, 0xfffffffeffffffff, 0xffffffffffffffff, 0xffffffffffffffff, 0xffffffffffffffff}},
    {{0xfffffffffffffffe, 0xffffffffffffffff, 0xffffffffffffffff, 0xfffffffeffffffff, 0xffffffffffffffff, 0xffffffffffffffff, 0xffffffffffffffff}},
};
static const scalar TORSION_V[] = {
    {{0x0000000000000000}},
    {{0x2c85de1e8aae4e6c, 0xc066f7ed54419ca5, 0x0734cde9faddbda4, 0xc945af012d182975, 0x43e34f714b71aa96, 0x77ed1ae45f44d541, 0x45b2c5f7d649eed0}},
    {{0xd37a21e17551b193, 0x3f990812abbe635a, 0xf8cb32160522425b, 0x36ba50fdd2e7d68a, 0xbc1cb08eb48e5569, 0x8812e51ba0bb2abe, 0xba4d3a0829b6112f}},
};
// clang-format on

#endif
