/* Constant-time multiples of any point. Scalars are below the order n, and zero is allowed. */
#ifndef ECC_CURVE_WEIERSTRASS_MULTIPLY_H
#define ECC_CURVE_WEIERSTRASS_MULTIPLY_H

#include "curve/weierstrass/base.h"

#if CURVE_A == 0
#include "curve/weierstrass/endomorphism.h"
#else
#define WINDOWS ((FE_BITS + WINDOW_BITS - 1) / WINDOW_BITS)

/* p = k p, for any point and each job's scalar.
 *
 * Before window i is added, the sum is 32 j p with j = (k >> 5 (i + 1)) | 1. For i > 0, both
 * 32 j + d_i and 32 j - d_i lie between 1 and k / 32 + 63, so neither is a multiple of n. */
NOINLINE void point_multiply(point *p, group jobs, const scalar *scalars) {
    const bool paired = is_paired(jobs);
    vec k[FE_WORDS];
    const vmask negated = load_odd_scalars(k, jobs, scalars);
    affine_point multiples[WINDOW_MULTIPLES];
    fe ratios[WINDOW_MULTIPLES];
    jacobian_point sum;
    jacobian_from_point(paired, &sum, p);
    odd_multiples(multiples, ratios, WINDOW_MULTIPLES, &sum, jobs.slot_bits);

    affine_point q;
    select_multiple(&q, multiples, window_of(k, FE_WORDS, WINDOW_BITS, WINDOWS - 1, WINDOWS));
    start_sum(&sum, &q);
    for (int window = WINDOWS - 2; window >= 0; window--) {
        select_multiple(&q, multiples, window_of(k, FE_WORDS, WINDOW_BITS, window, WINDOWS));
        jacobian_double(paired, &sum, WINDOW_BITS);
        if (window > 0) {
            jacobian_add(paired, &sum, &q);
        }
    }
    point product;
    jacobian_add_complete(paired, &product, &sum, &q);
    fe_negate_if(&product.y, negated, &product.y);
    point_select(p, fe_is_zero(&p->z), p, &product);
}
#endif

/* p = a G + b p */
INLINE void point_multiply_double(point *p, group jobs, const scalar *a, const scalar *b) {
    point from_base;
    point_multiply(p, jobs, b);
    point_multiply_base(&from_base, jobs, a);
    point_add(is_paired(jobs), p, &from_base);
}

#endif
