/* ECDSA, of messages and digests under each hash. */
#ifndef ECC_TESTS_WORKLOADS_ECDSA_H
#define ECC_TESTS_WORKLOADS_ECDSA_H

#include "workloads/dh.h"

static ecc_dh_id curve_of_keys(ecc_ecdsa_id curve) {
    return curve == ECC_ECDSA_SECP256K1 ? ECC_ECDH_SECP256K1
                                        : (ecc_dh_id)(ECC_ECDH_P256 + (int)curve);
}

static ecc_ecdsa_input new_ecdsa_input(trial *t, ecc_ecdsa_id curve) {
    ecc_ecdsa_input input = {.hash = (ecc_hash_id)(t->job % 3), .is_digest = t->job % 4 == 1};
    if (curve == ECC_ECDSA_SECP256K1 && t->job % 5 == 2) {
        input.hash = ECC_KECCAK_256;
    }
    input.message =
        public_bytes(t, input.is_digest ? ecc_digest_bytes(input.hash) : message_length(t));
    return input;
}

static void prepare_ecdsa_sign(trial *t, ecc_ecdsa_id curve, ecc_ecdsa_sign_job *job) {
    job->private_key = own_key_pair(t, curve_of_keys(curve)).private_key;
    job->input = new_ecdsa_input(t, curve);
    job->signature = new_region(t, PUBLIC_OUTPUT, ecc_ecdsa_signature_bytes(curve));
}
WORKLOAD(ecdsa_sign, ecc_ecdsa_sign_job);

static void prepare_ecdsa_verify(trial *t, ecc_ecdsa_id curve, ecc_ecdsa_verify_job *job) {
    const size_t len = ecc_ecdsa_signature_bytes(curve);
    const ecc_dhkem_key_pair pair = new_key_pair(t, curve_of_keys(curve), PUBLIC_INPUT);
    ecc_ecdsa_sign_job signing = {.private_key = pair.private_key};
    signing.input = new_ecdsa_input(t, curve);
    signing.signature = new_region(t, PUBLIC_INPUT, len);
    ecc_ecdsa_sign(&t->setup, curve, &signing, 1);
    signing.signature[len - 1] ^= spoil_late(t);
    job->public_key = in_either_form(t, pair.public_key);
    job->public_key.len -= spoil_early(t);
    job->input = signing.input;
    job->signature = (ecc_bytes){signing.signature, len};
}
WORKLOAD(ecdsa_verify, ecc_ecdsa_verify_job);

/* clang-format off */
#define ECDSA(id) ROW(ecdsa_sign, id), ROW(ecdsa_verify, id)
#define ECDSA_ROWS                                                                                 \
    ECDSA(ECC_ECDSA_P256), ECDSA(ECC_ECDSA_P384), ECDSA(ECC_ECDSA_P521), ECDSA(ECC_ECDSA_SECP256K1)
/* clang-format on */

#endif
