/* Elligator 2 as an encoding of u-coordinates, with the conventions of elligator.org: a
 * representative is the root that is at most (p - 1) / 2, little-endian, under random spare bits.
 * The includer has elligator.h, and defines ELLIGATOR_Z and the tables TORSION_U and TORSION_V of
 * the points of small order other than the identity. */
#ifndef ECC_CURVE_MONTGOMERY_ELLIGATOR_INVERSE_H
#define ECC_CURVE_MONTGOMERY_ELLIGATOR_INVERSE_H

#ifndef ECC_CURVE_MONTGOMERY_ELLIGATOR_H
#error "include elligator.h first"
#endif

#include "curve/ops/uniform_ops.h"

#define PADDING_BITS ((8 * FE_BYTES) - FE_BITS + 1)
#define COFACTOR (COUNT_OF(TORSION_U) + 1)

/* Sets `public_bits` from a mask that the caller has reason to reveal. */
INLINE void reveal_mask(bool *public_bits, group jobs, vmask mask) {
    for (size_t job = 0; job < jobs.jobs; job++) {
        public_bits[jobs.first + job] = declassify_mask(group_job_mask(jobs, mask, job));
    }
}

/* The points (u, v) of a chunk, each plus its choice of a point of small order. The chord's slope
 * exists unless the point is itself one of those, which is refused. */
NOINLINE void add_torsion(fe *u, fe *v, vmask *valid, chunk_shape shape, const lift_chunk *chunk) {
    fe other_u[CHUNK_GROUPS];
    fe rise[CHUNK_GROUPS];
    fe run[CHUNK_GROUPS];
    vmask moves[CHUNK_GROUPS];
    for (size_t g = 0; g < group_count(shape); g++) {
        vec choice;
        vec wanted;
        group_load_strided(&choice, group_at(shape, g), chunk->choices, 1, 1);
        group_load_strided(&wanted, group_at(shape, g), chunk->add_torsion, sizeof(bool), 1);
        choice = vec_select(vec_bit_set(wanted, 0), vec_and(choice, vec_splat(COFACTOR - 1)),
                            vec_zero());
        moves[g] = vmask_not(vec_equal(choice, vec_zero()));
        fe_small(&other_u[g], 0);
        fe_small(&rise[g], 0);
        vmask is_small = vmask_from_bits(0);
        for (size_t i = 1; i < COFACTOR; i++) {
            const vmask chosen = vec_equal(choice, vec_splat(i));
            fe candidate;
            fe_constant(&candidate, &TORSION_U[i - 1]);
            is_small = vmask_or(is_small, fe_equal(&candidate, &u[g]));
            fe_select(&other_u[g], chosen, &candidate, &other_u[g]);
            fe_constant(&candidate, &TORSION_V[i - 1]);
            fe_select(&rise[g], chosen, &candidate, &rise[g]);
        }
        valid[g] = vmask_and(valid[g], vmask_not(vmask_and(is_small, vec_bit_set(wanted, 0))));
        fe_sub(&rise[g], &rise[g], &v[g]);
        fe_sub(&run[g], &other_u[g], &u[g]);
    }
    fe_invert_all(run, group_count(shape), slot_bits_of(shape));
    for (size_t g = 0; g < group_count(shape); g++) {
        fe slope;
        fe sum_u;
        fe sum_v;
        fe_mul(&slope, &rise[g], &run[g]);
        fe_sqr(&sum_u, &slope);
        fe_constant(&sum_v, &MINUS_A);
        fe_add(&sum_u, &sum_u, &sum_v);
        fe_sub(&sum_u, &sum_u, &u[g]);
        fe_sub(&sum_u, &sum_u, &other_u[g]);
        fe_sub(&sum_v, &u[g], &sum_u);
        fe_mul(&sum_v, &sum_v, &slope);
        fe_sub(&sum_v, &sum_v, &v[g]);
        fe_select(&u[g], moves[g], &sum_u, &u[g]);
        fe_select(&v[g], moves[g], &sum_v, &v[g]);
    }
}

