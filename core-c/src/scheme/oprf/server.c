/* The side of RFC 9497 that holds the key. */
#include "scheme/oprf/oprf.h"

static ecc_status derive_check(const void *scheme, const void *untyped) {
    (void)scheme;
    const ecc_oprf_derive_job *job = untyped;
    return job->seed.len < ECC_OPRF_MIN_SEED_BYTES ? ECC_SEED_LENGTH
                                                   : oprf_check_text(job->mode, job->info);
}

/* The RFC tries the next counter after a zero key. Nobody can find such a seed; it would fail. */
static void derive_run(const void *scheme, chunk_shape shape, void *const *jobs) {
    enum { PARTS = 4 };
    static const uint8_t COUNTER = 0;
    const group_call call = group_call_of(scheme, shape.engine);
    ecc_oprf_mode modes[CHUNK_JOBS];
    uint8_t lengths[CHUNK_JOBS][2];
    ecc_bytes parts[CHUNK_JOBS * PARTS];
    ecc_bytes *part = parts;
    for (size_t i = 0; i < shape.n; i++) {
        const ecc_oprf_derive_job *job = jobs[i];
        modes[i] = job->mode;
        *part++ = job->seed;
        *part++ = two_bytes(lengths[i], job->info.len);
        *part++ = job->info;
        *part++ = (ecc_bytes){&COUNTER, 1};
    }
    scalar keys[CHUNK_JOBS];
    ecc_oprf_hash_to_scalars(&call, LABEL("DeriveKeyPair"), shape.n, modes, parts, PARTS, keys);
    product_queue queue;
    product_queue_init(&queue, &call);
    for (size_t i = 0; i < shape.n; i++) {
        ecc_oprf_derive_job *job = jobs[i];
        ecc_group_write_scalar(call.group, job->private_key, &keys[i]);
        queue_product(&queue, the_generator(), &keys[i], job->public_key, &job->status);
    }
    ecc_products_flush(&queue);
}

static void derive_clear(const void *scheme, void *untyped) {
    const prime_group *group = scheme;
    const ecc_oprf_derive_job *job = untyped;
    memset(job->private_key, 0, group->sizes.scalar);
    memset(job->public_key, 0, group->sizes.element);
}

void ecc_oprf_derive(ecc_engine *engine, ecc_group_id id, ecc_oprf_derive_job *jobs, size_t n) {
    static const kernel DERIVE = {KERNEL_JOB(ecc_oprf_derive_job), derive_check, derive_run,
                                  derive_clear};
    ecc_group_kernel_run(engine, &DERIVE, id, OPRF_STACK_BYTES, jobs, n);
}

typedef struct {
    const ecc_oprf_context *contexts[CHUNK_JOBS];
    const uint8_t *private_keys[CHUNK_JOBS];
    scalar tweaked[CHUNK_JOBS]; /* the key, plus POPRF's m */
    scalar factors[CHUNK_JOBS]; /* the same, but in POPRF its inverse */
} server_keys;

/* Fills in the scalars, given the rest. */
NOINLINE void prepare_keys(const group_call *call, size_t n, server_keys *keys) {
    scalar *inverted[CHUNK_JOBS];
    size_t count = 0;
    ecc_oprf_tweaks(call, n, keys->contexts, keys->tweaked);
    for (size_t i = 0; i < n; i++) {
        scalar *factor = &keys->factors[i];
        ecc_group_read_scalar(call->group, factor, keys->private_keys[i]);
        if (keys->contexts[i]->mode == ECC_POPRF) {
            call->ops->mul_add(factor, factor, &SCALAR_ONE, &keys->tweaked[i]);
            inverted[count++] = factor;
        }
        keys->tweaked[i] = *factor;
    }
    ecc_group_invert_all(call, inverted, count);
}

static ecc_status evaluate_check(const void *scheme, const void *untyped) {
    const ecc_oprf_evaluate_job *job = untyped;
    ecc_status status = oprf_check_context(&job->context);
    status = status != ECC_OK ? status : oprf_check_text(job->context.mode, job->input);
    return status != ECC_OK ? status : ecc_group_check_key(scheme, job->private_key);
}

static void evaluate_run(const void *scheme, chunk_shape shape, void *const *jobs) {
    const group_call call = group_call_of(scheme, shape.engine);
    server_keys keys;
    for (size_t i = 0; i < shape.n; i++) {
        const ecc_oprf_evaluate_job *job = jobs[i];
        keys.contexts[i] = &job->context;
        keys.private_keys[i] = job->private_key.data;
    }
    prepare_keys(&call, shape.n, &keys);

    oprf_domain domain;
    oprf_result results[CHUNK_JOBS];
    product_queue queue;
    ecc_oprf_domain(&domain, call.group, HASH_TO_GROUP);
    product_queue_init(&queue, &call);
    for (size_t i = 0; i < shape.n; i++) {
        ecc_oprf_evaluate_job *job = jobs[i];
        results[i] =
            (oprf_result){.context = &job->context, .input = job->input, .output = job->output};
        queue_product(&queue, hashed_element(job->input, domain_in(&domain, job->context.mode)),
                      &keys.factors[i], results[i].element, &job->status);
    }
    ecc_products_flush(&queue);
    ecc_oprf_hash_results(&call, shape.n, results);
}

