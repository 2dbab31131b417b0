/* Elligator (Bernstein, Hamburg, Krasnova and Lange) and Elligator Squared (Tibouchi). */
#include "ecc/uniform.h"

#include "base/secret.h"
#include "curve/ops/gls254.h"
#include "curve/ops/uniform_ops.h"
#include "hash/many.h"
#include "scheme/dh/dh.h"

#define PRIME_MAP_STACK_BYTES (40 * KIB)

typedef struct {
    const uniform_ops *variants[VARIANT_COUNT];
    const dh_function *dh;
    size_t representative_bytes;
    /* Random bytes for each of as many attempts as it takes; 0 for one attempt, on the seed. */
    size_t attempt_bytes;
    size_t stack_bytes; /* the kernels' own arrays, and what the maps take beyond an exchange */
} encoding_scheme;

#define SAME_OPS(variant, ops) &ops,

static const encoding_scheme *scheme_of(ecc_encoding_id encoding) {
    static const encoding_scheme SCHEMES[] = {
        [ECC_CURVE25519_ELLIGATOR2] = {VARIANTS_OF(curve25519_elligator2), &ecc_x25519, 32, 0,
                                       PRIME_MAP_STACK_BYTES},
        [ECC_CURVE25519_SQUARED] = {VARIANTS_OF(curve25519_squared), &ecc_x25519, 64, 33,
                                    PRIME_MAP_STACK_BYTES},
        [ECC_CURVE448_ELLIGATOR2] = {VARIANTS_OF(curve448_elligator2), &ecc_x448, 56, 0,
                                     PRIME_MAP_STACK_BYTES},
        [ECC_P256_SQUARED] = {VARIANTS_OF(p256_squared), &ecc_ecdh_p256, 96, P256_ATTEMPT_BYTES,
                              PRIME_MAP_STACK_BYTES},
        [ECC_GLS254_SQUARED] = {{FOR_EACH_VARIANT(SAME_OPS, ecc_gls254_squared)},
                                &ecc_ecdh_gls254,
                                64,
                                GLS254_ATTEMPT_BYTES,
                                24 * KIB},
    };
    return (size_t)encoding < COUNT_OF(SCHEMES) ? &SCHEMES[encoding] : NULL;
}

size_t ecc_representative_bytes(ecc_encoding_id encoding) {
    const encoding_scheme *scheme = scheme_of(encoding);
    return scheme ? scheme->representative_bytes : 0;
}

static void run_kernel(ecc_engine *engine, const kernel *entry, ecc_encoding_id encoding,
                       void *jobs, size_t n) {
    const encoding_scheme *scheme = scheme_of(encoding);
    const dh_function *dh = scheme ? scheme->dh : NULL;
    const size_t stack_bytes = dh ? dh->stack_bytes + scheme->stack_bytes : 0;
    ecc_dh_kernel_run(engine, dh, entry, scheme, stack_bytes, jobs, n);
}

/* The jobs of a chunk that have no representative yet. */
typedef struct {
    size_t count;
    ecc_point_encode_job *jobs[CHUNK_JOBS];
    const uint8_t *lifted[CHUNK_JOBS];
} pending_jobs;

static void keep_unless(pending_jobs *pending, const bool *done) {
    size_t kept = 0;
    for (size_t i = 0; i < pending->count; i++) {
        if (!done[i]) {
            pending->jobs[kept] = pending->jobs[i];
            pending->lifted[kept++] = pending->lifted[i];
        }
    }
    pending->count = kept;
}

NOINLINE void lift(const encoding_scheme *scheme, chunk_shape shape, pending_jobs *pending,
                   uint8_t (*storage)[LIFTED_POINT_BYTES]) {
    ecc_bytes points[CHUNK_JOBS];
    uint8_t choices[CHUNK_JOBS];
    bool add_torsion[CHUNK_JOBS];
    uint8_t *lifted[CHUNK_JOBS];
    bool valid[CHUNK_JOBS];
    bool refused[CHUNK_JOBS];
    for (size_t i = 0; i < shape.n; i++) {
        points[i] = pending->jobs[i]->point;
        choices[i] = pending->jobs[i]->seed[1];
        add_torsion[i] = pending->jobs[i]->add_torsion;
        pending->lifted[i] = lifted[i] = storage[i];
    }
    const lift_chunk chunk = {points, choices, add_torsion, lifted, valid};
    scheme->variants[ecc_variant_for(shape)]->lift(shape, &chunk);
    for (size_t i = 0; i < shape.n; i++) {
        refused[i] = !valid[i];
        pending->jobs[i]->status = valid[i] ? ECC_OK : ECC_INVALID_POINT;
    }
    keep_unless(pending, refused);
}

/* One attempt for each pending job, with SHAKE128(seed || round) for its randomness. The jobs that
 * are left close ranks, so later rounds run in fewer and narrower groups. */
