/* Signatures never bring the limbs to the bounds that prime_field.h states, so this does. */
#ifndef ECC_LAB_SQISIGN_EXTREMES_H
#define ECC_LAB_SQISIGN_EXTREMES_H

#include "sqisign/theta.h"

/* A product, a square, a sum and a difference, and then the Hadamard transform of the operands. */
NOINLINE void operate(theta results[2], const theta *operands) {
    fe_mul(&results[0].c[0], &operands->c[0], &operands->c[1]);
    fe_sqr(&results[0].c[1], &operands->c[0]);
    fe_add(&results[0].c[2], &operands->c[0], &operands->c[1]);
    fe_sub(&results[0].c[3], &operands->c[0], &operands->c[1]);
    hadamard(&results[1], operands);
}

NOINLINE bool is_settled(const fp *a) {
    bool settled = true;
    for (int i = 0; i < LIMBS; i++) {
        uint64_t lanes[VEC_LANES];
        vec_store(lanes, a->limb[i]);
        settled &= lanes[0] <= (i < LIMBS - 1 ? LIMB_MASK : TOP + 64);
    }
    return settled;
}

/* Each part of each operand is zero or the largest settled value. The results must be settled, and
 * equal to those for the same values less p. */
static bool holds_at_the_bounds(void) {
    fp largest[2] = {0};
    bool holds = true;
    for (int i = 0; i < LIMBS; i++) {
        largest[0].limb[i] = vec_splat(i < LIMBS - 1 ? LIMB_MASK : TOP + 64);
    }
    largest[1].limb[LIMBS - 1] = vec_splat(65);
    for (int chosen = 0; chosen < 256; chosen++) {
        theta results[2][2];
        for (int form = 0; form < 2; form++) {
            theta operands = {0};
            for (int i = 0; i < 8; i++) {
                if ((chosen >> i) & 1) {
                    *PART(&operands.c[i / 2], i % 2) = largest[form];
                }
            }
            operate(results[form], &operands);
        }
        for (int i = 0; i < 8; i++) {
            fe *result = &results[0][i / 4].c[i % 4];
            holds &= is_settled(PART(result, REAL)) && is_settled(PART(result, IMAGINARY));
            fe_sub(result, result, &results[1][i / 4].c[i % 4]);
            holds &= vmask_bits(fe_is_zero(result)) & 1;
        }
    }
    return holds;
}

#endif
