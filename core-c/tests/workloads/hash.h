/* Hashing, plain and to curves. The messages are secret. */
#ifndef ECC_TESTS_WORKLOADS_HASH_H
#define ECC_TESTS_WORKLOADS_HASH_H

#include "trial.h"

static void prepare_hash(trial *t, ecc_hash_id hash, ecc_hash_job *job) {
    job->message = secret_bytes(t, message_length(t));
    job->digest =
        new_region(t, job->message.len > 0 ? SECRET_OUTPUT : PUBLIC_OUTPUT, ecc_digest_bytes(hash));
}
WORKLOAD(hash, ecc_hash_job);

static void prepare_hash_to_curve(trial *t, ecc_suite_id suite, ecc_hash_to_curve_job *job) {
    job->message = secret_bytes(t, message_length(t));
    job->dst = public_bytes(t, t->job % 5 == 3 ? 256 : 40);
    if (spoil_early(t)) {
        job->dst.len = 0;
    }
    job->uncompressed = t->job % 3 == 1 && ecc_suite_point_bytes(suite, true) > 0;
    job->point = new_region(t, job->message.len > 0 ? SECRET_OUTPUT : PUBLIC_OUTPUT,
                            ecc_suite_point_bytes(suite, job->uncompressed));
}
WORKLOAD(hash_to_curve, ecc_hash_to_curve_job);

/* clang-format off */
#define SUITES(curve) ROW(hash_to_curve, curve##_RO), ROW(hash_to_curve, curve##_NU)
#define HASH_ROWS                                                                                  \
    ROW(hash, ECC_SHA256), ROW(hash, ECC_SHA384), ROW(hash, ECC_SHA512),                           \
    ROW(hash, ECC_SHA3_256), ROW(hash, ECC_SHA3_384), ROW(hash, ECC_SHA3_512),                     \
    ROW(hash, ECC_KECCAK_256),                           \
    SUITES(ECC_EDWARDS25519), SUITES(ECC_CURVE25519),                                              \
    SUITES(ECC_EDWARDS448), SUITES(ECC_CURVE448),                                                  \
    SUITES(ECC_P256), SUITES(ECC_P384),                                                            \
    SUITES(ECC_P521), SUITES(ECC_SECP256K1),                                                       \
    ROW(hash_to_curve, ECC_RISTRETTO255_RO), ROW(hash_to_curve, ECC_DECAF448_RO)
/* clang-format on */

#endif
