/* The side of RFC 9497 that holds the input. */
#include "scheme/oprf/oprf.h"

static ecc_status blind_check(const void *scheme, const void *untyped) {
    (void)scheme;
    const ecc_oprf_blind_job *job = untyped;
    return oprf_check_text(job->mode, job->input);
}

static void blind_run(const void *scheme, chunk_shape shape, void *const *jobs) {
    const group_call call = group_call_of(scheme, shape.engine);
    oprf_domain domain;
    product_queue queue;
    ecc_oprf_domain(&domain, call.group, HASH_TO_GROUP);
    product_queue_init(&queue, &call);
    for (size_t i = 0; i < shape.n; i++) {
        ecc_oprf_blind_job *job = jobs[i];
        scalar blind;
        ecc_group_reduce(&call, &blind, job->random);
        ecc_group_write_scalar(call.group, job->blind, &blind);
        queue_product(&queue, hashed_element(job->input, domain_in(&domain, job->mode)), &blind,
                      job->blinded_element, &job->status);
    }
    ecc_products_flush(&queue);
}

static void blind_clear(const void *scheme, void *untyped) {
    const prime_group *group = scheme;
    const ecc_oprf_blind_job *job = untyped;
    memset(job->blind, 0, group->sizes.scalar);
    memset(job->blinded_element, 0, group->sizes.element);
}

void ecc_oprf_blind(ecc_engine *engine, ecc_group_id id, ecc_oprf_blind_job *jobs, size_t n) {
    static const kernel BLIND = {KERNEL_JOB(ecc_oprf_blind_job), blind_check, blind_run,
                                 blind_clear};
    ecc_group_kernel_run(engine, &BLIND, id, OPRF_STACK_BYTES, jobs, n);
}

static ecc_status finalize_check(const void *scheme, const void *untyped) {
    const prime_group *group = scheme;
    const ecc_oprf_finalize_job *job = untyped;
    ecc_status status = oprf_check_list(&job->context, job->count);
    for (size_t i = 0; i < job->count && status == ECC_OK; i++) {
        status = ecc_group_is_key(group, job->blinds + (i * group->sizes.scalar))
                     ? oprf_check_text(job->context.mode, job->inputs[i])
                     : ECC_INVALID_BLIND;
    }
    return status;
}

/* POPRF's tweakedKey, m G + pkS, for the jobs in that mode. */
NOINLINE void tweak_keys(product_queue *queue, size_t n, void *const *jobs,
                         element_bytes *tweaked_keys) {
    const ecc_oprf_context *contexts[CHUNK_JOBS];
    scalar tweaks[CHUNK_JOBS];
    for (size_t i = 0; i < n; i++) {
        contexts[i] = &((const ecc_oprf_finalize_job *)jobs[i])->context;
    }
    ecc_oprf_tweaks(&queue->call, n, contexts, tweaks);
    for (size_t i = 0; i < n; i++) {
        ecc_oprf_finalize_job *job = jobs[i];
        if (job->context.mode == ECC_POPRF) {
            const ecc_bytes key = {job->public_key, queue->call.group->sizes.element};
            queue_product(queue, the_generator(), &tweaks[i], NULL, &job->status);
            queue_product(queue, encoded_element(key, ECC_INVALID_POINT), &SCALAR_ONE,
                          tweaked_keys[i], &job->status);
        }
    }
    ecc_products_flush(queue);
}

NOINLINE void verify_evaluations(product_queue *queue, size_t n, void *const *jobs) {
    element_bytes tweaked_keys[CHUNK_JOBS];
    dleq_claim claims[CHUNK_JOBS];
    size_t count = 0;
    tweak_keys(queue, n, jobs, tweaked_keys);
    for (size_t i = 0; i < n; i++) {
        ecc_oprf_finalize_job *job = jobs[i];
        const ecc_oprf_mode mode = job->context.mode;
        if (mode != ECC_OPRF && job->status == ECC_OK) {
            claims[count++] =
                (dleq_claim){.mode = mode,
                             .b = mode == ECC_POPRF ? tweaked_keys[i] : job->public_key,
                             .count = job->count,
                             .blinded = job->blinded_elements,
                             .evaluated = job->evaluated_elements,
                             .status = &job->status,
                             .proof = job->proof};
        }
    }
    if (count > 0) {
        ecc_dleq_verify(queue, count, claims);
    }
}

/* Gives the outputs of the elements that the walk is at. */
NOINLINE void unblind(product_queue *queue, void *const *jobs, const list_walk *walk) {
    const ecc_group_sizes sizes = queue->call.group->sizes;
    scalar inverses[CHUNK_JOBS];
    scalar *to_invert[CHUNK_JOBS];
    for (size_t i = 0; i < walk->n; i++) {
        const ecc_oprf_finalize_job *job = jobs[walk->at[i].list];
        to_invert[i] = &inverses[i];
        ecc_group_read_scalar(queue->call.group, &inverses[i],
                              job->blinds + (walk->at[i].index * sizes.scalar));
    }
    ecc_group_invert_all(&queue->call, to_invert, walk->n);

    oprf_result results[CHUNK_JOBS];
    for (size_t i = 0; i < walk->n; i++) {
        ecc_oprf_finalize_job *job = jobs[walk->at[i].list];
        const size_t index = walk->at[i].index;
        const ecc_bytes evaluated = {job->evaluated_elements + (index * sizes.element),
                                     sizes.element};
        results[i] = (oprf_result){.context = &job->context,
                                   .input = job->inputs[index],
                                   .output = job->outputs + (index * sizes.output)};
        queue_product(queue, encoded_element(evaluated, ECC_INVALID_EVALUATED_ELEMENT),
                      &inverses[i], results[i].element, &job->status);
    }
    ecc_products_flush(queue);
    ecc_oprf_hash_results(&queue->call, walk->n, results);
}

static void finalize_run(const void *scheme, chunk_shape shape, void *const *jobs) {
    const group_call call = group_call_of(scheme, shape.engine);
    product_queue queue;
    product_queue_init(&queue, &call);
    verify_evaluations(&queue, shape.n, jobs);

    size_t counts[CHUNK_JOBS];
    for (size_t i = 0; i < shape.n; i++) {
        const ecc_oprf_finalize_job *job = jobs[i];
        counts[i] = job->status == ECC_OK ? job->count : 0;
    }
    list_walk walk = {.lists = shape.n, .counts = counts};
    while (ecc_list_walk_next(&walk)) {
        unblind(&queue, jobs, &walk);
    }
}

static void finalize_clear(const void *scheme, void *untyped) {
    const prime_group *group = scheme;
    const ecc_oprf_finalize_job *job = untyped;
    if (job->count > 0) {
        memset(job->outputs, 0, job->count * group->sizes.output);
    }
}

void ecc_oprf_finalize(ecc_engine *engine, ecc_group_id id, ecc_oprf_finalize_job *jobs, size_t n) {
    static const kernel FINALIZE = {KERNEL_JOB(ecc_oprf_finalize_job), finalize_check, finalize_run,
                                    finalize_clear};
    ecc_group_kernel_run(engine, &FINALIZE, id, PROOF_STACK_BYTES, jobs, n);
}
