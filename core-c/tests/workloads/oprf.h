/* Multiplication in a prime-order group, and RFC 9497 in each of its modes. */
#ifndef ECC_TESTS_WORKLOADS_OPRF_H
#define ECC_TESTS_WORKLOADS_OPRF_H

#include <string.h>

#include "trial.h"

/* In range in either byte order, whatever becomes of the bytes between the first and the last. */
static void put_in_range(uint8_t *scalar, size_t len) {
    scalar[0] = 0;
    scalar[len - 1] = 1;
}

static ecc_bytes new_group_key(trial *t, ecc_group_id id, region_kind kind) {
    const size_t len = ecc_group_sizes_of(id).scalar;
    uint8_t *key = new_region(t, kind, len);
    put_in_range(key, len);
    return (ecc_bytes){key, len};
}

static ecc_bytes own_group_key(trial *t, ecc_group_id id) {
    ecc_bytes key = new_group_key(t, id, SECRET_INPUT);
    key.len -= spoil_early(t);
    return key;
}

/* The last is the identity, or no point, if the job is to fail in its lane. */
static uint8_t *new_elements(trial *t, ecc_group_id id, size_t count, bool spoiled) {
    const size_t len = ecc_group_sizes_of(id).element;
    uint8_t *elements = memset(new_region(t, PUBLIC_INPUT, count * len), 0, count * len);
    for (size_t i = 0; i + spoiled < count; i++) {
        ecc_group_keygen_job job = {.private_key = new_group_key(t, id, PUBLIC_INPUT),
                                    .public_key = elements + (i * len)};
        ecc_group_keygen(&t->setup, id, &job, 1);
    }
    return elements;
}

static ecc_oprf_context new_oprf_context(trial *t) {
    const ecc_oprf_mode mode = (t->job + 2) % 3;
    return (ecc_oprf_context){mode, public_bytes(t, mode == ECC_POPRF ? t->job : 0)};
}

static size_t list_length(const trial *t) {
    return t->job % 8 == 0 ? 2 : 1;
}

static void prepare_group_keygen(trial *t, ecc_group_id id, ecc_group_keygen_job *job) {
    job->private_key = own_group_key(t, id);
    job->public_key = new_region(t, PUBLIC_OUTPUT, ecc_group_sizes_of(id).element);
}
WORKLOAD(group_keygen, ecc_group_keygen_job);

static void prepare_group_multiply(trial *t, ecc_group_id id, ecc_group_multiply_job *job) {
    const size_t len = ecc_group_sizes_of(id).element;
    const bool spoiled = spoil_late(t);
    job->private_key = own_group_key(t, id);
    job->is_message = !spoiled && t->job % 2 == 0;
    job->input = job->is_message ? secret_bytes(t, message_length(t))
                                 : (ecc_bytes){new_elements(t, id, 1, spoiled), len};
    job->dst = public_bytes(t, 40);
    job->product = new_region(t, SECRET_OUTPUT, len);
}
WORKLOAD(group_multiply, ecc_group_multiply_job);

static void prepare_group_divide(trial *t, ecc_group_id id, ecc_group_divide_job *job) {
    job->dividend = new_group_key(t, id, SECRET_INPUT);
    job->divisor = own_group_key(t, id);
    job->quotient = new_region(t, SECRET_OUTPUT, ecc_group_sizes_of(id).scalar);
}
WORKLOAD(group_divide, ecc_group_divide_job);

static void prepare_oprf_derive(trial *t, ecc_group_id id, ecc_oprf_derive_job *job) {
    job->mode = t->job % 3;
    job->seed = secret_bytes(t, ECC_OPRF_MIN_SEED_BYTES - spoil_early(t));
    job->info = public_bytes(t, message_length(t));
    job->private_key = new_region(t, SECRET_OUTPUT, ecc_group_sizes_of(id).scalar);
    job->public_key = new_region(t, PUBLIC_OUTPUT, ecc_group_sizes_of(id).element);
}
WORKLOAD(oprf_derive, ecc_oprf_derive_job);

static void prepare_oprf_evaluate(trial *t, ecc_group_id id, ecc_oprf_evaluate_job *job) {
    job->context = new_oprf_context(t);
    job->private_key = own_group_key(t, id);
    job->input = secret_bytes(t, message_length(t));
    job->output = new_region(t, SECRET_OUTPUT, ecc_group_sizes_of(id).output);
}
WORKLOAD(oprf_evaluate, ecc_oprf_evaluate_job);

