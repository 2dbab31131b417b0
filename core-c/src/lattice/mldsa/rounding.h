/* High and low bits, hints and norms (FIPS 204, 7.4), with no division and no branch. */
#ifndef ECC_LATTICE_MLDSA_ROUNDING_H
#define ECC_LATTICE_MLDSA_ROUNDING_H

#include "lattice/mldsa/ntt.h"

/* [0, q) is cut into `parts` of 2 gamma2 each. Passed by value, so that it stays in registers. */
typedef struct {
    int32_t gamma2;
    int32_t parts;
    int32_t reciprocal;
} rounding;

INLINE rounding rounding_of(const mldsa_set *set) {
    return set->gamma2 == (MLDSA_Q - 1) / 32 ? (rounding){set->gamma2, 16, RECIPROCAL_FOR_16_PARTS}
                                             : (rounding){set->gamma2, 44, RECIPROCAL_FOR_44_PARTS};
}

/* r / (2 gamma2) for r in [0, q), to the nearest integer and a tie down: from 0 to `parts`. The
 * generator checks the reciprocal on every value. */
INLINE i32v nearest_part(rounding by, i32v r) {
    const i32v coarse = i32_shr(i32_add(r, i32_splat(by.gamma2 - 1)), HIGH_BITS_SHIFT_BEFORE);
    return i32_shr(i32_scale(coarse, by.reciprocal), HIGH_BITS_SHIFT_AFTER);
}

INLINE i32v high_bits(rounding by, i32v r) {
    return i32_sub_if_at_least(nearest_part(by, r), by.parts);
}

/* The last part lies at q - 1, and counts as the first: that takes 1 from the low bits. */
INLINE i32v low_bits(rounding by, i32v r) {
    const i32v part = nearest_part(by, r);
    const i32v wrapped = i32_sign(i32_sub(i32_splat(by.parts - 1), part));
    return i32_add(i32_sub(r, i32_scale(part, 2 * by.gamma2)), wrapped);
}

/* Negative where the two have different high bits. */
INLINE i32v make_hint(rounding by, i32v r, i32v other) {
    return i32_sub(i32_splat(0), i32_xor(high_bits(by, r), high_bits(by, other)));
}

/* Where `hint` is 1 and not 0, the high bits move up if the low bits are positive, or else down. */
INLINE i32v use_hint(rounding by, i32v r, i32v hint) {
    const i32v part = nearest_part(by, r);
    const i32v up = i32_and(i32_sign(i32_sub(i32_scale(part, 2 * by.gamma2), r)), hint);
    const i32v moved = i32_add(part, i32_sub(i32_add(up, up), hint));
    return i32_sub_if_at_least(i32_add_if_negative(moved, by.parts), by.parts);
}

/* Turns the lanes of `so_far` negative where |a| >= bound. */
INLINE i32v note_excess(i32v so_far, i32v a, int32_t bound) {
    const i32v most = i32_splat(bound - 1);
    return i32_or(so_far, i32_or(i32_sub(most, a), i32_add(most, a)));
}

#endif
