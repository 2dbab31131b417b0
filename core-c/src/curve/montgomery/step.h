/* A doubling and a differential addition on a Montgomery curve, over the field that the includer
 * chose. Where a24 = (A - 2) / 4 is a small constant, it defines that as MONTGOMERY_A24. */
#ifndef ECC_CURVE_MONTGOMERY_STEP_H
#define ECC_CURVE_MONTGOMERY_STEP_H

#include "field/quad.h"

#ifdef MONTGOMERY_A24
#define A24_IS_SMALL true
#else
#define A24_IS_SMALL false
#endif

/* Two points: x2 and x3, both raised, are coordinates 0 and 2 of one quad; z2 and z3 are the first
 * two of another. */
typedef struct {
    quad_loose x;
    quad_loose z;
} ladder_state;

/* The two rounds that do not involve the difference of the points. `abcd` is (x2 + z2, x2 - z2,
 * x3 + z3, x3 - z3), `doubled` starts with one of those pairs, and a24 is coordinate 1 of
 * `constants`. `out` becomes (AA BB, a24 E, (CB + DA)^2, (CB - DA)^2). Coordinates 0 and 2 of `out`
 * and of `products` are raised. */
INLINE void ladder_rounds(int spread, quad_loose *out, quad_loose *products, quad *left,
                          const quad *abcd, const quad *doubled, const quad *constants) {
    const bool by_small = A24_IS_SMALL && spread == 1;
    quad_loose sum;
    quad right;

    /* (AA, BB, CB, DA) */
    quad_mul(spread, products, doubled, abcd, EACH(RAISED(0), 1, RAISED(SECOND(2)), SECOND(3)),
             EACH(0, 1, SECOND(1), SECOND(0)));

    /* (AA, E, CB + DA, CB - DA) times (BB, a24, the same, the same) */
    quad_sum(spread, &sum, products, products, EACH(0, RAISED(0), 3, RAISED(2)),
             EACH(NOTHING, MINUS(1), 2, MINUS(3)));
    quad_ready(spread, left, &sum, EACH(1, 3, 2, 3));
    quad_sum(spread, &sum, products, &constants->ready, EACH(1, SECOND(1), UNUSED, UNUSED),
             EACH(NOTHING, NOTHING, UNUSED, UNUSED));
    quad_ready(spread, &right, &sum, EACH(1, !by_small, 0, 0));
    quad_mul(spread, out, left, &right, EACH(RAISED(0), by_small ? UNUSED : 1, RAISED(2), 3),
             EACH(SECOND(0), SECOND(1), 2, 3));
#ifdef MONTGOMERY_A24
    if (by_small) {
        limbs_mul_small(&out->vector[1], &left->ready.vector[1], MONTGOMERY_A24);
    }
#endif
}

/* `constants` is (any, a24, any, x1). The second point becomes the sum; the first becomes its own
 * double or, under `swap`, the second's. The sum is symmetric, so only the doubling needs the swap.
 * The ten products fill three rounds of four slots, or five of two. */
INLINE void ladder_step(int spread, ladder_state *state, const quad *constants, vmask swap) {
    quad_loose sum;
    quad_loose products;
    quad abcd;
    quad doubled;
    quad left;
    quad right;

    quad_sum(spread, &sum, &state->x, &state->z, EACH(0, RAISED(0), 2, RAISED(2)),
             EACH(SECOND(0), MINUS(SECOND(0)), SECOND(1), MINUS(SECOND(1))));
    quad_ready(spread, &abcd, &sum, EACH(2, 3, 2, 3));
    quad_pick(spread, &doubled, &abcd, &abcd, EACH(2, 3, UNUSED, UNUSED));
    quad_select(spread, &doubled, swap, &doubled, &abcd, EACH(1, 1, 0, 0));
    ladder_rounds(spread, &state->x, &products, &left, &abcd, &doubled, constants);

    /* (a24 E + AA, (CB - DA)^2) times (E, x1) */
    quad_sum(spread, &sum, &state->x, &products, EACH(1, 3, UNUSED, UNUSED),
             EACH(SECOND(0), NOTHING, UNUSED, UNUSED));
    quad_ready(spread, &right, &sum, EACH(2, 1, 0, 0));
    quad_pick(spread, &doubled, &left, constants, EACH(1, SECOND(3), UNUSED, UNUSED));
    quad_mul(spread, &state->z, &right, &doubled, EACH(0, 1, UNUSED, UNUSED),
             EACH(SECOND(0), SECOND(1), UNUSED, UNUSED));
}

#endif
