/* ML-DSA. */
#ifndef ECC_TESTS_WORKLOADS_MLDSA_H
#define ECC_TESTS_WORKLOADS_MLDSA_H

#include "trial.h"

/* Marks the two parts of an expanded private key. */
static void mark_mldsa_key(trial *t, ecc_mldsa_id set, uint8_t *key, region_kind public_kind,
                           region_kind secret_kind) {
    const ecc_mldsa_sizes sizes = ecc_mldsa_sizes_of(set);
    const size_t split = sizes.expanded_public_key;
    mark_region(t, public_kind, key, split);
    mark_region(t, secret_kind, key + split, sizes.expanded_private_key - split);
}

static void prepare_mldsa_keygen(trial *t, ecc_mldsa_id set, ecc_mldsa_keygen_job *job) {
    const ecc_mldsa_sizes sizes = ecc_mldsa_sizes_of(set);
    job->seed = secret_bytes(t, ECC_MLDSA_SEED_BYTES - spoil_early(t));
    job->public_key = new_region(t, PUBLIC_OUTPUT, sizes.public_key);
    if (t->job % 3 != 1) {
        job->expanded_private_key = new_region(t, PUBLIC_INPUT, sizes.expanded_private_key);
        mark_mldsa_key(t, set, job->expanded_private_key, PUBLIC_OUTPUT, SECRET_OUTPUT);
    }
}
WORKLOAD(mldsa_keygen, ecc_mldsa_keygen_job);

static void prepare_mldsa_expand(trial *t, ecc_mldsa_id set, ecc_mldsa_expand_job *job) {
    const ecc_mldsa_sizes sizes = ecc_mldsa_sizes_of(set);
    job->public_key = public_bytes(t, sizes.public_key - spoil_early(t));
    job->expanded_public_key = new_region(t, PUBLIC_OUTPUT, sizes.expanded_public_key);
}
WORKLOAD(mldsa_expand, ecc_mldsa_expand_job);

static ecc_mldsa_keygen_job new_mldsa_key(trial *t, ecc_mldsa_id set) {
    const ecc_mldsa_sizes sizes = ecc_mldsa_sizes_of(set);
    ecc_mldsa_keygen_job job = {.seed = public_bytes(t, ECC_MLDSA_SEED_BYTES)};
    job.public_key = new_region(t, PUBLIC_INPUT, sizes.public_key);
    job.expanded_private_key = new_region(t, PUBLIC_INPUT, sizes.expanded_private_key);
    ecc_mldsa_keygen(&t->setup, set, &job, 1);
    return job;
}

static ecc_mldsa_input new_mldsa_input(trial *t) {
    ecc_mldsa_input input = {.is_mu = t->job % 4 == 1};
    input.message = public_bytes(t, input.is_mu ? ECC_MLDSA_MU_BYTES : message_length(t));
    input.context = public_bytes(t, spoil_early(t) ? 256 : 100 * (t->job % 3) * !input.is_mu);
    return input;
}

static void prepare_mldsa_sign(trial *t, ecc_mldsa_id set, ecc_mldsa_sign_job *job) {
    uint8_t *key = new_mldsa_key(t, set).expanded_private_key;
    mark_mldsa_key(t, set, key, PUBLIC_INPUT, FIXED_SECRET_INPUT);
    job->expanded_private_key = key;
    job->input = new_mldsa_input(t);
    job->random = secret_bytes(t, ECC_MLDSA_RANDOM_BYTES);
    job->signature = new_region(t, PUBLIC_OUTPUT, ecc_mldsa_sizes_of(set).signature);
}
WORKLOAD(mldsa_sign, ecc_mldsa_sign_job);

static void prepare_mldsa_verify(trial *t, ecc_mldsa_id set, ecc_mldsa_verify_job *job) {
    const ecc_mldsa_sizes sizes = ecc_mldsa_sizes_of(set);
    const ecc_mldsa_keygen_job key = new_mldsa_key(t, set);
    ecc_mldsa_sign_job signing = {.expanded_private_key = key.expanded_private_key};
    signing.input = new_mldsa_input(t);
    signing.random = public_bytes(t, ECC_MLDSA_RANDOM_BYTES);
    signing.signature = new_region(t, PUBLIC_INPUT, sizes.signature);
    ecc_mldsa_sign(&t->setup, set, &signing, 1);
    signing.signature[100] ^= spoil_late(t);
    if (t->job % 3 == 2) {
        job->expanded_public_key = key.expanded_private_key;
    } else {
        job->public_key = (ecc_bytes){key.public_key, sizes.public_key};
    }
    job->input = signing.input;
    job->signature = (ecc_bytes){signing.signature, sizes.signature};
}
WORKLOAD(mldsa_verify, ecc_mldsa_verify_job);

/* The sets share their code, so the slow checks give two of them one call. */
/* clang-format off */
#define MLDSA(row, id)                                                                             \
    row(mldsa_keygen, id), row(mldsa_expand, id), row(mldsa_sign, id), row(mldsa_verify, id)
#define MLDSA_ROWS                                                                                 \
    MLDSA(ROW, ECC_MLDSA_44), MLDSA(LAYERED_ROW, ECC_MLDSA_65), MLDSA(LAYERED_ROW, ECC_MLDSA_87)
/* clang-format on */

#endif
