/* ML-KEM (FIPS 203) on a chunk of jobs whose lengths have been checked. Nothing here reports lanes
 * or wipes: the calling kernel does. */
#ifndef ECC_LATTICE_MLKEM_MLKEM_H
#define ECC_LATTICE_MLKEM_MLKEM_H

#include "base/kernel.h"

#define MLKEM_Q 3329
#define MLKEM_N 256
#define MLKEM_MAX_K 4

/* Of d, z, rho, a message, a key's hash and a shared secret. */
#define MLKEM_SHORT_BYTES ((size_t)32)
#define MLKEM_SEED_BYTES (2 * MLKEM_SHORT_BYTES)
#define MLKEM_MAX_CIPHERTEXT_BYTES 1568

/* A polynomial with `bits` bits a coefficient. */
#define MLKEM_POLY_BYTES(bits) ((size_t)(MLKEM_N / 8) * (bits))

/* Table 2. eta2 is 2 in all three sets. */
typedef struct {
    unsigned k;
    unsigned eta1;
    unsigned du;
    unsigned dv;
} mlkem_params;

static inline size_t mlkem_vector_bytes(const mlkem_params *params) {
    return params->k * MLKEM_POLY_BYTES(12);
}

static inline size_t mlkem_public_key_bytes(const mlkem_params *params) {
    return mlkem_vector_bytes(params) + MLKEM_SHORT_BYTES;
}

static inline size_t mlkem_ciphertext_bytes(const mlkem_params *params) {
    return MLKEM_POLY_BYTES((params->k * params->du) + params->dv);
}

/* Where the parts of an expanded key start. It is FIPS 203's decapsulation key, whose secret vector
 * comes first, and then the transposed matrix by rows, in 16-bit coefficients. */
typedef struct {
    size_t public_key;
    size_t key_hash;
    size_t z;
    size_t matrix;
    size_t end;
} mlkem_layout;

static inline mlkem_layout mlkem_layout_of(const mlkem_params *params) {
    mlkem_layout at = {.public_key = mlkem_vector_bytes(params)};
    at.key_hash = at.public_key + mlkem_public_key_bytes(params);
    at.z = at.key_hash + MLKEM_SHORT_BYTES;
    at.matrix = at.z + MLKEM_SHORT_BYTES;
    at.end = at.matrix + (params->k * params->k * MLKEM_POLY_BYTES(16));
    return at;
}

/* One entry a job. Each operation says which columns it reads and which it writes. */
typedef struct {
    const uint8_t *keys[CHUNK_JOBS];
    const uint8_t *inputs[CHUNK_JOBS];
    uint8_t *outputs[CHUNK_JOBS];
    uint8_t *secrets[CHUNK_JOBS];
    ecc_status statuses[CHUNK_JOBS];
} mlkem_chunk;

typedef enum {
    /* Seeds in `keys` give public keys in `outputs`, and expanded keys in `secrets` unless null. */
    MLKEM_KEYGEN,
    /* Decapsulation keys in `keys` give expanded keys in `secrets`, and `statuses`. */
    MLKEM_IMPORT,
    /* Public keys in `keys` and messages in `inputs` give ciphertexts in `outputs`, shared secrets
     * in `secrets`, and `statuses`. */
    MLKEM_ENCAP,
    /* Expanded keys in `keys` and ciphertexts in `inputs` give shared secrets in `secrets`. */
    MLKEM_DECAP,
    /* The same with seeds in `keys`. */
    MLKEM_DECAP_FROM_SEED,
} mlkem_operation;

/* A status is written only if the job fails; it is public. */
void ecc_mlkem_run(const mlkem_params *params, mlkem_operation operation, chunk_shape shape,
                   mlkem_chunk *chunk);

/* The deepest that it goes in groups of `lanes`. */
size_t ecc_mlkem_stack_bytes(const mlkem_params *params, mlkem_operation operation, unsigned lanes);

#endif
