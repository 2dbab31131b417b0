/* The three-point ladder and tripling from bytes to bytes. The includer defines MONTGOMERY_A24. */
#ifndef ECC_CURVE_MONTGOMERY_LADDER_KERNELS_H
#define ECC_CURVE_MONTGOMERY_LADDER_KERNELS_H

#ifndef MONTGOMERY_A24
#error "define MONTGOMERY_A24 first"
#endif

#include "curve/ops/ladder_ops.h"
#include "curve/montgomery/three_point.h"
#include "field/fe_invert.h"

#define LADDER_BITS (8 * FE_BYTES)

#define LADDER_OPS {ladder_three_point, ladder_precompute, ladder_triple}

/* A table is Q, and then the multiplier for each bit. */
INLINE size_t multiplier_offset(int bit) {
    return (size_t)(bit + 1) * FE_BYTES;
}

typedef struct {
    group jobs;
    const uint8_t *const *tables;
} group_tables;

static void load_multiplier(fe *multiplier, const void *untyped, int bit) {
    const group_tables *source = untyped;
    const uint8_t *rows[VEC_LANES];
    for (size_t job = 0; job < source->jobs.jobs; job++) {
        rows[job] = source->tables[source->jobs.first + job] + multiplier_offset(bit);
    }
    fe_load(multiplier, group_alone(source->jobs), rows);
}

NOINLINE void this_curve(xz_curve *curve) {
    fe_small(&curve->top, MONTGOMERY_A24);
    fe_small(&curve->bottom, 1);
}

NOINLINE void xz_load(xz_point *r, group jobs, const uint8_t *const *rows) {
    fe_load(&r->x, jobs, rows);
    fe_small(&r->z, 1);
}

typedef void xz_operation(xz_point *r, const xz_point *p, const xz_curve *curve);

/* Applies `operation` to each job's point as often as its public count says. */
NOINLINE void xz_repeat(xz_point *p, xz_operation *operation, group jobs, const uint32_t *counts) {
    xz_curve curve;
    this_curve(&curve);
    for (uint32_t done = 0;; done++) {
        unsigned unfinished = 0;
        for (size_t slot = 0; slot < jobs.jobs << jobs.slot_bits; slot++) {
            unfinished |= (unsigned)(done < counts[jobs.first + (slot >> jobs.slot_bits)]) << slot;
        }
        if (unfinished == 0) {
            return;
        }
        xz_point next;
        operation(&next, p, &curve);
        xz_select(p, vmask_from_bits(unfinished), &next, p);
    }
}

/* Only public points decide which jobs fail. */
NOINLINE void fail_jobs(ecc_status *statuses, group jobs, vmask failed, ecc_status status) {
    for (size_t job = 0; job < jobs.jobs; job++) {
        if (declassify_mask(group_job_mask(jobs, failed, job))) {
            statuses[jobs.first + job] = status;
        }
    }
}

/* Where the three affine points are not P, Q and Q - P on this curve. If one has u = 0, the curve's
 * bottom is 0, and so is its top just where the other two differ by (0, 0). */
NOINLINE vmask are_unrelated(const three_points *points, const fe *a24) {
    xz_curve curve;
    xz_curve_through(&curve, &points->sum.x, &points->power.x, &points->rest.x);
    fe_mul(&curve.bottom, &curve.bottom, a24);
    return vmask_not(fe_equal(&curve.top, &curve.bottom));
}

/* 2^bit Q, which is (m + 1) / (m - 1) for its multiplier m. The table stops short of the last. */
NOINLINE void load_power(xz_point *power, const group_tables *tables, const xz_curve *curve,
                         int bit) {
    fe one;
    fe multiplier;
    fe_small(&one, 1);
    load_multiplier(&multiplier, tables, bit < LADDER_BITS ? bit : LADDER_BITS - 1);
    fe_add(&power->x, &multiplier, &one);
    fe_sub(&power->z, &multiplier, &one);
    if (bit == LADDER_BITS) {
        xz_double(power, power, curve);
    }
}

/* Takes bits [first, end) of k, from the tables unless they are null. */
NOINLINE void take_bits(three_points *points, group jobs, const group_tables *tables,
                        const xz_curve *curve, const vec *k, int first, int end) {
    if (tables) {
        three_point_fixed_ladder(spread_of(jobs), points, load_multiplier, tables, k, first, end);
        load_power(&points->power, tables, curve, end);
    } else {
        three_point_ladder(spread_of(jobs), points, &curve->top, k, first, end);
    }
}

