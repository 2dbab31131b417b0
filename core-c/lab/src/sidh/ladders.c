#include "sidh/ladders.h"

#include <pthread.h>

#include "generated/sidh751.h"

#define UNTABLED_BITS 2

static torsion_basis bases[2][2];
static fe multipliers[2][2][BOB_BITS];

static void build_basis(ecc_lab_sidh_start start, ecc_lab_sidh_party party) {
    torsion_basis *basis = &bases[start][party];
    fe *tops = multipliers[start][party];
    fe bottoms[BOB_BITS];
    fe scratch[BOB_BITS];
    xz_curve curve;
    for (int i = 0; i < 3; i++) {
        basis->u[i].ready = SIDH_BASES[start][party][i];
    }
    basis->bits = sidh_secret_bits(party);
    xz_curve_through(&curve, &basis->u[0], &basis->u[1], &basis->u[2]);
    xz_from_affine(&basis->power, &basis->u[1]);

    const int count = basis->bits - UNTABLED_BITS;
    three_point_multipliers(tops, bottoms, count, &basis->power, &curve);
    bottoms[count] = curve.bottom;
    ecc_lab_fp2_invert_all(bottoms, scratch, count + 1);
    for (int i = 0; i < count; i++) {
        fe_mul(&tops[i], &tops[i], &bottoms[i]);
    }
    fe_mul(&basis->a24, &curve.top, &bottoms[count]);
    basis->multipliers = tops;
}

static void build_bases(void) {
    for (int i = 0; i < 4; i++) {
        build_basis(i / 2, i % 2);
    }
}

const torsion_basis *ecc_lab_sidh_basis(ecc_lab_sidh_start start, ecc_lab_sidh_party party) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, build_bases);
    return &bases[start][party];
}

/* De Feo, Jao and Plût go from the top bit down with m Q, (m + 1) Q and P + m Q. The first two are
 * a Montgomery ladder, and the third takes whichever of them is doubled. */
static void old_ladder(xz_point *r, const torsion_basis *basis, const vec *k) {
    const fe *p = &basis->u[0];
    const fe *q = &basis->u[1];
    fe one;
    quad constants;
    fe_small(&one, 1);
    quad_pack(1, &constants, &basis->a24, &basis->a24, q, q);
    ladder_state state = {.x.vector = {[0] = one.ready, [2] = q->ready},
                          .z.vector = {[1] = one.ready}};
    quad_raise(1, &state.x);
    vmask previous = vmask_from_bits(0);
    xz_from_affine(r, p);
    for (int bit = basis->bits - 1; bit >= 0; bit--) {
        const vmask swap = swap_before(k, bit, &previous);
        xz_point doubled;
        fe difference;
        loose_select(&doubled.x.ready, swap, &state.x.vector[2], &state.x.vector[0]);
        loose_select(&doubled.z.ready, swap, &state.z.vector[1], &state.z.vector[0]);
        doubled = xz_mixed(&doubled);
        xz_sum_times_difference(r, r, &doubled);
        fe_select(&difference, previous, &basis->u[2], p);
        fe_mul(&r->z, &r->z, &difference);
        ladder_step(1, &state, &constants, swap);
    }
}

static void load_multiplier(fe *multiplier, const void *table, int bit) {
    *multiplier = ((const fe *)table)[bit];
}

void ecc_lab_sidh_kernel(xz_point *r, ecc_lab_sidh_ladder ladder, const torsion_basis *basis,
                         const uint8_t *secret) {
    vec k[SIDH_SECRET_WORDS];
    memcpy(k, secret, ECC_LAB_SIDH_SECRET_BYTES);
    if (ladder == ECC_LAB_SIDH_OLD_LADDER) {
        old_ladder(r, basis, k);
        return;
    }
    three_points points;
    int done = 0;
    xz_from_affine(&points.sum, &basis->u[0]);
    xz_from_affine(&points.power, &basis->u[1]);
    xz_from_affine(&points.rest, &basis->u[2]);
    if (ladder == ECC_LAB_SIDH_PRECOMPUTED_LADDER && basis->multipliers) {
        done = basis->bits - UNTABLED_BITS;
        three_point_fixed_ladder(1, &points, load_multiplier, basis->multipliers, k, 0, done);
        points.power = basis->power;
    }
    three_point_ladder(1, &points, &basis->a24, k, done, basis->bits);
    *r = points.sum;
}
