/* Elligator Squared on P-256: a point is f(r1) + f(r2), where f is RFC 9380's map and each r is
 * read as hash_to_field reads it, from 48 big-endian bytes.
 *
 * An attempt draws r1 and one of the four formulas for a preimage of P - f(r1), and fails where
 * that formula gives none. So every pair is as likely as any other; falling back on another formula
 * would favour the points with two preimages over those with four. */
#ifndef ECC_CURVE_NIST_SQUARED_P256_H
#define ECC_CURVE_NIST_SQUARED_P256_H

#include "curve/weierstrass/sswu.h"
#include "curve/ops/uniform_ops.h"

/* An attempt's random bytes: r1, a start for r2, and the choice of formula. */
enum { R2_AT = SSWU_ELEMENT_BYTES, PAIR_BYTES = 2 * R2_AT, DRAW_BYTES = PAIR_BYTES + 1 };
_Static_assert(DRAW_BYTES == P256_ATTEMPT_BYTES, "the scheme draws this many");

NOINLINE void squared_lift(chunk_shape shape, const lift_chunk *chunk) {
    ecc_status statuses[CHUNK_JOBS];
    for (size_t g = 0; g < group_count(shape); g++) {
        point p;
        point_load(&p, statuses, group_at(shape, g), chunk->points);
        fe_store(chunk->lifted, 0, group_at(shape, g), &p.x);
        fe_store(chunk->lifted, FE_BYTES, group_at(shape, g), &p.y);
    }
    for (size_t i = 0; i < shape.n; i++) {
        chunk->valid[i] = statuses[i] == ECC_OK;
    }
}

/* P - f(r1) */
NOINLINE void squared_remainder(point *r, group jobs, const uint8_t *const *lifted,
                                const uint8_t *draws) {
    const uint8_t *y_rows[VEC_LANES];
    for (size_t job = 0; job < jobs.jobs; job++) {
        y_rows[job] = lifted[jobs.first + job] + FE_BYTES;
    }
    fe_load(&r->x, jobs, lifted);
    fe_load(&r->y, group_alone(jobs), y_rows);
    fe_small(&r->z, 1);
    fe element;
    point drawn;
    load_hashed_element(&element, jobs, draws, DRAW_BYTES);
    sswu(&drawn, &element, 1);
    fe_neg(&drawn.y, &drawn.y);
    point_add(is_paired(jobs), r, &drawn);
}

/* With w = 3 x / b - 1, x is the map's second candidate where t = Z u^2 solves t^2 = w (t + 1), and
 * its first where 1 / t does. Bit 0 of `formula` picks the root and bit 1 the candidate. Returns
 * where u exists. The three u that the map treats as exceptions are never found. */
NOINLINE vmask sswu_preimage(fe *u, const fe *x, const fe *y, vec formula) {
    fe b;
    fe one;
    fe bw;
    fe top;
    fe bottom;
    fe root;
    vmask has_root;
    vmask exists;
    fe_constant(&b, &CURVE_B);
    fe_small(&one, 1);
    fe_triple(&bw, x);
    fe_sub(&bw, &bw, &b);
    fe_add(&top, x, &b);
    fe_triple(&top, &top);
    fe_mul(&top, &top, &bw); /* b^2 w (w + 4) */
    fe_sqrt_ratio(&root, &has_root, &top, &one, 1);
    fe_negate_if(&root, vec_bit_set(formula, 0), &root);
    fe_add(&root, &root, &bw); /* t = root / 2 b */
    fe_add(&b, &b, &b);

    const vmask first = vec_bit_set(formula, 1);
    fe_select(&top, first, &b, &root);
    fe_select(&bottom, first, &root, &b);
    fe_mul_constant(&bottom, &bottom, &SSWU_Z);
    fe_sqrt_ratio(u, &exists, &top, &bottom, 1);
    fe_with_parity(u, u, fe_is_odd(y));
    return vmask_and(vmask_and(has_root, exists), vmask_not(fe_is_zero(&root)));
}

