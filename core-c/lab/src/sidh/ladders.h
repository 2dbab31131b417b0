/* P + k Q for SIDH, which has been broken since 2022: by the ladder that it first had, and by the
 * core's. */
#ifndef ECC_LAB_SIDH_LADDERS_H
#define ECC_LAB_SIDH_LADDERS_H

#include "sidh/field.h"

#include "curve/montgomery/three_point.h"
#include "ecc_lab.h"

#define SIDH_SECRET_WORDS (ECC_LAB_SIDH_SECRET_BYTES / 8)
#define ALICE_BITS 372
#define BOB_BITS 378 /* the most that fit below 3^239 */

static inline int sidh_secret_bits(ecc_lab_sidh_party party) {
    return party == ECC_LAB_SIDH_ALICE ? ALICE_BITS : BOB_BITS;
}

/* Two generators of one party's torsion, on a curve with a24 = (A - 2) / 4. */
typedef struct {
    fe a24;
    fe u[3];  /* of P, Q and P - Q */
    int bits; /* of a secret */
    /* For the precomputed ladder: a multiplier for each bit but the last two, and the next power.
     * Alice's Q has a power with u = 1 there, which has no multiplier. */
    const fe *multipliers;
    xz_point power;
} torsion_basis;

/* The constant basis on a starting curve, with its table. */
const torsion_basis *ecc_lab_sidh_basis(ecc_lab_sidh_start start, ecc_lab_sidh_party party);

void ecc_lab_sidh_kernel(xz_point *r, ecc_lab_sidh_ladder ladder, const torsion_basis *basis,
                         const uint8_t *secret);

INLINE void xz_from_affine(xz_point *r, const fe *u) {
    r->x = *u;
    fe_small(&r->z, 1);
}

/* ((x_p x_q - z_p z_q)^2 : (x_p z_q - z_p x_q)^2), which is u(P + Q) u(P - Q). Q is given as
 * (x + z, x - z). */
NOINLINE void xz_sum_times_difference(xz_point *r, const xz_point *p, const xz_point *mixed_q) {
    fe crossed[2];
    fe_sub(&crossed[0], &p->x, &p->z);
    fe_add(&crossed[1], &p->x, &p->z);
    fe_mul(&crossed[0], &crossed[0], &mixed_q->x);
    fe_mul(&crossed[1], &crossed[1], &mixed_q->z);
    fe_add(&r->x, &crossed[0], &crossed[1]);
    fe_sub(&r->z, &crossed[0], &crossed[1]);
    fe_sqr(&r->x, &r->x);
    fe_sqr(&r->z, &r->z);
}

INLINE xz_point xz_mixed(const xz_point *p) {
    xz_point mixed;
    fe_add(&mixed.x, &p->x, &p->z);
    fe_sub(&mixed.z, &p->x, &p->z);
    return mixed;
}

#endif
