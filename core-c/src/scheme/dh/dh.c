/* The key generation and exchange kernels, over any dh_function. */
#include "scheme/dh/dh.h"

#include <string.h>

#include "base/secret.h"

/* The kernels' own arrays. */
#define DH_STACK_BYTES (4 * KIB)

const dh_function *ecc_dh_function(ecc_dh_id curve) {
    static const dh_function *const FUNCTIONS[] = {
        [ECC_X25519] = &ecc_x25519,
        [ECC_X448] = &ecc_x448,
        [ECC_ECDH_P256] = &ecc_ecdh_p256,
        [ECC_ECDH_P384] = &ecc_ecdh_p384,
        [ECC_ECDH_P521] = &ecc_ecdh_p521,
        [ECC_ECDH_GLS254] = &ecc_ecdh_gls254,
        [ECC_ECDH_SECP256K1] = &ecc_ecdh_secp256k1,
    };
    return (size_t)curve < COUNT_OF(FUNCTIONS) ? FUNCTIONS[curve] : NULL;
}

ecc_dh_sizes ecc_dh_sizes_of(ecc_dh_id curve) {
    const dh_function *dh = ecc_dh_function(curve);
    return dh ? dh->sizes : (ecc_dh_sizes){0};
}

bool ecc_dh_keys_from_random(ecc_dh_id curve, uint8_t *keys, size_t n) {
    const dh_function *dh = ecc_dh_function(curve);
    if (!dh || !dh->candidate_mask) {
        return true;
    }
    bool accepted = true;
    for (size_t i = 0; i < n; i++) {
        accepted &= accept_candidate(dh, keys + (i * dh->sizes.private_key));
    }
    ecc_wipe_traces(KIB);
    return accepted;
}

void ecc_dh_kernel_run(ecc_engine *engine, const dh_function *dh, const kernel *entry,
                       const void *scheme, size_t stack_bytes, void *jobs, size_t n) {
    const uint32_t limit = engine->max_lanes;
    const uint32_t widest = dh && dh->widest ? dh->widest(engine) : limit;
    engine->max_lanes = widest < limit ? widest : limit;
    ecc_kernel_run(engine, entry, scheme, stack_bytes, jobs, n);
    engine->max_lanes = limit;
}

static void run_kernel(ecc_engine *engine, const kernel *entry, ecc_dh_id curve, void *jobs,
                       size_t n) {
    const dh_function *dh = ecc_dh_function(curve);
    ecc_dh_kernel_run(engine, dh, entry, dh, dh ? dh->stack_bytes + DH_STACK_BYTES : 0, jobs, n);
}

static ecc_status keygen_check(const void *scheme, const void *untyped) {
    const dh_function *dh = scheme;
    const ecc_dh_keygen_job *job = untyped;
    return dh->check_private(dh, job->private_key);
}

static void keygen_run(const void *scheme, chunk_shape shape, void *const *jobs) {
    const dh_function *dh = scheme;
    const uint8_t *private_keys[CHUNK_JOBS];
    uint8_t *public_keys[CHUNK_JOBS];
    for (size_t i = 0; i < shape.n; i++) {
        const ecc_dh_keygen_job *job = jobs[i];
        private_keys[i] = job->private_key.data;
        public_keys[i] = job->public_key;
    }
    dh->keygen(dh, shape, private_keys, public_keys);
}

static void keygen_clear(const void *scheme, void *untyped) {
    const dh_function *dh = scheme;
    const ecc_dh_keygen_job *job = untyped;
    memset(job->public_key, 0, dh->sizes.public_key);
}

void ecc_dh_keygen(ecc_engine *engine, ecc_dh_id curve, ecc_dh_keygen_job *jobs, size_t n) {
    static const kernel KEYGEN = {KERNEL_JOB(ecc_dh_keygen_job), keygen_check, keygen_run,
                                  keygen_clear};
    run_kernel(engine, &KEYGEN, curve, jobs, n);
}

static ecc_status normalize_check(const void *scheme, const void *untyped) {
    const dh_function *dh = scheme;
    return dh->check_public(dh, ((const ecc_dh_normalize_job *)untyped)->given);
}

static void normalize_run(const void *scheme, chunk_shape shape, void *const *jobs) {
    const dh_function *dh = scheme;
    ecc_bytes given[CHUNK_JOBS];
    uint8_t *public_keys[CHUNK_JOBS];
    ecc_status statuses[CHUNK_JOBS] = {ECC_OK};
    for (size_t i = 0; i < shape.n; i++) {
        const ecc_dh_normalize_job *job = jobs[i];
        given[i] = job->given;
        public_keys[i] = memcpy(job->public_key, job->given.data, job->given.len);
    }
    if (dh->normalize) {
        dh->normalize(dh, shape, given, public_keys, statuses);
    }
    for (size_t i = 0; i < shape.n; i++) {
        ((ecc_dh_normalize_job *)jobs[i])->status = statuses[i];
    }
}

static void normalize_clear(const void *scheme, void *untyped) {
    const dh_function *dh = scheme;
    memset(((const ecc_dh_normalize_job *)untyped)->public_key, 0, dh->sizes.public_key);
}

void ecc_dh_normalize(ecc_engine *engine, ecc_dh_id curve, ecc_dh_normalize_job *jobs, size_t n) {
    static const kernel NORMALIZE = {KERNEL_JOB(ecc_dh_normalize_job), normalize_check,
                                     normalize_run, normalize_clear};
    const dh_function *dh = ecc_dh_function(curve);
    ecc_dh_kernel_run(engine, dh, &NORMALIZE, dh, 0, jobs, n);
}

static ecc_status shared_check(const void *scheme, const void *untyped) {
    const dh_function *dh = scheme;
    const ecc_dh_shared_job *job = untyped;
    const ecc_status status = dh->check_private(dh, job->private_key);
    return status != ECC_OK ? status : dh->check_public(dh, job->peer_public_key);
}

static void shared_run(const void *scheme, chunk_shape shape, void *const *jobs) {
    const dh_function *dh = scheme;
    const uint8_t *private_keys[CHUNK_JOBS];
    ecc_bytes peers[CHUNK_JOBS];
    uint8_t *secrets[CHUNK_JOBS];
    ecc_status statuses[CHUNK_JOBS];
    for (size_t i = 0; i < shape.n; i++) {
        const ecc_dh_shared_job *job = jobs[i];
        private_keys[i] = job->private_key.data;
        peers[i] = job->peer_public_key;
        secrets[i] = job->shared_secret;
    }
    dh->shared(dh, shape, private_keys, peers, secrets, statuses);
    for (size_t i = 0; i < shape.n; i++) {
        ((ecc_dh_shared_job *)jobs[i])->status = statuses[i];
    }
}

static void shared_clear(const void *scheme, void *untyped) {
    const dh_function *dh = scheme;
    const ecc_dh_shared_job *job = untyped;
    memset(job->shared_secret, 0, dh->sizes.shared_secret);
}

void ecc_dh_shared(ecc_engine *engine, ecc_dh_id curve, ecc_dh_shared_job *jobs, size_t n) {
    static const kernel SHARED = {KERNEL_JOB(ecc_dh_shared_job), shared_check, shared_run,
                                  shared_clear};
    run_kernel(engine, &SHARED, curve, jobs, n);
}