NOINLINE void attempt(const encoding_scheme *scheme, const ecc_engine *engine,
                      pending_jobs *pending, uint64_t round) {
    ecc_bytes parts[2 * CHUNK_JOBS];
    uint8_t stream[CHUNK_JOBS * MAX_ATTEMPT_BYTES];
    const uint8_t *random[CHUNK_JOBS];
    uint8_t *representatives[CHUNK_JOBS];
    bool accepted[CHUNK_JOBS];
    for (size_t i = 0; i < pending->count; i++) {
        const ecc_point_encode_job *job = pending->jobs[i];
        parts[2 * i] = (ecc_bytes){job->seed, ECC_ENCODING_SEED_BYTES};
        parts[(2 * i) + 1] = (ecc_bytes){(const uint8_t *)&round, sizeof round};
        random[i] = scheme->attempt_bytes > 0 ? stream + (i * scheme->attempt_bytes) : job->seed;
        representatives[i] = job->representative;
    }
    if (scheme->attempt_bytes > 0) {
        ecc_hash_many(engine, HASH_SHAKE128, pending->count, parts, 2, stream,
                      scheme->attempt_bytes);
    }
    const chunk_shape shape = {engine, ecc_lanes_for(engine, pending->count), pending->count};
    const attempt_chunk chunk = {pending->lifted, random, representatives, accepted};
    scheme->variants[ecc_variant_for(shape)]->attempt(shape, &chunk);
    keep_unless(pending, accepted);
}

static ecc_status encode_check(const void *untyped_scheme, const void *untyped) {
    const encoding_scheme *scheme = untyped_scheme;
    return scheme->dh->check_public(scheme->dh, ((const ecc_point_encode_job *)untyped)->point);
}

static void encode_run(const void *untyped_scheme, chunk_shape shape, void *const *jobs) {
    /* An attempt succeeds at least one time in four, so 512 all fail with odds below 2^-200. */
    enum { MAX_ROUNDS = 512 };
    const encoding_scheme *scheme = untyped_scheme;
    uint8_t lifted[CHUNK_JOBS][LIFTED_POINT_BYTES];
    pending_jobs pending;
    pending.count = shape.n;
    for (size_t i = 0; i < shape.n; i++) {
        pending.jobs[i] = jobs[i];
    }
    lift(scheme, shape, &pending, lifted);
    const uint64_t rounds = scheme->attempt_bytes > 0 ? MAX_ROUNDS : 1;
    for (uint64_t round = 0; round < rounds && pending.count > 0; round++) {
        attempt(scheme, shape.engine, &pending, round);
    }
    for (size_t i = 0; i < pending.count; i++) {
        pending.jobs[i]->status = ECC_NO_REPRESENTATIVE;
    }
}

static void encode_clear(const void *untyped_scheme, void *untyped) {
    const encoding_scheme *scheme = untyped_scheme;
    memset(((ecc_point_encode_job *)untyped)->representative, 0, scheme->representative_bytes);
}

void ecc_point_encode(ecc_engine *engine, ecc_encoding_id encoding, ecc_point_encode_job *jobs,
                      size_t n) {
    static const kernel ENCODE = {KERNEL_JOB(ecc_point_encode_job), encode_check, encode_run,
                                  encode_clear};
    run_kernel(engine, &ENCODE, encoding, jobs, n);
}

static ecc_status decode_check(const void *untyped_scheme, const void *untyped) {
    const encoding_scheme *scheme = untyped_scheme;
    const ecc_point_decode_job *job = untyped;
    return job->representative.len == scheme->representative_bytes ? ECC_OK : ECC_PUBLIC_KEY_LENGTH;
}

static void decode_run(const void *untyped_scheme, chunk_shape shape, void *const *jobs) {
    const encoding_scheme *scheme = untyped_scheme;
    const uint8_t *representatives[CHUNK_JOBS];
    uint8_t *points[CHUNK_JOBS];
    bool valid[CHUNK_JOBS];
    for (size_t i = 0; i < shape.n; i++) {
        const ecc_point_decode_job *job = jobs[i];
        representatives[i] = job->representative.data;
        points[i] = job->point;
    }
    scheme->variants[ecc_variant_for(shape)]->decode(shape, representatives, points, valid);
    for (size_t i = 0; i < shape.n; i++) {
        ((ecc_point_decode_job *)jobs[i])->status = valid[i] ? ECC_OK : ECC_INVALID_POINT;
    }
}

static void decode_clear(const void *untyped_scheme, void *untyped) {
    const encoding_scheme *scheme = untyped_scheme;
    memset(((ecc_point_decode_job *)untyped)->point, 0, scheme->dh->sizes.public_key);
}

void ecc_point_decode(ecc_engine *engine, ecc_encoding_id encoding, ecc_point_decode_job *jobs,
                      size_t n) {
    static const kernel DECODE = {KERNEL_JOB(ecc_point_decode_job), decode_check, decode_run,
                                  decode_clear};
    run_kernel(engine, &DECODE, encoding, jobs, n);
}
