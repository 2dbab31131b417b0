/* Four 32-bit lanes on NEON. */
#ifndef ECC_SIMD_I32_NEON_H
#define ECC_SIMD_I32_NEON_H

#include <arm_neon.h>

#define I32_MIN_UNSIGNED(a, b) vminq_u32((uint32x4_t)(a), (uint32x4_t)(b))

#include "simd/i32_operators.h"

typedef struct {
    int64x2_t low;
    int64x2_t high;
} i32_wide;

INLINE i32v i32_load_repeated(const int32_t *from, int period) {
    switch (period) {
    case 1:
        return i32_splat(*from);
    case 2:
        return vcombine_s32(vld1_s32(from), vld1_s32(from));
    default:
        return vld1q_s32(from);
    }
}

/* The instruction doubles its product, and saturates only if both factors are -2^31. */
INLINE i32v i32_mul_high(i32v a, i32_factor w) {
    return vqdmulhq_s32(a, w.quotient) >> 1;
}

INLINE i32_wide i32_wide_zero(void) {
    return (i32_wide){{0}, {0}};
}

INLINE i32_wide i32_wide_add_product(i32_wide sum, i32v a, i32v b) {
    return (i32_wide){vmlal_s32(sum.low, vget_low_s32(a), vget_low_s32(b)),
                      vmlal_high_s32(sum.high, a, b)};
}

INLINE i32v i32_zip(i32v a, i32v b, int half) {
    return half ? vzip2q_s32(a, b) : vzip1q_s32(a, b);
}

INLINE i32v i32_unzip(i32v a, i32v b, int odd) {
    return odd ? vuzp2q_s32(a, b) : vuzp1q_s32(a, b);
}

INLINE i32v i32_wide_reduce(i32_wide sum, int32_t q, uint32_t inverse) {
    const i32v low_halves = i32_unzip((i32v)sum.low, (i32v)sum.high, 0);
    sum = i32_wide_add_product(sum, (i32v)((i32_wrapping)low_halves * inverse), i32_splat(-q));
    return i32_unzip((i32v)sum.low, (i32v)sum.high, 1);
}

INLINE unsigned i32_sign_bits(i32v a) {
    return (unsigned)vaddvq_s32(i32_sign(a) & (i32v){1, 2, 4, 8});
}

INLINE i32v i32_load_fields(const uint8_t *from, const i32_fields *fields) {
    const uint32x4_t spread = (uint32x4_t)vqtbl1q_u8(vld1q_u8(from), vld1q_u8(fields->gather));
    return (i32v)vshlq_u32(spread, -vld1q_s32(fields->shift)) & fields->mask;
}

INLINE void i32_store_fields(uint8_t *to, i32v a, const i32_fields *fields) {
    const uint8x16_t placed = (uint8x16_t)vshlq_s32(a, vld1q_s32(fields->shift));
    vst1q_u8(to, vqtbl1q_u8(placed, vld1q_u8(fields->from_even)) |
                     vqtbl1q_u8(placed, vld1q_u8(fields->from_odd)));
}

#endif
