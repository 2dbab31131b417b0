/* Square roots modulo 2^255 - 19. */
#ifndef ECC_FIELD_P25519_SQRT_H
#define ECC_FIELD_P25519_SQRT_H

#include "field/p25519/p25519.h"

#include "field/fe_power.h"

/* a^((p - 5) / 8) = a^(2^252 - 3). `ones_n` is a^(2^n - 1). */
NOINLINE void fe_power_p58(fe *r, const fe *a, int count) {
    fe ones_5[TANDEM];
    fe ones_25[TANDEM];
    fe ones_50[TANDEM];
    fe_power_step(r, a, 1, a, count);
    fe_power_step(r, r, 2, r, count);
    fe_power_step(ones_5, r, 1, a, count);
    fe_power_step(r, ones_5, 5, ones_5, count);
    fe_power_step(r, r, 10, r, count);
    fe_power_step(ones_25, r, 5, ones_5, count);
    fe_power_step(ones_50, ones_25, 25, ones_25, count);
    fe_power_step(r, ones_50, 50, ones_50, count);
    fe_power_step(r, r, 100, r, count);
    fe_power_step(r, r, 50, ones_50, count);
    fe_power_step(r, r, 2, a, count);
}

/* SQRT_RATIO_M1 of RFC 9496 but for the sign, on 1 or TANDEM values: a root of u / v where there is
 * one, and otherwise of sqrt(-1) u / v. Zero where v is. `root` may not alias u or v. */
NOINLINE void fe_sqrt_ratio(fe *root, vmask *is_square, const fe *u, const fe *v, int count) {
    fe product[TANDEM];
    for (int k = 0; k < count; k++) {
        fe_mul(&product[k], &u[k], &v[k]);
    }
    fe_power_p58(root, product, count);
    for (int k = 0; k < count; k++) {
        /* v root^2 is u times a fourth root of unity. */
        fe check;
        fe t;
        fe_mul(&root[k], &root[k], &u[k]);
        fe_sqr(&check, &root[k]);
        fe_mul(&check, &check, &v[k]);
        const vmask correct = fe_equal(&check, &u[k]);
        fe_add(&t, &check, &u[k]);
        const vmask flipped = fe_is_zero(&t);
        fe_mul_constant(&t, &u[k], &SQRT_MINUS_ONE);
        fe_add(&t, &check, &t);
        const vmask rotate = vmask_or(flipped, fe_is_zero(&t));
        fe_mul_constant(&t, &root[k], &SQRT_MINUS_ONE);
        fe_select(&root[k], rotate, &t, &root[k]);
        is_square[k] = vmask_or(correct, flipped);
    }
}

#endif
