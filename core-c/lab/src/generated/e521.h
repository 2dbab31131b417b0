/* Written by tools/e521_constants.py. */
#ifndef ECC_GENERATED_E521_H
#define ECC_GENERATED_E521_H

#include "field/scalar.h"

// clang-format off
#define MONTGOMERY_A24 376014
static const modulus ORDER_E521 = {
    .words = 9,
    .inverse_rounds = 20,
    .negated_inverse = 0x03a163d1026848bd,
    .value = {{0x40ea2435f5180d6b, 0xfbd8c4569a8f1f45, 0x36b8af5e7ec53f04, 0x15b6c64746fc85f7, 0xfffffffffffffffd, 0xffffffffffffffff, 0xffffffffffffffff, 0xffffffffffffffff, 0x000000000000007f}},
    .r = {{0x2a00000000000000, 0x757e2bb79415cfe5, 0xf6084e7752cae1c1, 0x11928ea143027581, 0x05d49273717206f4}},
    .r_squared = {{0x9cb5f419b4154863, 0x8a12f29296e984f3, 0x4d685dacd3718a00, 0x5083262c19df58b4, 0x2bafb8c2e4c8dbf4, 0xa65e8b93a7385a55, 0x3f9107ac55c0ecbd, 0x7925b788cb4640c1, 0x0000000000000070}},
};
static const scalar STANDARD_A = {{0x0000000000000001}};
static const scalar STANDARD_D = {{0xfffffffffffa4331, 0xffffffffffffffff, 0xffffffffffffffff, 0xffffffffffffffff, 0xffffffffffffffff, 0xffffffffffffffff, 0xffffffffffffffff, 0xffffffffffffffff, 0x00000000000001ff}};
static const scalar STANDARD_BASE_X = {{0x302a940a2f19ba6c, 0x59d0fb13364838aa, 0xae949d568fc99c60, 0xf6ecc5ccc72434b1, 0x8bf3c9c0c6203913, 0xbfd9f42fc6c818ec, 0xf90cb2296b2878a3, 0x2cb45c48648b189d, 0x0000000000000075}};
static const scalar STANDARD_BASE_Y = {{0x000000000000000c}};
static const scalar EDWARDS_2D = {{0xfffffffffff48661, 0xffffffffffffffff, 0xffffffffffffffff, 0xffffffffffffffff, 0xffffffffffffffff, 0xffffffffffffffff, 0xffffffffffffffff, 0xffffffffffffffff, 0x00000000000001ff}};
static const scalar A_MINUS_D = {{0x000000000005bcce}};
static const scalar EDWARDS_BASE_X = {{0x69688814f651f850, 0xd2d2262244c2149e, 0x8e55dca738c1138a, 0x7f4ecb4102a4631d, 0x8c3235787249d70f, 0xdfb2fa93fae4c645, 0x36d535b097b1410e, 0x2c105a34b7428fea, 0x000000000000007f}};
static const scalar EDWARDS_BASE_Y = {{0xf0e9bd12ddde2bbe, 0xe5ea9183f37d02d1, 0xa0880db7015d2d1b, 0xc6e6557ae468e69e, 0x49fe1fc3ce278cfd, 0xeb146cf38a2dd01a, 0x3e67c6c85e1b3036, 0x10e76cbad6dcf4a6, 0x00000000000001b4}};
static const scalar SQRT_MINUS_D = {{0x0375d668ef98910e, 0x584762281e21df70, 0x577f34829cd5d7c1, 0xb0312cb80cea27a5, 0x2aa70c5f8dac4db4, 0x70515b2dab1a214d, 0x4f03a3b94a115391, 0x7656ee612ae60266, 0x00000000000000d0}};
static const scalar QUARTIC_COEFFICIENT = {{0x000000000016f33a}};
static const scalar ONE_MINUS_TWO_D = {{0x00000000000b799d}};
// clang-format on

#endif
