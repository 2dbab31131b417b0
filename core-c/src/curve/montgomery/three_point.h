/* The three-point ladder P + k Q (Faz-Hernández and López, Algorithm 1), over the field that the
 * includer chose.
 *
 * It reads k from the low bit up, and keeps three points with sum + rest = power. Each step adds
 * the power to one of the two, whose difference from it is the other, and doubles the power. The
 * powers do not depend on k, so for a fixed Q they come from a table at a public index.
 *
 * A difference that is the identity or (0, 0) gives 0 / 0, and so does every step that reads that
 * result. A sum with z != 0 is therefore right. ladder_kernels.h completes such steps. */
#ifndef ECC_CURVE_MONTGOMERY_THREE_POINT_H
#define ECC_CURVE_MONTGOMERY_THREE_POINT_H

#include "curve/montgomery/step.h"
#include "curve/montgomery/xz.h"

/* After i steps. */
typedef struct {
    xz_point sum;   /* P + (k mod 2^i) Q */
    xz_point rest;  /* at first Q - P */
    xz_point power; /* 2^i Q */
} three_points;

/* The same in quads: the power in coordinates 0 and 1, and each of the others in 2 and 3. */
typedef struct {
    quad_loose power;
    quad_loose moving;
    quad_loose resting;
} three_point_state;

/* Gives (u + 1) / (u - 1) for the u of 2^bit Q. */
typedef void multiplier_loader(fe *multiplier, const void *table, int bit);

INLINE void three_point_swap(int spread, three_point_state *state, vmask swap) {
    FOR_VECTORS (j, spread) {
        if (heaviest(spread, j, EACH(0, 0, 1, 1)) > 0) {
            fe_loose *moving = &state->moving.vector[j];
            fe_loose *resting = &state->resting.vector[j];
            fe_loose kept;
            loose_select(&kept, swap, moving, resting);
            loose_select(moving, swap, resting, moving);
            loose_copy(resting, &kept);
        }
    }
}

/* Eleven products: three rounds of four slots, or six of two. */
INLINE void three_point_step(int spread, three_point_state *state, const quad *constants) {
    quad_loose sum;
    quad_loose products;
    quad_loose rounds;
    quad abcd;
    quad left;
    quad right;
    quad difference;

    quad_sum(spread, &sum, &state->power, &state->moving, EACH(1, 0, SECOND(3), SECOND(2)),
             EACH(0, MINUS(1), SECOND(2), MINUS(SECOND(3))));
    quad_ready(spread, &abcd, &sum, EACH(2, 3, 2, 3));
    ladder_rounds(spread, &rounds, &products, &left, &abcd, &abcd, constants);

    /* (a24 E + AA, (CB + DA)^2, (CB - DA)^2) times (E, and the difference's z and x) */
    quad_ready(spread, &difference, &state->resting, EACH(0, 0, 1, 1));
    quad_pick(spread, &right, &left, &difference, EACH(1, UNUSED, SECOND(3), SECOND(2)));
    quad_sum(spread, &sum, &rounds, &products, EACH(1, UNUSED, 2, 3),
             EACH(SECOND(0), UNUSED, NOTHING, NOTHING));
    quad_ready(spread, &left, &sum, EACH(2, 0, 1, 1));
    quad_mul(spread, &state->moving, &left, &right, EACH(0, UNUSED, 2, 3),
             EACH(SECOND(0), UNUSED, SECOND(2), SECOND(3)));
    quad_sum(spread, &state->power, &rounds, &state->moving, EACH(0, SECOND(0), UNUSED, UNUSED),
             EACH(NOTHING, NOTHING, UNUSED, UNUSED));
}

/* With the power's multiplier m, the sum is (z' (C + m D)^2, x' (C - m D)^2) for the difference
 * (x', z'): three products and two squares (Oliveira et al., "How to (pre-)compute a ladder"). */
INLINE void three_point_fixed_step(int spread, three_point_state *state, const fe *multiplier,
                                   const fe *one) {
    const pattern last_two = EACH(UNUSED, UNUSED, 2, 3);
    quad_loose terms;
    quad_loose sum;
    quad factors;
    quad difference;

    quad_sum(spread, &terms, &state->moving, &state->moving, EACH(UNUSED, UNUSED, 2, 2),
             EACH(UNUSED, UNUSED, 3, MINUS(3)));
    blend_parts(spread, &factors.ready.vector[3 / spread], 1U << (3 % spread), &multiplier->ready,
                &one->ready);
    quad_scale(spread, &terms, &factors, EACH(0, 0, 0, 3));

    /* C has weight 2, or 1 where it shares a vector with D and so was multiplied by one. */
    quad_sum(spread, &sum, &terms, &terms, EACH(UNUSED, UNUSED, 2, 2),
             EACH(UNUSED, UNUSED, 3, MINUS(3)));
    quad_ready(spread, &factors, &sum, spread > 1 ? EACH(0, 0, 2, 3) : EACH(0, 0, 3, 4));
    quad_mul(spread, &terms, &factors, &factors, last_two, last_two);
    quad_ready(spread, &factors, &terms, EACH(0, 0, 1, 1));
    quad_ready(spread, &difference, &state->resting, EACH(0, 0, 1, 1));
    quad_mul(spread, &state->moving, &factors, &difference, last_two,
             EACH(UNUSED, UNUSED, SECOND(3), SECOND(2)));
}

