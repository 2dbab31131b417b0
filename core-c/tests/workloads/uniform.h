/* Uniform encodings. */
#ifndef ECC_TESTS_WORKLOADS_UNIFORM_H
#define ECC_TESTS_WORKLOADS_UNIFORM_H

#include "workloads/dh.h"

static ecc_dh_id encoded_curve(ecc_encoding_id encoding) {
    static const ecc_dh_id CURVES[] = {
        [ECC_CURVE25519_ELLIGATOR2] = ECC_X25519, [ECC_CURVE25519_SQUARED] = ECC_X25519,
        [ECC_CURVE448_ELLIGATOR2] = ECC_X448,     [ECC_P256_SQUARED] = ECC_ECDH_P256,
        [ECC_GLS254_SQUARED] = ECC_ECDH_GLS254,
    };
    return CURVES[encoding];
}

/* Draws until the job succeeds, which half of those under Elligator 2 do not. */
static void prepare_point_encode(trial *t, ecc_encoding_id encoding, ecc_point_encode_job *job) {
    job->add_torsion = t->job % 2 == 0;
    job->representative = new_region(t, SECRET_OUTPUT, ecc_representative_bytes(encoding));
    do {
        job->point = new_key_pair(t, encoded_curve(encoding), PUBLIC_INPUT).public_key;
        job->seed = secret_bytes(t, ECC_ENCODING_SEED_BYTES).data;
        ecc_point_encode(&t->setup, encoding, job, 1);
    } while (job->status != ECC_OK);
    job->point.len -= spoil_early(t);
}
WORKLOAD(point_encode, ecc_point_encode_job);

static void prepare_point_decode(trial *t, ecc_encoding_id encoding, ecc_point_decode_job *job) {
    job->representative = secret_bytes(t, ecc_representative_bytes(encoding) - spoil_early(t));
    job->point = new_region(t, SECRET_OUTPUT, ecc_dh_sizes_of(encoded_curve(encoding)).public_key);
}
WORKLOAD(point_decode, ecc_point_decode_job);

/* clang-format off */
#define ENCODING(id) ROW(point_encode, id), ROW(point_decode, id)
#define UNIFORM_ROWS                                                                               \
    ENCODING(ECC_CURVE25519_ELLIGATOR2), ENCODING(ECC_CURVE25519_SQUARED),                         \
    ENCODING(ECC_CURVE448_ELLIGATOR2), ENCODING(ECC_P256_SQUARED),                                 \
    ENCODING(ECC_GLS254_SQUARED)
/* clang-format on */

#endif
