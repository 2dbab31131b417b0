/* P + k Q for SIDH, which has been broken since 2022: by the ladder that it first had, and by the
 * core's. */
#ifndef ECC_LAB_SIDH_LADDERS_H
#define ECC_LAB_SIDH_LADDERS_H

#include "sidh/field.h"

#include "ecc_lab.h"
#include "isogeny/formulas.h"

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

#endif
