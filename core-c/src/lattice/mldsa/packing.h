/* Polynomials as bytes (FIPS 204, 7.1 and 7.2). Unless a function says otherwise, packed bytes need
 * I32_FIELD_SLACK more after them. */
#ifndef ECC_LATTICE_MLDSA_PACKING_H
#define ECC_LATTICE_MLDSA_PACKING_H

#include "lattice/mldsa/ntt.h"

/* A byte for each coefficient. */
typedef struct {
    uint8_t at[MLDSA_N + I32_FIELD_SLACK];
} byte_poly;

/* What the challenge's seed is the hash of. */
typedef struct {
    _Alignas(64) uint8_t mu[MU_BYTES];
    uint8_t w1[MAX_W1_BYTES + I32_FIELD_SLACK];
} commitment;

INLINE i32v byte_vector(const byte_poly *p, size_t v) {
    return i32_load_fields(p->at + (v * I32_LANES), &FIELDS_8);
}

/* Copies, which no store can change: so they stay in registers. */
INLINE i32_fields w1_fields(const mldsa_set *set) {
    return *(set->w1_bits == 4 ? &FIELDS_4 : &FIELDS_6);
}

INLINE i32_fields z_fields(const mldsa_set *set) {
    return *(set->z_bits == 18 ? &FIELDS_18 : &FIELDS_20);
}

/* For z, and for a mask. In a signature the hints are slack enough: a vector of these fields is at
 * least 36 of the 64 bytes that are touched, and the hints are at least 61. */
NOINLINE void unpack_z(const mldsa_set *set, poly *z, const uint8_t *from) {
    const i32_fields fields = z_fields(set);
    const i32v gamma1 = i32_splat(gamma1_of(set));
    FOR_POLY(v) {
        z->at[v] = i32_sub(gamma1, i32_load_fields(from + (v * i32_field_bytes(&fields)), &fields));
    }
}

/* z is below gamma1 in size. */
NOINLINE void pack_z(const mldsa_set *set, uint8_t *to, const poly *z) {
    const i32_fields fields = z_fields(set);
    const i32v gamma1 = i32_splat(gamma1_of(set));
    FOR_POLY(v) {
        const i32v field = i32_and(i32_sub(gamma1, z->at[v]), i32_splat(fields.mask));
        i32_store_fields(to + (v * i32_field_bytes(&fields)), field, &fields);
    }
}

/* Needs no slack. */
NOINLINE void pack_t1(uint8_t *to, const poly *t1) {
    uint8_t padded[PACKED_BYTES(T1_BITS) + I32_FIELD_SLACK];
    FOR_POLY(v) {
        i32_store_fields(padded + (v * i32_field_bytes(&FIELDS_10)), t1->at[v], &FIELDS_10);
    }
    memcpy(to, padded, PACKED_BYTES(T1_BITS));
}

/* The last entry of a row: -2^d t1, transformed. Needs no slack. */
NOINLINE void expand_t1(key_poly *out, const uint8_t *from) {
    uint8_t padded[PACKED_BYTES(T1_BITS) + I32_FIELD_SLACK];
    memcpy(padded, from, PACKED_BYTES(T1_BITS));
    poly t;
    FOR_POLY(v) {
        const i32v t1 = i32_load_fields(padded + (v * i32_field_bytes(&FIELDS_10)), &FIELDS_10);
        t.at[v] = i32_sub(i32_splat(0), i32_scale(t1, 1 << DROPPED_BITS));
    }
    ntt_into_key(out, &t);
}

#endif
