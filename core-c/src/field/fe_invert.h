/* One inversion for a whole chunk: Montgomery's trick across its groups, then across the lanes. */
#ifndef ECC_FIELD_FE_INVERT_H
#define ECC_FIELD_FE_INVERT_H

#ifndef ECC_FIELD_FE_H
#error "include a field first"
#endif

/* Inverts a value that is the same in every lane. */
NOINLINE void fe_invert_uniform(fe *a) {
    const group everyone = {0, 1, __builtin_ctz(VEC_LANES)};
    scalar value = {{0}};
    uint8_t *const row = (uint8_t *)value.word;
    fe_store(&row, 0, everyone, a);
    ecc_scalar_invert(&FE_MODULUS, &value, &value);
    fe_load(a, everyone, (const uint8_t *const[]){row});
}

/* No lane may be zero. The 2^slot_bits slots of a job hold the same value. */
NOINLINE void fe_invert_lanes(fe *a, int slot_bits) {
    fe partners[3];
    int levels = 0;
    for (int distance = 1 << slot_bits; distance < VEC_LANES; distance *= 2) {
        loose_exchange(&partners[levels].ready, &a->ready, distance);
        fe_mul(a, a, &partners[levels++]);
    }
    fe_invert_uniform(a);
    while (levels > 0) {
        fe_mul(a, a, &partners[--levels]);
    }
}

/* Replaces each of 1 to CHUNK_GROUPS values by its inverse, and zero by zero. A zero is swapped for
 * one on the way, or it would spoil every other lane. */
NOINLINE void fe_invert_all(fe *values, size_t count, int slot_bits) {
    fe before[CHUNK_GROUPS];
    vmask was_zero[CHUNK_GROUPS];
    fe zero;
    fe one;
    fe running;
    fe_small(&zero, 0);
    fe_small(&one, 1);
    for (size_t i = 0; i < count; i++) {
        was_zero[i] = fe_is_zero(&values[i]);
        fe_select(&values[i], was_zero[i], &one, &values[i]);
        if (i == 0) {
            running = values[0];
        } else {
            before[i] = running;
            fe_mul(&running, &running, &values[i]);
        }
    }
    fe_invert_lanes(&running, slot_bits);
    for (size_t i = count; i-- > 0;) {
        fe inverse = running;
        if (i > 0) {
            fe_mul(&inverse, &running, &before[i]);
            fe_mul(&running, &running, &values[i]);
        }
        fe_select(&values[i], was_zero[i], &zero, &inverse);
    }
}

/* Writes numerators[g] / denominators[g] for every group of a chunk; 0 where that divides by 0. */
NOINLINE void fe_store_quotients(uint8_t *const *rows, chunk_shape shape, fe *numerators,
                                 fe *denominators) {
    fe_invert_all(denominators, group_count(shape), slot_bits_of(shape));
    for (size_t g = 0; g < group_count(shape); g++) {
        fe_mul(&numerators[g], &numerators[g], &denominators[g]);
        fe_store(rows, 0, group_at(shape, g), &numerators[g]);
    }
}

#endif
