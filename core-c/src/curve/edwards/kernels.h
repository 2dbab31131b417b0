/* Multiples of points, from and to the standard curve.
 *
 * The arithmetic runs on an inner curve with a = -1, which is the standard curve of RFC 8032 or
 * isogenous to it. The way in and out again multiplies by 2^ROUND_TRIP_DOUBLINGS, and the inner
 * base point is the one that leaves as the standard one. The includer defines that number and the
 * functions declared here. */
#ifndef ECC_CURVE_EDWARDS_KERNELS_H
#define ECC_CURVE_EDWARDS_KERNELS_H

#ifndef ROUND_TRIP_DOUBLINGS
#error "define ROUND_TRIP_DOUBLINGS first"
#endif

#include "curve/ops/curve_ops.h"
#include "curve/edwards/base.h"
#include "curve/edwards/encoding.h"
#include "curve/edwards/multiply.h"

static void edwards_from_standard(int spread, edwards_point *r, const fe *x, const fe *y);

/* These two take a point at spread 1. The second gives the u-coordinate of its standard form. */
static void edwards_to_standard(projective_chunk *points, size_t g, const edwards_point *p);
static void montgomery_u_of(fe *top, fe *bottom, const edwards_point *p);

/* The terms of a doubling or another isogeny, for the point (X, Y, Z). */
typedef struct {
    fe xx;
    fe yy;
    fe twice_xy;
    fe twice_zz;
    fe sum;        /* YY + XX */
    fe difference; /* YY - XX */
} isogeny_terms;

NOINLINE void isogeny_terms_of(isogeny_terms *terms, const fe *x, const fe *y, const fe *z) {
    fe_sqr(&terms->xx, x);
    fe_sqr(&terms->yy, y);
    fe_mul(&terms->twice_xy, x, y);
    fe_add(&terms->twice_xy, &terms->twice_xy, &terms->twice_xy);
    fe_sqr(&terms->twice_zz, z);
    fe_add(&terms->twice_zz, &terms->twice_zz, &terms->twice_zz);
    fe_add(&terms->sum, &terms->yy, &terms->xx);
    fe_sub(&terms->difference, &terms->yy, &terms->xx);
}

NOINLINE void edwards_base(chunk_shape shape, const scalar *scalars, uint8_t *const *products) {
    projective_chunk points;
    for (size_t g = 0; g < group_count(shape); g++) {
        edwards_point product;
        edwards_multiply_base(&product, group_at(shape, g), scalars);
        edwards_to_standard(&points, g, &product);
    }
    edwards_store_chunk(products, shape, &points);
}

NOINLINE void montgomery_base(chunk_shape shape, const scalar *scalars, uint8_t *const *products) {
    fe top[CHUNK_GROUPS];
    fe bottom[CHUNK_GROUPS];
    for (size_t g = 0; g < group_count(shape); g++) {
        edwards_point product;
        edwards_multiply_base(&product, group_at(shape, g), scalars);
        montgomery_u_of(&top[g], &bottom[g], &product);
    }
    fe_store_quotients(products, shape, top, bottom);
}

/* The group's scalars over 2^halvings, modulo the order. */
INLINE void halve_scalars(scalar *halved, group jobs, const scalar *scalars, int halvings) {
    for (size_t job = 0; job < jobs.jobs; job++) {
        halved[job] = scalars[jobs.first + job];
        for (int i = 0; i < halvings; i++) {
            scalar_halve(&EDWARDS_ORDER, &halved[job], &halved[job]);
        }
    }
}

NOINLINE void load_halved_scalars(vec k[ORDER_WORDS], group jobs, const scalar *scalars,
                                  int halvings) {
    scalar halved[VEC_LANES];
    halve_scalars(halved, jobs, scalars, halvings);
    group_load_scalars(k, group_alone(jobs), halved, ORDER_WORDS);
}

/* Multiplies a point at the group's spread by such scalars. The product is at spread 1. */
NOINLINE void edwards_multiply_halved(edwards_point *p, group jobs, const scalar *scalars,
                                      int halvings) {
    vec k[ORDER_WORDS];
    load_halved_scalars(k, jobs, scalars, halvings);
    edwards_multiply(spread_of(jobs), p, k);
    edwards_respread(p, spread_of(jobs), 1);
}

/* Multiples of the point at which the standard base point arrives on the inner curve. */
INLINE void edwards_multiply_generator(edwards_point *r, group jobs, const scalar *scalars) {
    edwards_multiply_base(r, jobs, scalars);
    if (ROUND_TRIP_DOUBLINGS > 0) {
        edwards_double(1, r, ROUND_TRIP_DOUBLINGS);
    }
}

/* Whether the point (x, y) / z of the standard curve has an order that divides 8. The orders 1 and
 * 2 have x = 0, the order 4 has y = 0, and a point doubles to y = 0 where y^2 = a x^2. */
NOINLINE vmask has_small_order(const fe *x, const fe *y) {
    fe product;
    fe yy;
    fe_sqr(&product, x);
    fe_mul_constant(&product, &product, &STANDARD_A);
    fe_sqr(&yy, y);
    fe_sub(&product, &yy, &product);
    fe_mul(&product, &product, x);
    fe_mul(&product, &product, y);
    return fe_is_zero(&product);
}

/* Under a key of small order one signature holds for many messages, and no signer has one. */
INLINE void store_verdicts(const verify_chunk *chunk, group jobs, vmask key_on_curve,
                           vmask key_is_small, vmask matches) {
    for (size_t job = 0; job < jobs.jobs; job++) {
        ecc_status *verdict = &chunk->verdicts[jobs.first + job];
        if (!group_job_mask(jobs, key_on_curve, job)) {
            *verdict = ECC_INVALID_POINT;
        } else if (group_job_mask(jobs, key_is_small, job)) {
            *verdict = ECC_LOW_ORDER_POINT;
        } else {
            *verdict = group_job_mask(jobs, matches, job) ? ECC_OK : ECC_INVALID_SIGNATURE;
        }
    }
}

#endif
