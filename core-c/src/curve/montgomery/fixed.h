/* X25519 and X448 on a peer that has a table, by combs on the inner curve.
 *
 * A clamped scalar is h k, for the cofactor h. The way in and out by the maps of elligator.h
 * multiplies by h, so the combs multiply by k. That way out also removes any small-order part,
 * which is all that replacing k by k - l changes. */
#ifndef ECC_CURVE_MONTGOMERY_FIXED_H
#define ECC_CURVE_MONTGOMERY_FIXED_H

#include "curve/edwards/comb.h"
#include "curve/montgomery/elligator.h"

/* A point of the twist has no image on the inner curve. */
static bool montgomery_sealing_table_vartime(void *table, ecc_bytes public_key) {
    elligator_image peer;
    fe_load(&peer.u_top, ONE_JOB, &public_key.data);
    fe_small(&peer.u_bottom, 1);
    if (!vmask_bits(montgomery_v_of(&peer.v, &peer.u_top))) {
        return false;
    }
    edwards_point p;
    image_to_inner(&p, &peer);
    edwards_build_combs(table, SECRET_TEETH, &p);
    return true;
}

/* k, modulo l. As the top bit of a clamped scalar is set, l - k too has COMB_SECRET_BITS at most.
 */
INLINE void without_cofactor(scalar *k, const scalar *clamped) {
    enum { SHIFT = FE_BITS - COMB_SECRET_BITS };
    FOR_RANGE (w, FE_WORDS) {
        const uint64_t above = w + 1 < FE_WORDS ? clamped->word[w + 1] : 0;
        k->word[w] = (clamped->word[w] >> SHIFT) | (above << (64 - SHIFT));
    }
    scalar_reduce_once(&EDWARDS_ORDER, k, k, 0);
}

NOINLINE void multiply_peers(edwards_point *products, group jobs, const scalar *scalars,
                             const void *const *tables) {
    scalar k[VEC_LANES];
    comb_plan plan;
    for (size_t job = 0; job < jobs.jobs; job++) {
        without_cofactor(&k[job], &scalars[jobs.first + job]);
    }
    comb_plan_start(&plan, SECRET_TEETH);
    comb_plan_add(&plan, group_alone(jobs), tables + jobs.first, k, false);
    edwards_sum_combs(products, jobs, &plan, comb_find);
}

static void montgomery_multiply_fixed(chunk_shape shape, const scalar *scalars,
                                      const void *const *tables, uint8_t *const *products) {
    projective_chunk points;
    for (size_t g = 0; g < group_count(shape); g++) {
        edwards_point product;
        multiply_peers(&product, group_at(shape, g), scalars, tables);
        cleared_to_montgomery(&points, g, &product);
    }
    fe_store_quotients(products, shape, points.x, points.z);
}

#endif