/* Completes the step that has just been taken; `sum_moved` is its bit. The point that rested is the
 * step's difference. Where it is the identity, the other point was the power, and so becomes the
 * new power. Where it is (0, 0), the other becomes the new power plus (0, 0), which has 1 / u for
 * u. */
NOINLINE void complete_step(three_points *points, vmask sum_moved) {
    xz_point difference;
    xz_point answer;
    xz_select(&difference, sum_moved, &points->rest, &points->sum);
    const vmask has_order_two = fe_is_zero(&difference.x);
    const vmask exceptional = vmask_or(has_order_two, fe_is_zero(&difference.z));
    fe_select(&answer.x, has_order_two, &points->power.z, &points->power.x);
    fe_select(&answer.z, has_order_two, &points->power.x, &points->power.z);
    xz_select(&points->sum, vmask_and(exceptional, sum_moved), &answer, &points->sum);
    xz_select(&points->rest, vmask_and(exceptional, vmask_not(sum_moved)), &answer, &points->rest);
}

/* The identity has z = 0, and so is stored as 0. */
NOINLINE void ladder_three_point(chunk_shape shape, ladder_chunk *chunk, ladder_form form) {
    fe x[CHUNK_GROUPS];
    fe z[CHUNK_GROUPS];
    xz_curve curve;
    this_curve(&curve);
    for (size_t g = 0; g < group_count(shape); g++) {
        const group jobs = group_at(shape, g);
        const group_tables given = {jobs, chunk->q};
        const group_tables *tables = form.from_tables ? &given : NULL;
        three_points points;
        vec k[FE_WORDS];
        group_load(k, jobs, chunk->scalars, FE_BYTES);
        xz_load(&points.sum, jobs, chunk->p);
        xz_load(&points.rest, jobs, chunk->differences);
        xz_load(&points.power, jobs, chunk->q);
        fail_jobs(chunk->statuses, jobs, are_unrelated(&points, &curve.top), ECC_INVALID_POINT);
        if (form.incomplete) {
            take_bits(&points, jobs, tables, &curve, k, 0, LADDER_BITS);
        } else {
            for (int bit = 0; bit < LADDER_BITS; bit++) {
                take_bits(&points, jobs, tables, &curve, k, bit, bit + 1);
                complete_step(&points, vec_bit_set(k[bit >> 6], bit & 63));
            }
        }
        xz_repeat(&points.sum, xz_double, jobs, chunk->doublings);
        x[g] = points.sum.x;
        z[g] = points.sum.z;
    }
    fe_store_quotients(chunk->sums, shape, x, z);
}

/* Only a point of low order has a power with u = 1, whose multiplier would be infinite. */
NOINLINE void ladder_precompute(chunk_shape shape, const uint8_t *const *points,
                                uint8_t *const *tables, ecc_status *statuses) {
    _Static_assert(LADDER_BITS % CHUNK_GROUPS == 0, "the multipliers come in whole batches");
    xz_curve curve;
    this_curve(&curve);
    for (size_t g = 0; g < group_count(shape); g++) {
        const group jobs = group_at(shape, g);
        xz_point power;
        xz_load(&power, jobs, points);
        fe_store(tables, 0, jobs, &power.x);
        for (int first = 0; first < LADDER_BITS; first += CHUNK_GROUPS) {
            fe tops[CHUNK_GROUPS];
            fe bottoms[CHUNK_GROUPS];
            three_point_multipliers(tops, bottoms, CHUNK_GROUPS, &power, &curve);
            fe_invert_all(bottoms, CHUNK_GROUPS, jobs.slot_bits);
            for (int i = 0; i < CHUNK_GROUPS; i++) {
                fe_mul(&tops[i], &tops[i], &bottoms[i]);
                fe_store(tables, multiplier_offset(first + i), jobs, &tops[i]);
            }
        }
        fail_jobs(statuses, jobs, fe_is_zero(&power.z), ECC_LOW_ORDER_POINT);
    }
}

/* Neither curve nor its twist has a point of order 3, so no product is the identity. */
NOINLINE void ladder_triple(chunk_shape shape, const uint8_t *const *points, const uint32_t *times,
                            uint8_t *const *products) {
    fe x[CHUNK_GROUPS];
    fe z[CHUNK_GROUPS];
    for (size_t g = 0; g < group_count(shape); g++) {
        xz_point point;
        xz_load(&point, group_at(shape, g), points);
        xz_repeat(&point, xz_triple, group_at(shape, g), times);
        x[g] = point.x;
        z[g] = point.z;
    }
    fe_store_quotients(products, shape, x, z);
}

#endif