static void prepare_oprf_blind(trial *t, ecc_group_id id, ecc_oprf_blind_job *job) {
    const ecc_group_sizes sizes = ecc_group_sizes_of(id);
    job->mode = spoil_early(t) ? 3 : t->job % 3;
    job->input = secret_bytes(t, message_length(t));
    job->random = new_region(t, SECRET_INPUT, sizes.random);
    job->blind = new_region(t, SECRET_OUTPUT, sizes.scalar);
    job->blinded_element = new_region(t, PUBLIC_OUTPUT, sizes.element);
}
WORKLOAD(oprf_blind, ecc_oprf_blind_job);

static void prepare_oprf_blind_evaluate(trial *t, ecc_group_id id,
                                        ecc_oprf_blind_evaluate_job *job) {
    const ecc_group_sizes sizes = ecc_group_sizes_of(id);
    job->context = new_oprf_context(t);
    job->private_key = own_group_key(t, id);
    job->count = list_length(t);
    job->blinded_elements = new_elements(t, id, job->count, spoil_late(t));
    job->evaluated_elements = new_region(t, PUBLIC_OUTPUT, job->count * sizes.element);
    if (job->context.mode != ECC_OPRF) {
        job->random = new_region(t, SECRET_INPUT, sizes.random);
        job->proof = new_region(t, PUBLIC_OUTPUT, 2 * sizes.scalar);
    }
}
WORKLOAD(oprf_blind_evaluate, ecc_oprf_blind_evaluate_job);

/* A proof holds whatever the inputs and the blinds are. */
static void prepare_oprf_finalize(trial *t, ecc_group_id id, ecc_oprf_finalize_job *job) {
    const ecc_group_sizes sizes = ecc_group_sizes_of(id);
    const size_t count = list_length(t);
    ecc_oprf_blind_evaluate_job server = {.context = new_oprf_context(t), .count = count};
    server.private_key = new_group_key(t, id, PUBLIC_INPUT);
    server.blinded_elements = new_elements(t, id, count, false);
    server.evaluated_elements = new_region(t, PUBLIC_INPUT, count * sizes.element);
    server.random = new_region(t, PUBLIC_INPUT, sizes.random);
    server.proof = new_region(t, PUBLIC_INPUT, 2 * sizes.scalar);
    ecc_oprf_blind_evaluate(&t->setup, id, &server, 1);
    ecc_group_keygen_job pair = {.private_key = server.private_key,
                                 .public_key = new_region(t, PUBLIC_INPUT, sizes.element)};
    ecc_group_keygen(&t->setup, id, &pair, 1);
    if (spoil_late(t)) {
        memset(server.evaluated_elements, 0, sizes.element);
    }

    ecc_bytes *inputs = (ecc_bytes *)new_region(t, PUBLIC_INPUT, count * sizeof *inputs);
    uint8_t *blinds = new_region(t, PUBLIC_INPUT, count * sizes.scalar);
    for (size_t i = 0; i < count; i++) {
        inputs[i] = secret_bytes(t, message_length(t));
        put_in_range(blinds + (i * sizes.scalar), sizes.scalar);
        mark_region(t, SECRET_INPUT, blinds + (i * sizes.scalar), sizes.scalar);
    }
    *job = (ecc_oprf_finalize_job){.context = server.context,
                                   .count = count,
                                   .inputs = inputs,
                                   .blinds = blinds,
                                   .evaluated_elements = server.evaluated_elements,
                                   .blinded_elements = server.blinded_elements,
                                   .public_key = pair.public_key,
                                   .proof = server.proof,
                                   .outputs = new_region(t, SECRET_OUTPUT, count * sizes.output)};
}
WORKLOAD(oprf_finalize, ecc_oprf_finalize_job);

/* clang-format off */
#define GROUP(id)                                                                                  \
    ROW(group_keygen, id), ROW(group_multiply, id), ROW(group_divide, id),                         \
        LAYERED_ROW(oprf_derive, id), LAYERED_ROW(oprf_evaluate, id), LAYERED_ROW(oprf_blind, id), \
        LAYERED_ROW(oprf_blind_evaluate, id), LAYERED_ROW(oprf_finalize, id)
#define OPRF_ROWS                                                                                  \
    GROUP(ECC_GROUP_RISTRETTO255), GROUP(ECC_GROUP_DECAF448),                                      \
    GROUP(ECC_GROUP_P256), GROUP(ECC_GROUP_P384),                                                  \
    GROUP(ECC_GROUP_P521)
/* clang-format on */

#endif
