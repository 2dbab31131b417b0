#include "scheme/hpke/hybrid.h"

#include <string.h>

#include "hash/batch.h"

#define MAX_SCALAR_SEED_BYTES 128
#define MAX_POINT_BYTES 97
#define MAX_DH_SECRET_BYTES 48

/* The curve's half of a chunk, and what the combiner reads. */
typedef struct {
    const pq_kem *kem;
    const uint8_t *scalars[CHUNK_JOBS];
    const uint8_t *ephemeral_points[CHUNK_JOBS];
    const uint8_t *recipient_points[CHUNK_JOBS];
    uint8_t *shared_secrets[CHUNK_JOBS];
    uint8_t lattice_secrets[CHUNK_JOBS][MLKEM_SHORT_BYTES];
    uint8_t dh_secrets[CHUNK_JOBS][MAX_DH_SECRET_BYTES];
} halves;

/* What private keys are stretched to: ML-KEM's seed, then the scalar's. */
typedef struct {
    uint8_t stretched[CHUNK_JOBS * (MLKEM_SEED_BYTES + MAX_SCALAR_SEED_BYTES)];
    uint8_t points[CHUNK_JOBS][MAX_POINT_BYTES];
} derived_keys;

static bool has_private_keys(mlkem_operation operation) {
    return operation == MLKEM_KEYGEN || operation == MLKEM_DECAP_FROM_SEED;
}

size_t ecc_hybrid_stack_bytes(const pq_kem *kem, mlkem_operation operation, unsigned lanes) {
    const size_t lattice = ecc_mlkem_stack_bytes(&kem->lattice, operation, lanes);
    const size_t own = sizeof(halves) + (has_private_keys(operation) ? sizeof(derived_keys) : 0);
    return own + (3 * KIB) + (lattice > kem->dh->stack_bytes ? lattice : kem->dh->stack_bytes);
}

/* check_private makes public that a candidate is out of range, which says nothing of the next. */
const uint8_t *ecc_hybrid_scalar(const pq_kem *kem, const uint8_t *seed) {
    const size_t len = kem->dh->sizes.private_key;
    for (size_t at = 0; at < kem->scalar_seed_bytes; at += len) {
        if (kem->dh->check_private(kem->dh, (ecc_bytes){seed + at, len}) == ECC_OK) {
            return seed + at;
        }
    }
    return NULL;
}

/* Points the chunk's keys at ML-KEM's seeds, and finds the scalars. */
static void stretch_keys(halves *both, chunk_shape shape, mlkem_chunk *chunk, derived_keys *keys) {
    const pq_kem *kem = both->kem;
    const size_t each = MLKEM_SEED_BYTES + kem->scalar_seed_bytes;
    ecc_bytes private_keys[CHUNK_JOBS];
    for (size_t i = 0; i < shape.n; i++) {
        private_keys[i] = (ecc_bytes){chunk->keys[i], HYBRID_PRIVATE_KEY_BYTES};
    }
    ecc_hash_many(shape.engine, HASH_SHAKE256, shape.n, private_keys, 1, keys->stretched, each);
    for (size_t i = 0; i < shape.n; i++) {
        uint8_t *seed = keys->stretched + (i * each);
        chunk->keys[i] = seed;
        both->scalars[i] = ecc_hybrid_scalar(kem, seed + MLKEM_SEED_BYTES);
        if (!both->scalars[i]) {
            /* A chance of 2^-128. The lane still needs some scalar. */
            chunk->statuses[i] = ECC_INVALID_PRIVATE_KEY;
            both->scalars[i] = memset(seed + MLKEM_SEED_BYTES, 1, kem->scalar_seed_bytes);
        }
    }
}

static void exchange(halves *both, chunk_shape shape, mlkem_chunk *chunk,
                     const uint8_t *const *points) {
    const dh_function *dh = both->kem->dh;
    ecc_bytes peers[CHUNK_JOBS];
    uint8_t *results[CHUNK_JOBS];
    ecc_status statuses[CHUNK_JOBS];
    for (size_t i = 0; i < shape.n; i++) {
        peers[i] = (ecc_bytes){points[i], dh->sizes.public_key};
        results[i] = both->dh_secrets[i];
    }
    dh->shared(dh, shape, both->scalars, peers, results, statuses);
    for (size_t i = 0; i < shape.n; i++) {
        chunk->statuses[i] = statuses[i] != ECC_OK ? statuses[i] : chunk->statuses[i];
    }
}

