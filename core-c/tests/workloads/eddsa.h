/* EdDSA, in all its variants. */
#ifndef ECC_TESTS_WORKLOADS_EDDSA_H
#define ECC_TESTS_WORKLOADS_EDDSA_H

#include "trial.h"

/* The kernel fills only a part of each field, so the rest must not count as output. */
static void prepare_eddsa_keygen(trial *t, ecc_eddsa_id curve, ecc_eddsa_keygen_job *job) {
    const size_t len = ecc_eddsa_key_bytes(curve);
    job->private_key = secret_bytes(t, len - spoil_early(t));
    job->key = (ecc_eddsa_key *)new_region(t, PUBLIC_INPUT, sizeof *job->key);
    mark_region(t, SECRET_OUTPUT, job->key->scalar, len);
    mark_region(t, SECRET_OUTPUT, job->key->prefix, len);
    mark_region(t, PUBLIC_OUTPUT, job->key->public_key, len);
}
WORKLOAD(eddsa_keygen, ecc_eddsa_keygen_job);

static ecc_eddsa_key *new_eddsa_key(trial *t, ecc_eddsa_id curve) {
    ecc_eddsa_keygen_job job = {
        .private_key = public_bytes(t, ecc_eddsa_key_bytes(curve)),
        .key = (ecc_eddsa_key *)new_region(t, PUBLIC_INPUT, sizeof(ecc_eddsa_key))};
    ecc_eddsa_keygen(&t->setup, curve, &job, 1);
    return job.key;
}

static ecc_eddsa_input new_eddsa_input(trial *t, ecc_eddsa_id curve) {
    static const ecc_eddsa_mode MODES[] = {ECC_EDDSA_PURE, ECC_EDDSA_PREHASH, ECC_EDDSA_PURE,
                                           ECC_EDDSA_PREHASHED};
    const size_t variant = curve == ECC_ED25519 || curve == ECC_ED448 ? t->job : 0;
    ecc_eddsa_input input = {.mode = MODES[variant % 4]};
    const bool prehashed = input.mode == ECC_EDDSA_PREHASHED;
    input.message = public_bytes(t, prehashed ? ECC_EDDSA_PREHASH_BYTES : message_length(t));
    input.context = public_bytes(t, spoil_early(t) ? 256 : 100 * (variant % 3));
    return input;
}

static void prepare_eddsa_sign(trial *t, ecc_eddsa_id curve, ecc_eddsa_sign_job *job) {
    const size_t len = ecc_eddsa_key_bytes(curve);
    ecc_eddsa_key *key = new_eddsa_key(t, curve);
    mark_region(t, SECRET_INPUT, key->scalar, len);
    mark_region(t, SECRET_INPUT, key->prefix, len);
    job->key = key;
    job->input = new_eddsa_input(t, curve);
    job->signature = new_region(t, PUBLIC_OUTPUT, 2 * len);
}
WORKLOAD(eddsa_sign, ecc_eddsa_sign_job);

static void prepare_eddsa_verify(trial *t, ecc_eddsa_id curve, ecc_eddsa_verify_job *job) {
    const size_t len = ecc_eddsa_key_bytes(curve);
    ecc_eddsa_sign_job signing = {.key = new_eddsa_key(t, curve)};
    signing.input = new_eddsa_input(t, curve);
    signing.signature = new_region(t, PUBLIC_INPUT, 2 * len);
    ecc_eddsa_sign(&t->setup, curve, &signing, 1);
    signing.signature[len] ^= spoil_late(t);
    job->public_key = (ecc_bytes){signing.key->public_key, len};
    job->input = signing.input;
    job->signature = (ecc_bytes){signing.signature, 2 * len};
}
WORKLOAD(eddsa_verify, ecc_eddsa_verify_job);

/* clang-format off */
#define EDDSA(id) ROW(eddsa_keygen, id), ROW(eddsa_sign, id), ROW(eddsa_verify, id)
#define EDDSA_ROWS                                                                                 \
    EDDSA(ECC_ED25519), EDDSA(ECC_QDSA25519), EDDSA(ECC_QDSA25519_STRICT), EDDSA(ECC_ED448)
/* clang-format on */

#endif
