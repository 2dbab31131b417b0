/* Elligator Squared on curve25519: a point is f(r1) + f(r2), where f is RFC 9380's map to
 * edwards25519 and each r is written like an Elligator 2 representative. Below (p + 1) / 2 a point
 * has at most one preimage, so drawing r1 until P - f(r1) has one samples the pairs uniformly. */
#ifndef ECC_CURVE_CURVE25519_SQUARED25519_H
#define ECC_CURVE_CURVE25519_SQUARED25519_H

#include "curve/curve25519/elligator25519.h"
#include "curve/montgomery/elligator_inverse.h"

/* P - f(r1) */
NOINLINE void squared_remainder(edwards_point *r, group jobs, const attempt_chunk *chunk) {
    fe element;
    elligator_image image;
    edwards_point drawn;
    vec words[FE_WORDS];
    load_representative(&element, jobs, chunk->random, 0);
    elligator2(&image, &element, 1);
    fe_neg(&image.v, &image.v);
    image_to_inner(&drawn, &image);

    fe_load(&image.u_top, jobs, chunk->lifted);
    fe_small(&image.u_bottom, 1);
    load_at(words, jobs, chunk->lifted, FE_BYTES, FE_BYTES);
    fe_from_bits(&image.v, words, FE_WORDS, 0);
    image_to_inner(r, &image);
    edwards_add_point(1, r, &drawn);
}

/* The random bytes are r1, then one for the spare bits of r2. */
NOINLINE void squared_attempt(chunk_shape shape, const attempt_chunk *chunk) {
    projective_chunk remainders;
    for (size_t g = 0; g < group_count(shape); g++) {
        edwards_point remainder;
        squared_remainder(&remainder, group_at(shape, g), chunk);
        edwards_to_montgomery(&remainders, g, &remainder);
    }
    projective_to_affine(&remainders, shape);
    for (size_t g = 0; g < group_count(shape); g++) {
        const group jobs = group_at(shape, g);
        const fe *u = &remainders.x[g];
        vec random_byte;
        load_at(&random_byte, jobs, chunk->random, FE_BYTES, 1);
        /* f gives its first candidate an odd v. Both points with u = 0 are passed over. */
        const vmask exists = store_representative(chunk->representatives, FE_BYTES, jobs, u,
                                                  fe_is_odd(&remainders.y[g]), random_byte);
        reveal_mask(chunk->accepted, jobs, vmask_and(exists, vmask_not(fe_is_zero(u))));
    }
    for (size_t i = 0; i < shape.n; i++) {
        memcpy(chunk->representatives[i], chunk->random[i], FE_BYTES);
    }
}

NOINLINE void load_packed_representative(fe *r, group jobs, const uint8_t *rows, size_t stride) {
    const uint8_t *starts[VEC_LANES];
    for (size_t job = 0; job < jobs.jobs; job++) {
        starts[job] = rows + ((jobs.first + job) * stride);
    }
    load_representative(r, group_alone(jobs), starts, 0);
}

NOINLINE void squared_decode(chunk_shape shape, const uint8_t *const *representatives,
                             uint8_t *const *points, bool *valid) {
    static const curve_map MAP = {FE_BYTES, load_packed_representative, elligator2_to_inner,
                                  add_images};
    uint8_t pairs[CHUNK_JOBS][2 * FE_BYTES];
    for (size_t i = 0; i < shape.n; i++) {
        memcpy(pairs[i], representatives[i], sizeof pairs[i]);
        valid[i] = true;
    }
    const map_chunk elements = {.elements = 2, .uniform = pairs[0]};
    fe top[CHUNK_GROUPS];
    fe bottom[CHUNK_GROUPS];
    for (size_t g = 0; g < group_count(shape); g++) {
        edwards_point sum;
        map_in_tandem(&sum, &MAP, group_at(shape, g), &elements);
        montgomery_u_of(&top[g], &bottom[g], &sum);
    }
    fe_store_quotients(points, shape, top, bottom);
}

#endif
