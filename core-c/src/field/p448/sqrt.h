/* Square roots modulo 2^448 - 2^224 - 1. */
#ifndef ECC_FIELD_P448_SQRT_H
#define ECC_FIELD_P448_SQRT_H

#include "field/p448/p448.h"

#include "field/fe_power.h"

/* a^((p - 3) / 4) = a^(2^446 - 2^222 - 1). `ones_n` is a^(2^n - 1). */
NOINLINE void fe_power_p34(fe *r, const fe *a, int count) {
    fe ones_3[TANDEM];
    fe ones_18[TANDEM];
    fe ones_37[TANDEM];
    fe ones_222[TANDEM];
    fe_power_step(r, a, 1, a, count);
    fe_power_step(ones_3, r, 1, a, count);
    fe_power_step(r, ones_3, 3, ones_3, count);
    fe_power_step(r, r, 3, ones_3, count);
    fe_power_step(ones_18, r, 9, r, count);
    fe_power_step(r, ones_18, 1, a, count);
    fe_power_step(ones_37, r, 18, ones_18, count);
    fe_power_step(r, ones_37, 37, ones_37, count);
    fe_power_step(r, r, 37, ones_37, count);
    fe_power_step(ones_222, r, 111, r, count);
    fe_power_step(r, ones_222, 1, a, count);
    fe_power_step(r, r, 223, ones_222, count);
}

/* SQRT_RATIO_M1 of RFC 9496 but for the sign, on 1 or TANDEM values: a root of u / v where there is
 * one, and otherwise of -u / v. Zero where v is. `root` may not alias u or v. */
NOINLINE void fe_sqrt_ratio(fe *root, vmask *is_square, const fe *u, const fe *v, int count) {
    fe product[TANDEM];
    for (int k = 0; k < count; k++) {
        fe_mul(&product[k], &u[k], &v[k]);
    }
    fe_power_p34(root, product, count);
    for (int k = 0; k < count; k++) {
        fe check;
        fe_mul(&root[k], &root[k], &u[k]);
        fe_sqr(&check, &root[k]);
        fe_mul(&check, &check, &v[k]);
        is_square[k] = fe_equal(&check, &u[k]);
    }
}

#endif
