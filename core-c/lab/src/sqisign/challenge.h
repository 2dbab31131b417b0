/* The challenge curve: the key's curve divided by P + challenge Q. */
#ifndef ECC_LAB_SQISIGN_CHALLENGE_H
#define ECC_LAB_SQISIGN_CHALLENGE_H

#include "sqisign/basis.h"

/* The generator has two bits more than the isogeny, which leave it of order 4 on the last curve. */
#define GENERATOR_BITS (CHALLENGE_BITS + 2)

/* The earlier ladder adds over the same three differences throughout, so it makes them affine. */
NOINLINE void challenge_generator(xz_point *r, const xz_point basis[BASIS_POINTS], const curve *e,
                                  const vec *challenge, bool old) {
    if (old) {
        fe xs[BASIS_POINTS];
        to_affine(xs, basis, BASIS_POINTS);
        old_ladder(r, xs, &e->a24, challenge, CHALLENGE_BITS);
        return;
    }
    three_points points = {
        .sum = basis[BASIS_P], .rest = basis[BASIS_DIFFERENCE], .power = basis[BASIS_Q]};
    three_point_ladder(1, &points, &e->a24, challenge, 0, CHALLENGE_BITS);
    *r = points.sum;
}

/* And its double may not be (0, 0). */
NOINLINE void require_order_four(verdicts *lanes, const xz_point *p, const xz_curve *e) {
    xz_point multiple;
    xz_double(&multiple, p, e);
    require_nonzero(lanes, &multiple.x);
    require_nonzero(lanes, &multiple.z);
    xz_double(&multiple, &multiple, e);
    require(lanes, fe_is_zero(&multiple.z));
}

/* Writes the canonical coefficient. The last point of order 4 is a theta null point of the curve
 * that it leads to. */
NOINLINE void store_challenge_curve(uint8_t *const *rows, verdicts *lanes, const curve *start,
                                    const xz_point *generator) {
    xz_point pending[MOST_PENDING];
    int heights[MOST_PENDING] = {GENERATOR_BITS / 2};
    xz_curve e = {.top = start->a24};
    int last = 0;
    fe_small(&e.bottom, 1);
    pending[0] = *generator;
    for (bool first = true; heights[0] > 1; first = false, last--) {
        isogeny map;
        for (; heights[last] > 1; last++) {
            pending[last + 1] = pending[last];
            heights[last + 1] = heights[last] - descent(heights[last]);
            for (int height = heights[last]; height > heights[last + 1]; height--) {
                quadruple(&pending[last + 1], &pending[last + 1], &e);
            }
        }
        if (first) {
            require_order_four(lanes, &pending[last], &e);
        }
        four_isogeny(&map, &e, &pending[last]);
        for (int i = 0; i < last; i++) {
            through_four_isogeny(&pending[i], &map);
            heights[i]--;
        }
    }
    require_order_four(lanes, &pending[0], &e);
    store_canonical_curve(rows, lanes, &pending[0]);
}

#endif
