/* An odd k below 2^(w c) is the sum of c odd digits d_i 2^(w i) with |d_i| < 2^w: take the w-bit
 * windows m_i of (k >> 1) + 2^(w c - 1), and d_i = 2 m_i + 1 - 2^w. No digit is zero. */
#ifndef ECC_CURVE_COMMON_ODD_DIGITS_H
#define ECC_CURVE_COMMON_ODD_DIGITS_H

#include "simd/vec.h"

/* m_i, for window i of `windows`. */
INLINE vec window_of(const vec *k, int words, int width, int window, int windows) {
    const vec top = vec_splat(window == windows - 1 ? 1U << (width - 1) : 0);
    return vec_or(vec_bit_field(k, words, (window * width) + 1, width), top);
}

/* (|d_i| - 1) / 2, from m_i. */
INLINE vec digit_entry(vmask *negative, vec window, int width) {
    const vec mirrored = vec_xor(window, vec_splat((1U << (width - 1)) - 1));
    *negative = vmask_not(vec_bit_set(window, width - 1));
    return vec_low_bits(vec_select(*negative, mirrored, window), width - 1);
}

#endif
