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

static void load_multiplier(fe *multiplier, const void *table, int bit) {
    *multiplier = ((const fe *)table)[bit];
}

void ecc_lab_sidh_kernel(xz_point *r, ecc_lab_sidh_ladder ladder, const torsion_basis *basis,
                         const uint8_t *secret) {
    vec k[SIDH_SECRET_WORDS];
    memcpy(k, secret, ECC_LAB_SIDH_SECRET_BYTES);
    if (ladder == ECC_LAB_SIDH_OLD_LADDER) {
        old_ladder(r, basis->u, &basis->a24, k, basis->bits);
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
