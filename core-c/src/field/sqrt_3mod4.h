/* Square roots modulo a prime that is 3 modulo 4. */
#ifndef ECC_FIELD_SQRT_3MOD4_H
#define ECC_FIELD_SQRT_3MOD4_H

#include "field/fe_power.h"

#define RUN_LENGTHS 6
#define LONGEST_RUN (1 << (RUN_LENGTHS - 1))

INLINE bool prime_has_bit(int bit) {
    return (FE_MODULUS.value.word[bit >> 6] >> (bit & 63)) & 1;
}

/* a^((p - 3) / 4), on 1 or TANDEM values. The exponent is p without its two lowest bits: a few runs
 * of ones, of which the first is at least LONGEST_RUN long and the last ends it. */
NOINLINE void fe_power_p34(fe *r, const fe *a, int count) {
    fe ones[RUN_LENGTHS][TANDEM]; /* a^(2^(2^i) - 1) */
    memcpy(ones[0], a, count * sizeof *a);
    for (int i = 1; i < RUN_LENGTHS; i++) {
        fe_power_step(ones[i], ones[i - 1], 1 << (i - 1), ones[i - 1], count);
    }
    const fe *power = ones[RUN_LENGTHS - 1];
    for (int left = FE_BITS - LONGEST_RUN; left > 2;) {
        int zeros = 0;
        int run = 0;
        while (!prime_has_bit(left - zeros - 1)) {
            zeros++;
        }
        left -= zeros;
        while (run < LONGEST_RUN && left - run > 2 && prime_has_bit(left - run - 1)) {
            run++;
        }
        const int i = 31 - __builtin_clz((unsigned)run);
        fe_power_step(r, power, zeros + (1 << i), ones[i], count);
        power = r;
        left -= 1 << i;
    }
}

/* A root of u / v where there is one, and otherwise of -u / v (RFC 9380, F.2.1.2), on 1 or TANDEM
 * values. v is not zero, and `root` may not alias u or v. */
NOINLINE void fe_sqrt_ratio(fe *root, vmask *is_square, const fe *u, const fe *v, int count) {
    fe uv[TANDEM];
    fe t[TANDEM];
    for (int k = 0; k < count; k++) {
        fe_mul(&uv[k], &u[k], &v[k]);
        fe_sqr(&t[k], &v[k]);
        fe_mul(&t[k], &t[k], &uv[k]);
    }
    fe_power_p34(root, t, count);
    for (int k = 0; k < count; k++) {
        fe_mul(&root[k], &root[k], &uv[k]);
        fe_sqr(&t[k], &root[k]);
        fe_mul(&t[k], &t[k], &v[k]);
        is_square[k] = fe_equal(&t[k], &u[k]);
    }
}

#endif
