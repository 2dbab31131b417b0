/* EdDSA's equation S B - R - k A = 0, with half the doublings.
 *
 * With k = c / d modulo 8 l, it is multiplied by d: (d S) B - d R - c A = 0, where c and d have
 * half the length of l. Eight times l kills every point, and d is odd and below l, so the two
 * equations hold for the same inputs, whatever small-order parts A and R have.
 *
 * The includer defines the functions declared here. */
#ifndef ECC_CURVE_EDWARDS_VERIFY_H
#define ECC_CURVE_EDWARDS_VERIFY_H

#include "curve/edwards/kernels.h"
#include "field/short_ratio.h"

/* Whether the encoding `given`, which edwards_decode took for (x, y), is to be accepted. */
static vmask key_is_acceptable(const fe *x, const fe *y, const vec given[POINT_WORDS]);
static vmask commitment_is_acceptable(const fe *x, const fe *y, const vec given[POINT_WORDS]);

enum { KEY, COMMITMENT, SIGNED_POINTS };

typedef struct {
    fe x[SIGNED_POINTS];
    fe y[SIGNED_POINTS];
    vmask acceptable[SIGNED_POINTS];
} signed_points;

/* A job with several slots takes both square roots at once: R in its odd slots. */
NOINLINE void decode_side_by_side_vartime(signed_points *points,
                                          const point_words given[SIGNED_POINTS]) {
    const vmask odd = vmask_from_bits(0xaa);
    point_words both;
    fe own[2];
    vmask on_curve;
    FOR_RANGE (w, POINT_WORDS) {
        both.word[w] = vec_select(odd, given[COMMITMENT].word[w], given[KEY].word[w]);
    }
    edwards_decode(&own[0], &own[1], &on_curve, &both, 1);
    for (int c = 0; c < 2; c++) {
        fe *coordinates = c == 0 ? points->x : points->y;
        fe partner;
        loose_exchange(&partner.ready, &own[c].ready, 1);
        fe_select(&coordinates[KEY], odd, &partner, &own[c]);
        fe_select(&coordinates[COMMITMENT], odd, &own[c], &partner);
    }
    for (int p = 0; p < SIGNED_POINTS; p++) {
        points->acceptable[p] = vmask_from_bits(3 * ((vmask_bits(on_curve) >> p) & 0x55));
    }
}

NOINLINE void load_signed_points_vartime(signed_points *points, group jobs,
                                         const verify_chunk *chunk) {
    point_words given[SIGNED_POINTS];
    edwards_load_words(given[KEY].word, jobs, chunk->public_keys);
    edwards_load_words(given[COMMITMENT].word, jobs, chunk->commitments);
    if (group_slots(jobs) > 1) {
        decode_side_by_side_vartime(points, given);
    } else {
        edwards_decode(points->x, points->y, points->acceptable, given, SIGNED_POINTS);
    }
    for (int p = 0; p < SIGNED_POINTS; p++) {
        const vmask well_formed = (p == KEY ? key_is_acceptable : commitment_is_acceptable)(
            &points->x[p], &points->y[p], given[p].word);
        points->acceptable[p] = vmask_and(points->acceptable[p], well_formed);
    }
}

/* The multipliers of the three points. That of R is always negative. */
typedef struct {
    scalar of_base[VEC_LANES];
    scalar of_point[SIGNED_POINTS][VEC_LANES];
    unsigned key_is_subtracted; /* a bit for each lane */
    int bits;
} multipliers;

NOINLINE void shorten_vartime(multipliers *out, group jobs, const verify_chunk *chunk) {
    out->key_is_subtracted = 0;
    out->bits = 0;
    for (size_t job = 0; job < jobs.jobs; job++) {
        short_ratio ratio;
        ecc_short_ratio_vartime(&EDWARDS_ORDER, &ratio, &chunk->challenge[jobs.first + job]);
        scalar_mul_add(&EDWARDS_ORDER, &out->of_base[job], &chunk->s[jobs.first + job],
                       &ratio.bottom, &(const scalar){{0}});
        out->of_point[KEY][job] = ratio.top;
        out->of_point[COMMITMENT][job] = ratio.bottom;
        if (!ratio.negative) {
            out->key_is_subtracted |= ((1U << group_slots(jobs)) - 1) << (job << jobs.slot_bits);
        }
        out->bits = ratio.bits > out->bits ? ratio.bits : out->bits;
    }
}

NOINLINE vmask equation_holds_vartime(group jobs, const verify_chunk *chunk,
                                      const signed_points *points) {
    const int spread = spread_of(jobs);
    multipliers by;
    edwards_term terms[SIGNED_POINTS];
    edwards_point sum;
    shorten_vartime(&by, jobs, chunk);
    for (int p = 0; p < SIGNED_POINTS; p++) {
        fe x;
        fe_negate_if(&x, vmask_from_bits(p == KEY ? by.key_is_subtracted : 0xff), &points->x[p]);
        edwards_from_standard(spread, &sum, &x, &points->y[p]);
        edwards_tabulate(spread, &terms[p], &sum);
        group_load_scalars(terms[p].k, group_alone(jobs), by.of_point[p], ORDER_WORDS);
    }
    edwards_sum_terms(spread, &sum, terms, SIGNED_POINTS, by.bits, find_multiple_vartime);
    edwards_respread(&sum, spread, 1);

    edwards_point from_base;
    edwards_multiply_generator(&from_base, group_alone(jobs), by.of_base);
    edwards_add_point(1, &sum, &from_base);
    return edwards_is_identity(&sum);
}

NOINLINE void edwards_verify_vartime(chunk_shape shape, const verify_chunk *chunk) {
    for (size_t g = 0; g < group_count(shape); g++) {
        const group jobs = group_at(shape, g);
        signed_points points;
        load_signed_points_vartime(&points, jobs, chunk);
        const vmask holds = equation_holds_vartime(jobs, chunk, &points);
        store_verdicts(chunk, jobs, points.acceptable[KEY],
                       has_small_order(&points.x[KEY], &points.y[KEY]),
                       vmask_and(holds, points.acceptable[COMMITMENT]));
    }
}

#endif
