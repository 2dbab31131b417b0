/* Steps of an exponentiation, on one or two values at a time: a lone chain of squarings leaves the
 * multiplier idle while it carries. */
#ifndef ECC_FIELD_FE_POWER_H
#define ECC_FIELD_FE_POWER_H

#ifndef ECC_FIELD_FE_H
#error "include a field first"
#endif

#define TANDEM 2

/* How many of the values that are left go together. */
INLINE int tandem_count(size_t left) {
    return left < TANDEM ? 1 : TANDEM;
}

INLINE void square_repeatedly(fe *r, const fe *a, int squarings, int count) {
    fe_loose power[TANDEM];
    FOR_RANGE (k, count) {
        loose_copy(&power[k], &a[k].ready);
    }
    for (int i = 0; i < squarings; i++) {
        FOR_RANGE (k, count) {
            limbs_sqr(&power[k], &power[k]);
            loose_ready(&power[k], &power[k], 1);
        }
    }
    FOR_RANGE (k, count) {
        loose_copy(&r[k].ready, &power[k]);
    }
}

/* r[k] = a[k]^(2^squarings) * factor[k], for k below `count`, which is 1 or TANDEM. */
NOINLINE void fe_power_step(fe *r, const fe *a, int squarings, const fe *factor, int count) {
    fe power[TANDEM];
    if (count == 1) {
        square_repeatedly(power, a, squarings, 1);
    } else {
        square_repeatedly(power, a, squarings, TANDEM);
        fe_mul(&r[1], &power[1], &factor[1]);
    }
    fe_mul(&r[0], &power[0], &factor[0]);
}

#endif
