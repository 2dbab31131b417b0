/* BIP-340. */
#ifndef ECC_TESTS_WORKLOADS_SCHNORR_H
#define ECC_TESTS_WORKLOADS_SCHNORR_H

#include "workloads/dh.h"

static void prepare_schnorr_keygen(trial *t, ecc_schnorr_id scheme, ecc_schnorr_keygen_job *job) {
    (void)scheme;
    job->private_key = own_key_pair(t, ECC_ECDH_SECP256K1).private_key;
    job->key = (ecc_schnorr_key *)new_region(t, PUBLIC_INPUT, sizeof *job->key);
    mark_region(t, SECRET_OUTPUT, job->key->scalar, ECC_SCHNORR_KEY_BYTES);
    mark_region(t, PUBLIC_OUTPUT, job->key->public_key, ECC_SCHNORR_KEY_BYTES);
}
WORKLOAD(schnorr_keygen, ecc_schnorr_keygen_job);

static ecc_schnorr_key *new_schnorr_key(trial *t, ecc_schnorr_id scheme) {
    ecc_schnorr_keygen_job job = {
        .private_key = public_bytes(t, ECC_SCHNORR_KEY_BYTES),
        .key = (ecc_schnorr_key *)new_region(t, PUBLIC_INPUT, sizeof(ecc_schnorr_key))};
    ecc_schnorr_keygen(&t->setup, scheme, &job, 1);
    return job.key;
}

static void prepare_schnorr_sign(trial *t, ecc_schnorr_id scheme, ecc_schnorr_sign_job *job) {
    ecc_schnorr_key *key = new_schnorr_key(t, scheme);
    mark_region(t, SECRET_INPUT, key->scalar, ECC_SCHNORR_KEY_BYTES);
    job->key = key;
    job->message = public_bytes(t, message_length(t));
    job->aux = secret_bytes(t, ECC_SCHNORR_KEY_BYTES - spoil_early(t));
    job->signature = new_region(t, PUBLIC_OUTPUT, ECC_SCHNORR_SIGNATURE_BYTES);
}
WORKLOAD(schnorr_sign, ecc_schnorr_sign_job);

static void prepare_schnorr_verify(trial *t, ecc_schnorr_id scheme, ecc_schnorr_verify_job *job) {
    ecc_schnorr_sign_job signing = {.key = new_schnorr_key(t, scheme)};
    signing.message = public_bytes(t, message_length(t));
    signing.aux = public_bytes(t, ECC_SCHNORR_KEY_BYTES);
    signing.signature = new_region(t, PUBLIC_INPUT, ECC_SCHNORR_SIGNATURE_BYTES);
    ecc_schnorr_sign(&t->setup, scheme, &signing, 1);
    signing.signature[ECC_SCHNORR_SIGNATURE_BYTES - 1] ^= spoil_late(t);
    job->public_key = (ecc_bytes){signing.key->public_key, ECC_SCHNORR_KEY_BYTES - spoil_early(t)};
    job->message = signing.message;
    job->signature = (ecc_bytes){signing.signature, ECC_SCHNORR_SIGNATURE_BYTES};
}
WORKLOAD(schnorr_verify, ecc_schnorr_verify_job);

#define SCHNORR_ROWS                                                                               \
    ROW(schnorr_keygen, ECC_BIP340), ROW(schnorr_sign, ECC_BIP340), ROW(schnorr_verify, ECC_BIP340)

#endif
