/* The Montgomery ladder (RFC 7748) over the field that the includer chose. It defines
 * MONTGOMERY_A24, (A - 2) / 4. */
#ifndef ECC_CURVE_MONTGOMERY_LADDER_H
#define ECC_CURVE_MONTGOMERY_LADDER_H

#ifndef MONTGOMERY_A24
#error "define MONTGOMERY_A24 first"
#endif

#include "curve/montgomery/step.h"
#include "field/fe_invert.h"

/* Takes and gives (x2, z2, x3, z3); ends with the points swapped if bit 0 of the scalar is set. */
INLINE void ladder_steps(int spread, quad *points, const quad *constants, const vec *k, int bits) {
    const pattern nothing = EACH(NOTHING, NOTHING, NOTHING, NOTHING);
    ladder_state state;
    quad_copy(spread, &state.x, &points->ready);
    quad_sum(spread, &state.z, &state.x, &state.x, EACH(1, 3, UNUSED, UNUSED), nothing);
    quad_raise(spread, &state.x);
    vmask previous = vmask_from_bits(0);
    for (int bit = bits - 1; bit >= 0; bit--) {
        const vmask current = vec_bit_set(k[bit >> 6], bit & 63);
        ladder_step(spread, &state, constants, vmask_xor(previous, current));
        previous = current;
    }
    quad_sum(spread, &points->ready, &state.x, &state.z, EACH(0, SECOND(0), 2, SECOND(1)), nothing);
}

/* x[i] / z[i] is the u-coordinate of k + i times the point at u, for k below 2^bits. */
NOINLINE void montgomery_ladder(int spread, fe x[2], fe z[2], const fe *u, const vec *k, int bits) {
    fe zero;
    fe one;
    fe a24;
    quad state;
    quad constants;
    fe_small(&zero, 0);
    fe_small(&one, 1);
    fe_small(&a24, MONTGOMERY_A24);
    quad_pack(spread, &state, &one, &zero, u, &one);
    quad_pack(spread, &constants, &a24, &a24, u, u);
    WITH_SPREAD(spread, ladder_steps, &state, &constants, k, bits);

    fe points[4];
    quad_unpack(spread, points, &state.ready, 4);
    const vmask swapped = vec_bit_set(k[0], 0);
    FOR_RANGE (i, 2) {
        fe_select(&x[i], swapped, &points[2 - (2 * i)], &points[2 * i]);
        fe_select(&z[i], swapped, &points[3 - (2 * i)], &points[1 + (2 * i)]);
    }
}

NOINLINE void montgomery_multiply(chunk_shape shape, const scalar *scalars,
                                  const uint8_t *const *points, uint8_t *const *products) {
    fe x[CHUNK_GROUPS + 1]; /* each ladder also writes the place after its own */
    fe z[CHUNK_GROUPS + 1];
    for (size_t g = 0; g < group_count(shape); g++) {
        const group jobs = group_at(shape, g);
        vec k[FE_WORDS];
        fe u;
        group_load_scalars(k, jobs, scalars, FE_WORDS);
        fe_load(&u, jobs, points);
        montgomery_ladder(spread_of(jobs), &x[g], &z[g], &u, k, FE_BITS);
    }
    fe_store_quotients(products, shape, x, z);
}

#endif
