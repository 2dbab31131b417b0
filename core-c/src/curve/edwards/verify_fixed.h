/* EdDSA's equation R = S B - k A, with combs for B and for the key.
 *
 * A comb may replace k by k - l, so a key has a table only if l kills its image on the inner curve.
 * The verdict is then that of verify.h. */
#ifndef ECC_CURVE_EDWARDS_VERIFY_FIXED_H
#define ECC_CURVE_EDWARDS_VERIFY_FIXED_H

#include "curve/edwards/comb.h"
#include "curve/edwards/verify.h"

static _Alignas(64) public_comb base_combs[PUBLIC_COMBS];
static pthread_once_t base_combs_once = PTHREAD_ONCE_INIT;

/* Of the point at which the standard base point arrives on the inner curve. */
NOINLINE void build_base_combs(void) {
    edwards_point generator;
    edwards_base_point(&generator);
    if (ROUND_TRIP_DOUBLINGS > 0) {
        edwards_double(1, &generator, ROUND_TRIP_DOUBLINGS);
    }
    edwards_build_combs(base_combs, PUBLIC_TEETH, &generator);
}

static bool edwards_verifying_table_vartime(void *table, ecc_bytes public_key) {
    point_words given;
    fe x;
    fe y;
    vmask on_curve;
    edwards_load_words(given.word, ONE_JOB, &public_key.data);
    edwards_decode(&x, &y, &on_curve, &given, 1);
    if (!vmask_bits(vmask_and(on_curve, key_is_acceptable(&x, &y, given.word))) ||
        vmask_bits(has_small_order(&x, &y))) {
        return false;
    }
    edwards_point p;
    edwards_from_standard(1, &p, &x, &y);
    edwards_build_combs(table, PUBLIC_TEETH, &p);

    comb_plan times_order;
    comb_plan_start(&times_order, PUBLIC_TEETH);
    comb_plan_add(&times_order, ONE_JOB, (const void *const[]){table}, &EDWARDS_ORDER.value, false);
    edwards_sum_combs(&p, ONE_JOB, &times_order, comb_find_vartime);
    return vmask_bits(edwards_is_identity(&p)) != 0;
}

/* S B - k A */
NOINLINE void expected_commitment_vartime(edwards_point *sum, group jobs,
                                          const verify_chunk *chunk) {
    comb_plan plan;
    comb_plan_double(&plan, jobs, base_combs, chunk->s, chunk->tables, chunk->challenge, true);
    edwards_sum_combs(sum, jobs, &plan, comb_find_vartime);
}

INLINE void store_matches(const verify_chunk *chunk, group jobs, vmask matches) {
    const vmask none = vmask_from_bits(0);
    store_verdicts(chunk, jobs, vmask_not(none), none, matches);
}

/* Where the inner curve is the standard one, R must be the sum's encoding. That takes a share of an
 * inversion, where decoding R takes a square root. */
INLINE void compare_encodings_vartime(chunk_shape shape, const verify_chunk *chunk) {
    projective_chunk points;
    for (size_t g = 0; g < group_count(shape); g++) {
        edwards_point sum;
        expected_commitment_vartime(&sum, group_at(shape, g), chunk);
        edwards_to_standard(&points, g, &sum);
    }
    projective_to_affine(&points, shape);
    for (size_t g = 0; g < group_count(shape); g++) {
        const group jobs = group_at(shape, g);
        point_words given;
        edwards_load_words(given.word, jobs, chunk->commitments);
        store_matches(chunk, jobs, edwards_encodes_to(&points.x[g], &points.y[g], given.word));
    }
}

/* Elsewhere R may differ from the sum by a point of small order, which the isogeny removes. */
INLINE void compare_images_vartime(chunk_shape shape, const verify_chunk *chunk) {
    for (size_t g = 0; g < group_count(shape); g++) {
        const group jobs = group_at(shape, g);
        point_words given;
        fe x;
        fe y;
        vmask acceptable;
        edwards_load_words(given.word, jobs, chunk->commitments);
        edwards_decode(&x, &y, &acceptable, &given, 1);
        acceptable = vmask_and(acceptable, commitment_is_acceptable(&x, &y, given.word));

        edwards_point sum;
        edwards_point opposite;
        fe_neg(&x, &x);
        edwards_from_standard(1, &opposite, &x, &y);
        expected_commitment_vartime(&sum, jobs, chunk);
        edwards_add_point(1, &sum, &opposite);
        store_matches(chunk, jobs, vmask_and(acceptable, edwards_is_identity(&sum)));
    }
}

static void edwards_verify_fixed_vartime(chunk_shape shape, const verify_chunk *chunk) {
    pthread_once(&base_combs_once, build_base_combs);
    if (ROUND_TRIP_DOUBLINGS == 0) {
        compare_encodings_vartime(shape, chunk);
    } else {
        compare_images_vartime(shape, chunk);
    }
}

#endif