/* The sum moves under a set bit and the rest under a clear one; between calls, the rest does. */
INLINE vmask swap_before(const vec *k, int bit, vmask *previous) {
    const vmask current = vec_bit_set(k[bit >> 6], bit & 63);
    const vmask swap = vmask_xor(*previous, current);
    *previous = current;
    return swap;
}

NOINLINE void three_point_pack(int spread, three_point_state *state, const three_points *points) {
    const xz_point *const from[3] = {&points->power, &points->rest, &points->sum};
    quad_loose *const to[3] = {&state->power, &state->moving, &state->resting};
    for (int i = 0; i < 3; i++) {
        quad packed;
        quad_pack(spread, &packed, &from[i]->x, &from[i]->z, &from[i]->x, &from[i]->z);
        *to[i] = packed.ready;
    }
}

NOINLINE void three_point_unpack(int spread, three_points *points, const three_point_state *state,
                                 vmask swapped) {
    fe coordinates[4];
    quad_unpack(spread, coordinates, &state->power, 2);
    points->power = (xz_point){coordinates[0], coordinates[1]};
    quad_unpack(spread, coordinates, &state->moving, 4);
    const xz_point moving = {coordinates[2], coordinates[3]};
    quad_unpack(spread, coordinates, &state->resting, 4);
    const xz_point resting = {coordinates[2], coordinates[3]};
    xz_select(&points->sum, swapped, &moving, &resting);
    xz_select(&points->rest, swapped, &resting, &moving);
}

INLINE void three_point_steps(int spread, three_point_state *state, const quad *constants,
                              const vec *k, int first, int end, vmask *previous) {
    for (int bit = first; bit < end; bit++) {
        three_point_swap(spread, state, swap_before(k, bit, previous));
        three_point_step(spread, state, constants);
    }
}

/* Takes bits [first, end) of k. */
NOINLINE void three_point_ladder(int spread, three_points *points, const fe *a24, const vec *k,
                                 int first, int end) {
    three_point_state state;
    quad constants;
    vmask previous = vmask_from_bits(0);
    three_point_pack(spread, &state, points);
    quad_pack(spread, &constants, a24, a24, a24, a24);
    WITH_SPREAD(spread, three_point_steps, &state, &constants, k, first, end, &previous);
    three_point_unpack(spread, points, &state, previous);
}

/* Takes bits [first, end) of k, and leaves the power as it is. No round has more than two products,
 * so a job with four slots runs twice over. */
NOINLINE void three_point_fixed_ladder(int spread, three_points *points, multiplier_loader *load,
                                       const void *table, const vec *k, int first, int end) {
    enum { PAIRED = VEC_LANES > 1 ? 2 : 1 };
    three_point_state state;
    fe one;
    vmask previous = vmask_from_bits(0);
    spread = spread > 1 ? PAIRED : 1;
    fe_small(&one, 1);
    three_point_pack(spread, &state, points);
    for (int bit = first; bit < end; bit++) {
        const vmask swap = swap_before(k, bit, &previous);
        fe multiplier;
        load(&multiplier, table, bit);
        if (spread == 1) {
            three_point_swap(1, &state, swap);
            three_point_fixed_step(1, &state, &multiplier, &one);
        } else {
            three_point_swap(PAIRED, &state, swap);
            three_point_fixed_step(PAIRED, &state, &multiplier, &one);
        }
    }
    three_point_unpack(spread, points, &state, previous);
}

/* The multipliers of `count` powers as fractions, from `power` on, which is doubled past them. */
NOINLINE void three_point_multipliers(fe *tops, fe *bottoms, int count, xz_point *power,
                                      const xz_curve *curve) {
    for (int i = 0; i < count; i++) {
        fe_add(&tops[i], &power->x, &power->z);
        fe_sub(&bottoms[i], &power->x, &power->z);
        xz_double(power, power, curve);
    }
}

#endif