static void evaluate_clear(const void *scheme, void *untyped) {
    const prime_group *group = scheme;
    memset(((ecc_oprf_evaluate_job *)untyped)->output, 0, group->sizes.output);
}

void ecc_oprf_evaluate(ecc_engine *engine, ecc_group_id id, ecc_oprf_evaluate_job *jobs, size_t n) {
    static const kernel EVALUATE = {KERNEL_JOB(ecc_oprf_evaluate_job), evaluate_check, evaluate_run,
                                    evaluate_clear};
    ecc_group_kernel_run(engine, &EVALUATE, id, OPRF_STACK_BYTES, jobs, n);
}

static ecc_status blind_evaluate_check(const void *scheme, const void *untyped) {
    const ecc_oprf_blind_evaluate_job *job = untyped;
    const ecc_status status = oprf_check_list(&job->context, job->count);
    return status != ECC_OK ? status : ecc_group_check_key(scheme, job->private_key);
}

/* Proves the jobs that need it and have not failed. */
NOINLINE void prove_evaluations(product_queue *queue, size_t n, void *const *jobs,
                                const server_keys *keys) {
    const size_t len = queue->call.group->sizes.element;
    element_bytes public_keys[CHUNK_JOBS];
    dleq_claim claims[CHUNK_JOBS];
    size_t count = 0;
    for (size_t i = 0; i < n; i++) {
        ecc_oprf_blind_evaluate_job *job = jobs[i];
        if (job->context.mode == ECC_OPRF || job->status != ECC_OK) {
            continue;
        }
        /* Public: they are the answer. */
        declassify(job->evaluated_elements, job->count * len);
        queue_product(queue, the_generator(), &keys->tweaked[i], public_keys[count], &job->status);
        claims[count] = (dleq_claim){.mode = job->context.mode,
                                     .b = public_keys[count],
                                     .count = job->count,
                                     .blinded = job->blinded_elements,
                                     .evaluated = job->evaluated_elements,
                                     .status = &job->status,
                                     .key = &keys->tweaked[i],
                                     .random = job->random,
                                     .new_proof = job->proof};
        count++;
    }
    if (count > 0) {
        ecc_products_flush(queue);
        /* Public: the client works out the same keys. */
        declassify(public_keys, sizeof public_keys);
        ecc_dleq_prove(queue, count, claims);
    }
}

static void blind_evaluate_run(const void *scheme, chunk_shape shape, void *const *jobs) {
    const group_call call = group_call_of(scheme, shape.engine);
    const size_t len = call.group->sizes.element;
    server_keys keys;
    for (size_t i = 0; i < shape.n; i++) {
        const ecc_oprf_blind_evaluate_job *job = jobs[i];
        keys.contexts[i] = &job->context;
        keys.private_keys[i] = job->private_key.data;
    }
    prepare_keys(&call, shape.n, &keys);

    product_queue queue;
    product_queue_init(&queue, &call);
    for (size_t i = 0; i < shape.n; i++) {
        ecc_oprf_blind_evaluate_job *job = jobs[i];
        for (size_t at = 0; at < job->count * len; at += len) {
            const ecc_bytes blinded = {job->blinded_elements + at, len};
            queue_product(&queue, encoded_element(blinded, ECC_INVALID_BLINDED_ELEMENT),
                          &keys.factors[i], job->evaluated_elements + at, &job->status);
        }
    }
    ecc_products_flush(&queue);
    prove_evaluations(&queue, shape.n, jobs, &keys);
}

static void blind_evaluate_clear(const void *scheme, void *untyped) {
    const prime_group *group = scheme;
    const ecc_oprf_blind_evaluate_job *job = untyped;
    if (job->count > 0) {
        memset(job->evaluated_elements, 0, job->count * group->sizes.element);
    }
    if (job->context.mode == ECC_VOPRF || job->context.mode == ECC_POPRF) {
        memset(job->proof, 0, 2 * group->sizes.scalar);
    }
}

void ecc_oprf_blind_evaluate(ecc_engine *engine, ecc_group_id id, ecc_oprf_blind_evaluate_job *jobs,
                             size_t n) {
    static const kernel BLIND_EVALUATE = {KERNEL_JOB(ecc_oprf_blind_evaluate_job),
                                          blind_evaluate_check, blind_evaluate_run,
                                          blind_evaluate_clear};
    ecc_group_kernel_run(engine, &BLIND_EVALUATE, id, PROOF_STACK_BYTES, jobs, n);
}
