/* ML-KEM and its hybrids. */
#ifndef ECC_TESTS_WORKLOADS_MLKEM_H
#define ECC_TESTS_WORKLOADS_MLKEM_H

#include <string.h>

#include "trial.h"

/* The length of the point that ends a hybrid's public key, or 0. */
static size_t mlkem_point_bytes(ecc_mlkem_id kem) {
    return ecc_mlkem_sizes_of(kem).public_key % 384 - 32;
}

/* A key in all its forms, none of them marked secret yet. */
static ecc_mlkem_keygen_job new_mlkem_key(trial *t, ecc_mlkem_id kem) {
    const ecc_mlkem_sizes sizes = ecc_mlkem_sizes_of(kem);
    ecc_mlkem_keygen_job job = {.private_key = public_bytes(t, sizes.private_key)};
    job.public_key = new_region(t, PUBLIC_INPUT, sizes.public_key);
    job.expanded_key = new_region(t, PUBLIC_INPUT, sizes.expanded_key);
    ecc_mlkem_keygen(&t->setup, kem, &job, 1);
    if (job.status != ECC_OK) {
        trial_fail(t, "could not make a key pair");
    }
    return job;
}

/* Marks s, z and a hybrid's scalar. */
static void mark_mlkem_secrets(trial *t, ecc_mlkem_id kem, uint8_t *expanded) {
    const ecc_mlkem_sizes sizes = ecc_mlkem_sizes_of(kem);
    const size_t point = mlkem_point_bytes(kem);
    mark_region(t, SECRET_INPUT, expanded, sizes.public_key - point - 32);
    mark_region(t, SECRET_INPUT, expanded + sizes.decapsulation_key - 32, 32);
    if (point > 0) {
        const size_t scalar = point % 2 == 1 ? point / 2 : point;
        mark_region(t, SECRET_INPUT, expanded + sizes.expanded_key - point - scalar, scalar);
    }
}

static void prepare_mlkem_derive(trial *t, ecc_mlkem_id kem, ecc_mlkem_derive_job *job) {
    const size_t len = ecc_mlkem_sizes_of(kem).private_key;
    job->seed = secret_bytes(t, spoil_early(t) ? len - 1 : len + message_length(t));
    job->private_key = new_region(t, SECRET_OUTPUT, len);
}
WORKLOAD(mlkem_derive, ecc_mlkem_derive_job);

static void prepare_mlkem_keygen(trial *t, ecc_mlkem_id kem, ecc_mlkem_keygen_job *job) {
    const ecc_mlkem_sizes sizes = ecc_mlkem_sizes_of(kem);
    job->private_key = secret_bytes(t, sizes.private_key - spoil_early(t));
    job->public_key = new_region(t, PUBLIC_OUTPUT, sizes.public_key);
    if (t->job % 3 != 1) {
        job->expanded_key = new_region(t, SECRET_OUTPUT, sizes.expanded_key);
        mark_region(t, SECRET_OUTPUT, job->expanded_key, 32);
    }
}
WORKLOAD(mlkem_keygen, ecc_mlkem_keygen_job);

static void prepare_mlkem_import(trial *t, ecc_mlkem_id kem, ecc_mlkem_import_job *job) {
    const ecc_mlkem_sizes sizes = ecc_mlkem_sizes_of(kem);
    uint8_t *key = new_mlkem_key(t, kem).expanded_key;
    mark_mlkem_secrets(t, kem, key);
    key[sizes.decapsulation_key - 33] ^= spoil_late(t);
    job->decapsulation_key = (ecc_bytes){key, sizes.decapsulation_key - spoil_early(t)};
    job->expanded_key = new_region(t, SECRET_OUTPUT, sizes.expanded_key);
}
WORKLOAD(mlkem_import, ecc_mlkem_import_job);

