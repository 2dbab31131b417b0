/* From a scalar's digits to the points that a multiplication adds, in constant time.
 *
 * An even k is replaced by n - k, and the product negated. An odd k has odd digits d_i. As none is
 * zero, only the last addition can meet equal or opposite points, and that one is complete. */
#ifndef ECC_CURVE_WEIERSTRASS_ADDENDS_H
#define ECC_CURVE_WEIERSTRASS_ADDENDS_H

#include "curve/weierstrass/jacobian.h"
#include "curve/common/odd_digits.h"

/* For multiples of any point. */
#ifndef WINDOW_BITS
#define WINDOW_BITS 5
#endif
#define WINDOW_MULTIPLES (1 << (WINDOW_BITS - 1))

NOINLINE vmask load_odd_scalars(vec *k, group jobs, const scalar *scalars) {
    return load_odd_or_opposite(&ORDER, k, jobs, scalars);
}

/* As fe_negate_if, but below 3 p in place of 2 p, which an addend may be. */
INLINE void negate_addend_if(affine_point *q, vmask mask) {
    fe_loose negated;
    loose_negate(&negated, &q->y.ready);
    limbs_settle(&negated, &negated);
    loose_select(&q->y.ready, mask, &negated, &q->y.ready);
}

/* The sum starts as its first addend. */
NOINLINE void start_sum(jacobian_point *sum, const affine_point *q) {
    jacobian_from_affine(sum, q);
    fe_carry(&sum->y, &sum->y.ready);
}

/* The odd multiple that a window of odd_digits.h names, with its sign. */
NOINLINE void select_multiple(affine_point *q, const affine_point *multiples, vec window) {
    vmask negative;
    const vec entry = digit_entry(&negative, window, WINDOW_BITS);
    affine_point found;
    loose_copy(&found.x.ready, &multiples[0].x.ready);
    loose_copy(&found.y.ready, &multiples[0].y.ready);
    for (int i = 1; i < WINDOW_MULTIPLES; i++) {
        const vmask wanted = vec_equal(entry, vec_splat(i));
        fe_select(&found.x, wanted, &multiples[i].x, &found.x);
        fe_select(&found.y, wanted, &multiples[i].y, &found.y);
    }
    loose_copy(&q->x.ready, &found.x.ready);
    loose_copy(&q->y.ready, &found.y.ready);
    negate_addend_if(q, negative);
}

#endif