static void describe_combined(const void *source, size_t i, hash_message *message) {
    const halves *both = source;
    const ecc_dh_sizes sizes = both->kem->dh->sizes;
    message_begin(message, both->shared_secrets[i], MLKEM_SHORT_BYTES);
    message_append(message, (ecc_bytes){both->lattice_secrets[i], MLKEM_SHORT_BYTES});
    message_append(message, (ecc_bytes){both->dh_secrets[i], sizes.shared_secret});
    message_append(message, (ecc_bytes){both->ephemeral_points[i], sizes.public_key});
    message_append(message, (ecc_bytes){both->recipient_points[i], sizes.public_key});
    message_append(message, both->kem->label);
}

/* Runs ML-KEM, then the exchange with `peers`, and hashes both secrets into each job's. */
static void run_both(halves *both, mlkem_operation operation, chunk_shape shape, mlkem_chunk *chunk,
                     const uint8_t *const *peers) {
    for (size_t i = 0; i < shape.n; i++) {
        both->shared_secrets[i] = chunk->secrets[i];
        chunk->secrets[i] = both->lattice_secrets[i];
    }
    ecc_mlkem_run(&both->kem->lattice, operation, shape, chunk);
    exchange(both, shape, chunk, peers);
    ecc_hash_batch(shape.engine, &(hash_batch){HASH_SHA3_256, HASH_PLAIN, shape.n,
                                               describe_combined, both, NULL});
}

NOINLINE void keygen(halves *both, chunk_shape shape, mlkem_chunk *chunk) {
    const pq_kem *kem = both->kem;
    const ecc_dh_sizes sizes = kem->dh->sizes;
    derived_keys keys;
    uint8_t *points[CHUNK_JOBS];
    stretch_keys(both, shape, chunk, &keys);
    ecc_mlkem_run(&kem->lattice, MLKEM_KEYGEN, shape, chunk);
    for (size_t i = 0; i < shape.n; i++) {
        points[i] = chunk->outputs[i] + mlkem_public_key_bytes(&kem->lattice);
    }
    kem->dh->keygen(kem->dh, shape, both->scalars, points);
    for (size_t i = 0; i < shape.n; i++) {
        if (chunk->secrets[i]) {
            uint8_t *pair = chunk->secrets[i] + mlkem_layout_of(&kem->lattice).end;
            memcpy(pair, both->scalars[i], sizes.private_key);
            memcpy(pair + sizes.private_key, points[i], sizes.public_key);
        }
    }
}

static void encap(halves *both, chunk_shape shape, mlkem_chunk *chunk) {
    const pq_kem *kem = both->kem;
    uint8_t *points[CHUNK_JOBS];
    for (size_t i = 0; i < shape.n; i++) {
        both->scalars[i] = ecc_hybrid_scalar(kem, chunk->inputs[i] + MLKEM_SHORT_BYTES);
        points[i] = chunk->outputs[i] + mlkem_ciphertext_bytes(&kem->lattice);
        both->ephemeral_points[i] = points[i];
        both->recipient_points[i] = chunk->keys[i] + mlkem_public_key_bytes(&kem->lattice);
    }
    kem->dh->keygen(kem->dh, shape, both->scalars, points);
    run_both(both, MLKEM_ENCAP, shape, chunk, both->recipient_points);
}

static void decap(halves *both, mlkem_operation operation, chunk_shape shape, mlkem_chunk *chunk) {
    for (size_t i = 0; i < shape.n; i++) {
        both->ephemeral_points[i] = chunk->inputs[i] + mlkem_ciphertext_bytes(&both->kem->lattice);
    }
    run_both(both, operation, shape, chunk, both->ephemeral_points);
}

NOINLINE void decap_from_seeds(halves *both, chunk_shape shape, mlkem_chunk *chunk) {
    const dh_function *dh = both->kem->dh;
    derived_keys keys;
    uint8_t *points[CHUNK_JOBS];
    stretch_keys(both, shape, chunk, &keys);
    for (size_t i = 0; i < shape.n; i++) {
        both->recipient_points[i] = points[i] = keys.points[i];
    }
    dh->keygen(dh, shape, both->scalars, points);
    decap(both, MLKEM_DECAP_FROM_SEED, shape, chunk);
}

void ecc_hybrid_run(const pq_kem *kem, mlkem_operation operation, chunk_shape shape,
                    mlkem_chunk *chunk) {
    halves both;
    both.kem = kem;
    switch (operation) {
    case MLKEM_KEYGEN:
        keygen(&both, shape, chunk);
        break;
    case MLKEM_ENCAP:
        encap(&both, shape, chunk);
        break;
    case MLKEM_DECAP_FROM_SEED:
        decap_from_seeds(&both, shape, chunk);
        break;
    default:
        for (size_t i = 0; i < shape.n; i++) {
            both.scalars[i] = chunk->keys[i] + mlkem_layout_of(&kem->lattice).end;
            both.recipient_points[i] = both.scalars[i] + kem->dh->sizes.private_key;
        }
        decap(&both, MLKEM_DECAP, shape, chunk);
    }
}