static void prepare_mlkem_encap(trial *t, ecc_mlkem_id kem, ecc_mlkem_encap_job *job) {
    const ecc_mlkem_sizes sizes = ecc_mlkem_sizes_of(kem);
    uint8_t *key = new_mlkem_key(t, kem).public_key;
    if (spoil_late(t)) {
        memset(key, 0xff, 2);
    }
    job->public_key = (ecc_bytes){key, sizes.public_key - spoil_early(t)};
    job->randomness = secret_bytes(t, sizes.randomness);
    job->ciphertext = new_region(t, PUBLIC_OUTPUT, sizes.ciphertext);
    job->shared_secret = new_region(t, SECRET_OUTPUT, ECC_MLKEM_SECRET_BYTES);
}
WORKLOAD(mlkem_encap, ecc_mlkem_encap_job);

/* Every other ciphertext is rejected implicitly. Returns the key, which the job still lacks. */
static ecc_mlkem_keygen_job prepare_mlkem_ciphertext(trial *t, ecc_mlkem_id kem,
                                                     ecc_mlkem_decap_job *job) {
    const ecc_mlkem_sizes sizes = ecc_mlkem_sizes_of(kem);
    const size_t point = mlkem_point_bytes(kem);
    const ecc_mlkem_keygen_job key = new_mlkem_key(t, kem);
    uint8_t secret[ECC_MLKEM_SECRET_BYTES];
    ecc_mlkem_encap_job sent = {.public_key = {key.public_key, sizes.public_key},
                                .randomness = public_bytes(t, sizes.randomness),
                                .shared_secret = secret};
    sent.ciphertext = new_region(t, PUBLIC_INPUT, sizes.ciphertext);
    ecc_mlkem_encap(&t->setup, kem, &sent, 1);
    sent.ciphertext[t->job] ^= t->job % 2;
    if (point > 0 && spoil_late(t)) {
        /* Zero, after a SEC 1 point's tag. */
        memset(sent.ciphertext + sizes.ciphertext - (point & ~1U), 0, point & ~1U);
    }
    job->ciphertext = (ecc_bytes){sent.ciphertext, sizes.ciphertext - spoil_early(t)};
    job->shared_secret = new_region(t, SECRET_OUTPUT, ECC_MLKEM_SECRET_BYTES);
    return key;
}

static void prepare_mlkem_decap(trial *t, ecc_mlkem_id kem, ecc_mlkem_decap_job *job) {
    const ecc_bytes seed = prepare_mlkem_ciphertext(t, kem, job).private_key;
    job->key =
        (ecc_bytes){memcpy(new_region(t, SECRET_INPUT, seed.len), seed.data, seed.len), seed.len};
}
WORKLOAD(mlkem_decap, ecc_mlkem_decap_job);

static void prepare_mlkem_decap_expanded(trial *t, ecc_mlkem_id kem, ecc_mlkem_decap_job *job) {
    uint8_t *key = prepare_mlkem_ciphertext(t, kem, job).expanded_key;
    mark_mlkem_secrets(t, kem, key);
    job->key = (ecc_bytes){key, ecc_mlkem_sizes_of(kem).expanded_key};
}
WORKLOAD(mlkem_decap_expanded, ecc_mlkem_decap_job);

/* The sets differ only in the bounds of public loops and in the widths of fields. */
/* clang-format off */
#define MLKEM(KIND, id)                                                                            \
    LAYERED_ROW(mlkem_derive, id), KIND(mlkem_keygen, id), KIND(mlkem_encap, id),                    \
        LAYERED_ROW(mlkem_decap, id), KIND(mlkem_decap_expanded, id)
#define MLKEM_ROWS                                                                                 \
    MLKEM(LAYERED_ROW, ECC_MLKEM512), LAYERED_ROW(mlkem_import, ECC_MLKEM512),                     \
    MLKEM(ROW, ECC_MLKEM768), LAYERED_ROW(mlkem_import, ECC_MLKEM768),                             \
    MLKEM(LAYERED_ROW, ECC_MLKEM1024), LAYERED_ROW(mlkem_import, ECC_MLKEM1024),                   \
    MLKEM(LAYERED_ROW, ECC_MLKEM768_X25519), MLKEM(LAYERED_ROW, ECC_MLKEM768_P256),                \
    MLKEM(LAYERED_ROW, ECC_MLKEM1024_P384)
/* clang-format on */

#endif