/* Writes r1, then the first integer from the random start that is congruent to r2. That is within
 * 2^-128 of uniform among all such integers, and as rarely too long, which fails the attempt. */
NOINLINE void squared_store(const attempt_chunk *chunk, group jobs, const uint8_t *draws,
                            const fe *r2, vmask found) {
    fe gap;
    scalar gaps[VEC_LANES];
    memset(gaps, 0, sizeof gaps);
    load_hashed_element(&gap, jobs, draws + R2_AT, DRAW_BYTES);
    fe_sub(&gap, r2, &gap);
    fe_store_integers(gaps, jobs, &gap);
    for (size_t job = 0; job < jobs.jobs; job++) {
        const size_t i = jobs.first + job;
        scalar spread;
        scalar_from_big_endian(&spread, chunk->random[i] + R2_AT, SSWU_ELEMENT_BYTES);
        const uint64_t carry =
            words_add_masked(SSWU_ELEMENT_BYTES / 8, &spread, &spread, &gaps[job], UINT64_MAX);
        memcpy(chunk->representatives[i], chunk->random[i], SSWU_ELEMENT_BYTES);
        scalar_to_big_endian(chunk->representatives[i] + R2_AT, &spread, SSWU_ELEMENT_BYTES);
        /* Public: a failed attempt is thrown away, and its odds are the same for every point. */
        chunk->accepted[i] =
            declassify_mask(group_job_mask(jobs, found, job) & ~mask_from_bit(carry));
    }
}

NOINLINE void squared_attempt(chunk_shape shape, const attempt_chunk *chunk) {
    uint8_t draws[CHUNK_JOBS * DRAW_BYTES];
    for (size_t i = 0; i < shape.n; i++) {
        memcpy(draws + (i * DRAW_BYTES), chunk->random[i], DRAW_BYTES);
    }
    point_chunk remainders;
    for (size_t g = 0; g < group_count(shape); g++) {
        point remainder;
        squared_remainder(&remainder, group_at(shape, g), chunk->lifted, draws);
        point_chunk_set(&remainders, g, &remainder);
    }
    fe_invert_all(remainders.z, group_count(shape), slot_bits_of(shape));
    for (size_t g = 0; g < group_count(shape); g++) {
        const group jobs = group_at(shape, g);
        fe r2;
        vec formula;
        fe_mul(&remainders.x[g], &remainders.x[g], &remainders.z[g]);
        fe_mul(&remainders.y[g], &remainders.y[g], &remainders.z[g]);
        group_load_strided(&formula, jobs, draws + PAIR_BYTES, DRAW_BYTES, 1);
        const vmask found = sswu_preimage(&r2, &remainders.x[g], &remainders.y[g], formula);
        const vmask finite = vmask_not(fe_is_zero(&remainders.z[g]));
        squared_store(chunk, jobs, draws, &r2, vmask_and(found, finite));
    }
}

NOINLINE void squared_decode(chunk_shape shape, const uint8_t *const *representatives,
                             uint8_t *const *points, bool *valid) {
    uint8_t pairs[CHUNK_JOBS * PAIR_BYTES];
    for (size_t i = 0; i < shape.n; i++) {
        memcpy(pairs + (i * PAIR_BYTES), representatives[i], PAIR_BYTES);
    }
    point_chunk sums;
    for (size_t g = 0; g < group_count(shape); g++) {
        const group jobs = group_at(shape, g);
        point sum;
        point_from_uniform(&sum, jobs, pairs, 2);
        point_chunk_set(&sums, g, &sum);
        const vmask identity = fe_is_zero(&sum.z);
        for (size_t job = 0; job < jobs.jobs; job++) {
            /* Public: the job fails. */
            valid[jobs.first + job] = !declassify_mask(group_job_mask(jobs, identity, job));
        }
    }
    point_store_chunk(&(point_rows){.uncompressed = points}, shape, &sums);
}

#endif
