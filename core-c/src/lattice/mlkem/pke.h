/* K-PKE (FIPS 203, 5) for one job, which takes its turn at the streams of its group. */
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

INLINE void poly_add(poly *sum, const poly *other) {
    for (int v = 0; v < POLY_VECTORS; v++) {
        sum->at[v] = i16_add(sum->at[v], other->at[v]);
    }
}

/* Writes t to the public key; and s and the matrix to `expanded`, unless that is null. */
NOINLINE void pke_keygen(const mlkem_params *params, matrix_stream *matrix, noise_stream *noise,
                         uint8_t *public_key, uint8_t *expanded) {
    const unsigned k = params->k;
    multiplier s[MLKEM_MAX_K];
    poly p;
    poly e;
    for (unsigned i = 0; i < k; i++) {
        take_noise(noise, &p);
        ntt(&p);
        make_multiplier(&s[i], &p, MLKEM_RADIX);
        if (expanded) {
            encode_poly(expanded + (i * MLKEM_POLY_BYTES(12)), &p);
        }
    }
    for (unsigned i = 0; i < k; i++) {
        row a;
        matrix_next_row(matrix, &a, k);
        take_noise(noise, &e);
        ntt(&e);
        dot(&p, &a, s, k);
        poly_add(&p, &e);
        encode_poly(public_key + (i * MLKEM_POLY_BYTES(12)), &p);
        for (unsigned j = 0; expanded && j < k; j++) {
            memcpy(expanded + mlkem_layout_of(params).matrix + entry_offset(k, j, i), a.entries[j],
                   MLKEM_POLY_BYTES(16));
        }
    }
}

/* The transposed matrix is `stored`, or comes from the stream if that is null. Returns all ones if
 * the key passes the modulus check (7.2). */
NOINLINE uint64_t pke_encrypt(const mlkem_params *params, const uint8_t *public_key,
                              const uint8_t *stored, matrix_stream *matrix, noise_stream *noise,
                              const pke_message *message, uint8_t *ciphertext) {
    const unsigned k = params->k;
    multiplier y[MLKEM_MAX_K];
    decoded_vector t;
    poly p;
    poly mu;
    for (unsigned i = 0; i < k; i++) {
        take_noise(noise, &p);
        ntt(&p);
        make_multiplier(&y[i], &p, MLKEM_RADIX_OVER_128);
    }
    for (unsigned i = 0; i < k; i++) {
        row a;
        if (stored) {
            for (unsigned j = 0; j < k; j++) {
                a.entries[j] = stored + entry_offset(k, i, j);
            }
        } else {
            matrix_next_row(matrix, &a, k);
        }
        dot(&p, &a, y, k);
        inverse_ntt(&p);
        add_noise(noise, &p);
        compress_poly(ciphertext + (i * MLKEM_POLY_BYTES(params->du)), &p, params->du);
    }
    const uint64_t valid = decode_vector(&t, public_key, k);
    decompress_poly(&mu, message->bytes, 1);
    dot(&p, &t.as_row, y, k);
    inverse_ntt(&p);
    add_noise(noise, &p);
    poly_add(&p, &mu);
    compress_poly(ciphertext + (k * MLKEM_POLY_BYTES(params->du)), &p, params->dv);
    return valid;
}

NOINLINE void pke_decrypt(const mlkem_params *params, const uint8_t *secret_vector,
                          const uint8_t *ciphertext, pke_message *message) {
    const unsigned k = params->k;
    multiplier u[MLKEM_MAX_K];
    decoded_vector s;
    poly p;
    poly v;
    /* Nothing follows v in the ciphertext, so it is read from a copy. */
    uint8_t packed_v[MLKEM_POLY_BYTES(5) + I16_FIELD_SLACK];
    memcpy(packed_v, ciphertext + (k * MLKEM_POLY_BYTES(params->du)), MLKEM_POLY_BYTES(params->dv));
    decode_vector(&s, secret_vector, k);
    for (unsigned i = 0; i < k; i++) {
        decompress_poly(&p, ciphertext + (i * MLKEM_POLY_BYTES(params->du)), params->du);
        ntt(&p);
        make_multiplier(&u[i], &p, MLKEM_RADIX_OVER_128);
    }
    dot(&p, &s.as_row, u, k);
    inverse_ntt(&p);
    decompress_poly(&v, packed_v, params->dv);
    for (int i = 0; i < POLY_VECTORS; i++) {
        v.at[i] = i16_sub(v.at[i], p.at[i]);
    }
    compress_poly(message->bytes, &v, 1);
}

#endif