/* Finds v, with a random sign. A u on the twist is refused. */
NOINLINE void montgomery_lift(chunk_shape shape, const lift_chunk *chunk) {
    const uint8_t *rows[CHUNK_JOBS];
    bool any_torsion = false;
    for (size_t i = 0; i < shape.n; i++) {
        rows[i] = chunk->points[i].data;
        any_torsion |= chunk->add_torsion[i];
    }
    fe u[CHUNK_GROUPS];
    fe v[CHUNK_GROUPS];
    vmask valid[CHUNK_GROUPS];
    for (size_t g = 0; g < group_count(shape); g++) {
        const group jobs = group_at(shape, g);
        vec choice;
        fe_load(&u[g], jobs, rows);
        valid[g] = montgomery_v_of(&v[g], &u[g]);
        group_load_strided(&choice, jobs, chunk->choices, 1, 1);
        fe_negate_if(&v[g], vec_bit_set(choice, 7), &v[g]);
    }
    if (any_torsion) {
        add_torsion(u, v, valid, shape, chunk);
    }
    for (size_t g = 0; g < group_count(shape); g++) {
        reveal_mask(chunk->valid, group_at(shape, g), valid[g]); /* the job fails */
        fe_store(chunk->lifted, 0, group_at(shape, g), &u[g]);
        fe_store(chunk->lifted, FE_BYTES, group_at(shape, g), &v[g]);
    }
}

/* Writes at `offset` the r that makes u the map's first candidate, where Z r^2 = -(u + A) / u, or
 * its second, where Z r^2 is the reciprocal. Both exist or neither does; returns where they do. */
NOINLINE vmask store_representative(uint8_t *const *rows, size_t offset, group jobs, const fe *u,
                                    vmask first, vec random_byte) {
    fe shifted;
    fe top;
    fe bottom;
    fe root;
    vmask exists;
    fe_constant(&shifted, &MINUS_A);
    fe_sub(&shifted, u, &shifted);
    /* The side that is zero goes on top. */
    first = vmask_or(vmask_and(first, vmask_not(fe_is_zero(u))), fe_is_zero(&shifted));
    fe_select(&top, first, &shifted, u);
    fe_select(&bottom, first, u, &shifted);
    fe_neg(&top, &top);
    fe_mul_constant(&bottom, &bottom, &ELLIGATOR_Z);
    fe_sqrt_ratio(&root, &exists, &top, &bottom, 1);
    /* Doubling wraps around, and gives an odd number, exactly past (p - 1) / 2. */
    fe_add(&top, &root, &root);
    fe_negate_if(&root, fe_is_odd(&top), &root);

    vec words[FE_WORDS];
    fe_to_words(words, &root);
    const vec spare = vec_shl(vec_shr(random_byte, 8 - PADDING_BITS), 64 - PADDING_BITS);
    words[FE_WORDS - 1] = vec_or(words[FE_WORDS - 1], spare);
    group_store(rows, offset, jobs, words, FE_BYTES);
    return exists;
}

/* A byte string at `offset` in each row of the chunk. */
INLINE void load_at(vec *words, group jobs, const uint8_t *const *rows, size_t offset, int bytes) {
    const uint8_t *starts[VEC_LANES];
    for (size_t job = 0; job < jobs.jobs; job++) {
        starts[job] = rows[jobs.first + job] + offset;
    }
    group_load_rows(words, jobs, starts, bytes);
}

NOINLINE void load_representative(fe *r, group jobs, const uint8_t *const *rows, size_t offset) {
    vec words[FE_WORDS];
    load_at(words, jobs, rows, offset, FE_BYTES);
    words[FE_WORDS - 1] = vec_low_bits(words[FE_WORDS - 1], 64 - PADDING_BITS);
    fe_from_bits(r, words, FE_WORDS, 0);
}

NOINLINE void elligator2_attempt(chunk_shape shape, const attempt_chunk *chunk) {
    for (size_t g = 0; g < group_count(shape); g++) {
        const group jobs = group_at(shape, g);
        fe u;
        vec random_byte;
        fe_load(&u, jobs, chunk->lifted);
        group_load(&random_byte, jobs, chunk->random, 1);
        const vmask exists = store_representative(chunk->representatives, 0, jobs, &u,
                                                  vec_bit_set(random_byte, 0), random_byte);
        reveal_mask(chunk->accepted, jobs, exists); /* a key without one is discarded */
    }
}

NOINLINE void elligator2_decode(chunk_shape shape, const uint8_t *const *representatives,
                                uint8_t *const *points, bool *valid) {
    fe top[CHUNK_GROUPS];
    fe bottom[CHUNK_GROUPS];
    for (size_t first = 0; first < group_count(shape); first += TANDEM) {
        const int count = tandem_count(group_count(shape) - first);
        fe r[TANDEM];
        elligator_image images[TANDEM];
        for (int k = 0; k < count; k++) {
            load_representative(&r[k], group_at(shape, first + k), representatives, 0);
        }
        elligator2(images, r, count);
        for (int k = 0; k < count; k++) {
            top[first + k] = images[k].u_top;
            bottom[first + k] = images[k].u_bottom;
        }
    }
    fe_store_quotients(points, shape, top, bottom);
    memset(valid, true, shape.n);
}

#define ELLIGATOR2_OPS {montgomery_lift, elligator2_attempt, elligator2_decode}

#endif
