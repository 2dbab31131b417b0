/* An odd k below 2^(w c) is the sum of c odd digits d_i 2^(w i) with |d_i| < 2^w: take the w-bit
 * windows m_i of (k >> 1) + 2^(w c - 1), and d_i = 2 m_i + 1 - 2^w. No digit is zero. */
#ifndef ECC_CURVE_COMMON_ODD_DIGITS_H
#define ECC_CURVE_COMMON_ODD_DIGITS_H

#include "simd/group.h"

/* Loads the odd one of k and n - k, for the order n, and returns the lanes where that is n - k. The
 * digits ignore the lowest bit, so it carries that flag. */
INLINE vmask load_odd_or_opposite(const modulus *order, vec *k, group jobs, const scalar *scalars) {
    scalar odd[VEC_LANES];
    for (size_t job = 0; job < jobs.jobs; job++) {
        const scalar *given = &scalars[jobs.first + job];
        const uint64_t is_odd = given->word[0] & 1;
        const uint64_t keep = mask_from_bit(is_odd);
        words_sub(order->words, &odd[job], &order->value, given);
        FOR_RANGE (w, order->words) {
            odd[job].word[w] = select_word(keep, given->word[w], odd[job].word[w]);
        }
        odd[job].word[0] ^= is_odd;
    }
    group_load_scalars(k, group_alone(jobs), odd, order->words);
    return vec_bit_set(k[0], 0);
}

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
