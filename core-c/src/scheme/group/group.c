/* Key generation, multiplication and quotients of keys in a prime-order group. */
#include "scheme/group/product_queue.h"

/* The kernels' own arrays. */
#define GROUP_STACK_BYTES (12 * KIB)

static ecc_status keygen_check(const void *scheme, const void *untyped) {
    return ecc_group_check_key(scheme, ((const ecc_group_keygen_job *)untyped)->private_key);
}

static void keygen_run(const void *scheme, chunk_shape shape, void *const *jobs) {
    const group_call call = group_call_of(scheme, shape.engine);
    product_queue queue;
    product_queue_init(&queue, &call);
    for (size_t i = 0; i < shape.n; i++) {
        ecc_group_keygen_job *job = jobs[i];
        scalar key;
        ecc_group_read_scalar(call.group, &key, job->private_key.data);
        queue_product(&queue, the_generator(), &key, job->public_key, &job->status);
    }
    ecc_products_flush(&queue);
}

static void keygen_clear(const void *scheme, void *untyped) {
    const prime_group *group = scheme;
    memset(((ecc_group_keygen_job *)untyped)->public_key, 0, group->sizes.element);
}

void ecc_group_keygen(ecc_engine *engine, ecc_group_id id, ecc_group_keygen_job *jobs, size_t n) {
    static const kernel KEYGEN = {KERNEL_JOB(ecc_group_keygen_job), keygen_check, keygen_run,
                                  keygen_clear};
    ecc_group_kernel_run(engine, &KEYGEN, id, GROUP_STACK_BYTES, jobs, n);
}

static ecc_status multiply_check(const void *scheme, const void *untyped) {
    const prime_group *group = scheme;
    const ecc_group_multiply_job *job = untyped;
    const size_t len = job->input.len;
    const bool uncompressed = group->is_sec1 && len == group->sizes.element + group->sizes.scalar;
    if (job->is_message && job->dst.len == 0) {
        return ECC_EMPTY_DST;
    }
    if (!job->is_message && len != group->sizes.element && !uncompressed) {
        return ECC_PUBLIC_KEY_LENGTH;
    }
    return ecc_group_check_key(group, job->private_key);
}

static void multiply_run(const void *scheme, chunk_shape shape, void *const *jobs) {
    const group_call call = group_call_of(scheme, shape.engine);
    product_queue queue;
    product_queue_init(&queue, &call);
    for (size_t i = 0; i < shape.n; i++) {
        ecc_group_multiply_job *job = jobs[i];
        const multiplicand element = job->is_message
                                         ? hashed_element(job->input, job->dst)
                                         : encoded_element(job->input, ECC_INVALID_POINT);
        scalar key;
        ecc_group_read_scalar(call.group, &key, job->private_key.data);
        queue_product(&queue, element, &key, job->product, &job->status);
    }
    ecc_products_flush(&queue);
}

static void multiply_clear(const void *scheme, void *untyped) {
    const prime_group *group = scheme;
    memset(((ecc_group_multiply_job *)untyped)->product, 0, group->sizes.element);
}

void ecc_group_multiply(ecc_engine *engine, ecc_group_id id, ecc_group_multiply_job *jobs,
                        size_t n) {
    static const kernel MULTIPLY = {KERNEL_JOB(ecc_group_multiply_job), multiply_check,
                                    multiply_run, multiply_clear};
    ecc_group_kernel_run(engine, &MULTIPLY, id, GROUP_STACK_BYTES, jobs, n);
}

static ecc_status divide_check(const void *scheme, const void *untyped) {
    const ecc_group_divide_job *job = untyped;
    const ecc_status status = ecc_group_check_key(scheme, job->dividend);
    return status == ECC_OK ? ecc_group_check_key(scheme, job->divisor) : status;
}

static void divide_run(const void *scheme, chunk_shape shape, void *const *jobs) {
    const group_call call = group_call_of(scheme, shape.engine);
    scalar inverses[CHUNK_JOBS];
    scalar *to_invert[CHUNK_JOBS];
    for (size_t i = 0; i < shape.n; i++) {
        const ecc_group_divide_job *job = jobs[i];
        to_invert[i] = &inverses[i];
        ecc_group_read_scalar(call.group, &inverses[i], job->divisor.data);
    }
    ecc_group_invert_all(&call, to_invert, shape.n);
    for (size_t i = 0; i < shape.n; i++) {
        const ecc_group_divide_job *job = jobs[i];
        scalar key;
        ecc_group_read_scalar(call.group, &key, job->dividend.data);
        call.ops->mul_add(&key, &key, &inverses[i], &SCALAR_ZERO);
        ecc_group_write_scalar(call.group, job->quotient, &key);
    }
}

static void divide_clear(const void *scheme, void *untyped) {
    const prime_group *group = scheme;
    memset(((ecc_group_divide_job *)untyped)->quotient, 0, group->sizes.scalar);
}

void ecc_group_divide(ecc_engine *engine, ecc_group_id id, ecc_group_divide_job *jobs, size_t n) {
    static const kernel DIVIDE = {KERNEL_JOB(ecc_group_divide_job), divide_check, divide_run,
                                  divide_clear};
    ecc_group_kernel_run(engine, &DIVIDE, id, GROUP_STACK_BYTES, jobs, n);
}
