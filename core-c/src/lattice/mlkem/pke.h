/* K-PKE (FIPS 203, 5) for one job, which takes its turn at the streams of its group. Each step
 * runs over all of a vector's polynomials, so that the CPU has independent work to overlap. */
#ifndef ECC_LATTICE_MLKEM_PKE_H
#define ECC_LATTICE_MLKEM_PKE_H

#include "lattice/mlkem/encoding.h"
#include "lattice/mlkem/ntt.h"
#include "lattice/mlkem/sampling.h"

typedef struct {
    uint8_t bytes[MLKEM_SHORT_BYTES + I16_FIELD_SLACK];
} pke_message;

/* Where entry (i, j) starts in an expanded key's matrix. */
INLINE size_t entry_offset(unsigned k, unsigned i, unsigned j) {
    return ((i * k) + j) * MLKEM_POLY_BYTES(16);
}

INLINE void copy_entry(uint8_t *to, const void *entry) {
    FOR_RANGE (v, POLY_VECTORS) {
        i16_store(to + (2 * v * I16_LANES), i16_load((const int16_t *)entry + (v * I16_LANES)));
    }
}

INLINE void poly_add(poly *sum, const poly *other) {
    for (int v = 0; v < POLY_VECTORS; v++) {
        sum->at[v] = i16_add(sum->at[v], other->at[v]);
    }
}

/* Writes t to the public key; and s and the matrix to `expanded`, unless that is null. */
NOINLINE void pke_keygen(const mlkem_params *params, matrix_stream *matrix, noise_stream *noise,
                         uint8_t *public_key, uint8_t *expanded) {
    const unsigned k = params->k;
    poly small[2 * MLKEM_MAX_K]; /* s, then e */
    multiplier s[MLKEM_MAX_K];
    for (unsigned i = 0; i < 2 * k; i++) {
        take_noise(noise, &small[i]);
    }
    ntt(small, 2 * k);
    make_multipliers(s, small, k, MLKEM_RADIX);
    if (expanded) {
        encode_polys(expanded, small, k);
    }
    poly *t = small + k;
    for (unsigned i = 0; i < k; i++) {
        row a;
        poly product;
        matrix_next_row(matrix, &a, k);
        dot(&product, &a, s, k);
        poly_add(&t[i], &product);
        for (unsigned j = 0; expanded && j < k; j++) {
            copy_entry(expanded + mlkem_layout_of(params).matrix + entry_offset(k, j, i),
                       a.entries[j]);
        }
    }
    encode_polys(public_key, t, k);
}

/* The transposed matrix is `stored`, or comes from the stream if that is null. Returns all ones if
 * the key passes the modulus check (7.2). */
NOINLINE uint64_t pke_encrypt(const mlkem_params *params, const uint8_t *public_key,
                              const uint8_t *stored, matrix_stream *matrix, noise_stream *noise,
                              const pke_message *message, uint8_t *ciphertext) {
    const unsigned k = params->k;
    poly p[MLKEM_MAX_K + 1]; /* y at first; then u, and v after it */
    multiplier y[MLKEM_MAX_K];
    decoded_vector t;
    poly mu;
    for (unsigned i = 0; i < k; i++) {
        take_noise(noise, &p[i]);
    }
    ntt(p, k);
    const uint64_t valid = decode_vector(&t, public_key, k);
    make_multipliers(y, p, k, MLKEM_RADIX_OVER_128);
    for (unsigned i = 0; i < k; i++) {
        row a;
        if (stored) {
            for (unsigned j = 0; j < k; j++) {
                a.entries[j] = stored + entry_offset(k, i, j);
            }
        } else {
            matrix_next_row(matrix, &a, k);
        }
        dot(&p[i], &a, y, k);
    }
    dot(&p[k], &t.as_row, y, k);
    inverse_ntt(p, k + 1);
    decompress_polys(&mu, message->bytes, 1, 1);
    for (unsigned i = 0; i <= k; i++) {
        add_noise(noise, &p[i]);
    }
    poly_add(&p[k], &mu);
    compress_polys(ciphertext, p, k, params->du);
    compress_polys(ciphertext + (k * MLKEM_POLY_BYTES(params->du)), &p[k], 1, params->dv);
    return valid;
}

NOINLINE void pke_decrypt(const mlkem_params *params, const uint8_t *secret_vector,
                          const uint8_t *ciphertext, pke_message *message) {
    const unsigned k = params->k;
    poly p[MLKEM_MAX_K];
    multiplier u[MLKEM_MAX_K];
    decoded_vector s;
    poly v;
    /* Nothing follows v in the ciphertext, so it is read from a copy. */
    uint8_t packed_v[MLKEM_POLY_BYTES(5) + I16_FIELD_SLACK];
    memcpy(packed_v, ciphertext + (k * MLKEM_POLY_BYTES(params->du)), MLKEM_POLY_BYTES(params->dv));
    decompress_polys(p, ciphertext, k, params->du);
    ntt(p, k);
    decode_vector(&s, secret_vector, k);
    make_multipliers(u, p, k, MLKEM_RADIX_OVER_128);
    dot(p, &s.as_row, u, k);
    inverse_ntt(p, 1);
    decompress_polys(&v, packed_v, 1, params->dv);
    for (int i = 0; i < POLY_VECTORS; i++) {
        v.at[i] = i16_sub(v.at[i], p->at[i]);
    }
    compress_polys(message->bytes, &v, 1, 1);
}

#endif
