/* The suites of RFC 9380. */
#include "ecc/hash_to_curve.h"

#include "curve/ops/curve.h"
#include "curve/ops/weierstrass.h"
#include "hash/many.h"

/* The kernel's own arrays. */
#define SUITE_STACK_BYTES (22 * KIB)

typedef struct hash_suite {
    hash_kind hash;
    int elements;
    size_t element_bytes;
    size_t point_bytes[2]; /* compressed, uncompressed */
    const void *curve;     /* what `map` takes */
    void (*map)(const struct hash_suite *self, chunk_shape shape, const map_chunk *chunk);
} hash_suite;

static void to_edwards(const hash_suite *self, chunk_shape shape, const map_chunk *chunk) {
    ops_of(self->curve, shape)->map_to_edwards(shape, chunk);
}

static void to_montgomery(const hash_suite *self, chunk_shape shape, const map_chunk *chunk) {
    ops_of(self->curve, shape)->map_to_montgomery(shape, chunk);
}

static void to_group(const hash_suite *self, chunk_shape shape, const map_chunk *chunk) {
    ops_of(self->curve, shape)->map_to_group(shape, chunk);
}

static void to_sec1(const hash_suite *self, chunk_shape shape, const map_chunk *chunk) {
    weierstrass_ops_of(self->curve, shape)->map(shape, chunk);
}

static const hash_suite *suite_of(ecc_suite_id id) {
    static const hash_suite SUITES[] = {
        [ECC_EDWARDS25519_RO] = {HASH_SHA512, 2, 48, {32, 64}, &ecc_curve25519, to_edwards},
        [ECC_EDWARDS25519_NU] = {HASH_SHA512, 1, 48, {32, 64}, &ecc_curve25519, to_edwards},
        [ECC_CURVE25519_RO] = {HASH_SHA512, 2, 48, {32, 64}, &ecc_curve25519, to_montgomery},
        [ECC_CURVE25519_NU] = {HASH_SHA512, 1, 48, {32, 64}, &ecc_curve25519, to_montgomery},
        [ECC_RISTRETTO255_RO] = {HASH_SHA512, 2, 32, {32, 0}, &ecc_curve25519, to_group},
        [ECC_EDWARDS448_RO] = {HASH_SHAKE256, 2, 84, {57, 112}, &ecc_curve448, to_edwards},
        [ECC_EDWARDS448_NU] = {HASH_SHAKE256, 1, 84, {57, 112}, &ecc_curve448, to_edwards},
        [ECC_CURVE448_RO] = {HASH_SHAKE256, 2, 84, {56, 112}, &ecc_curve448, to_montgomery},
        [ECC_CURVE448_NU] = {HASH_SHAKE256, 1, 84, {56, 112}, &ecc_curve448, to_montgomery},
        [ECC_DECAF448_RO] = {HASH_SHAKE256, 2, 56, {56, 0}, &ecc_curve448, to_group},
        [ECC_P256_RO] = {HASH_SHA256, 2, 48, {33, 65}, &ecc_p256, to_sec1},
        [ECC_P256_NU] = {HASH_SHA256, 1, 48, {33, 65}, &ecc_p256, to_sec1},
        [ECC_P384_RO] = {HASH_SHA384, 2, 72, {49, 97}, &ecc_p384, to_sec1},
        [ECC_P384_NU] = {HASH_SHA384, 1, 72, {49, 97}, &ecc_p384, to_sec1},
        [ECC_P521_RO] = {HASH_SHA512, 2, 98, {67, 133}, &ecc_p521, to_sec1},
        [ECC_P521_NU] = {HASH_SHA512, 1, 98, {67, 133}, &ecc_p521, to_sec1},
        [ECC_SECP256K1_RO] = {HASH_SHA256, 2, 48, {33, 65}, &ecc_secp256k1, to_sec1},
        [ECC_SECP256K1_NU] = {HASH_SHA256, 1, 48, {33, 65}, &ecc_secp256k1, to_sec1},
    };
    return (size_t)id < COUNT_OF(SUITES) ? &SUITES[id] : NULL;
}

size_t ecc_suite_point_bytes(ecc_suite_id suite, bool uncompressed) {
    const hash_suite *found = suite_of(suite);
    return found ? found->point_bytes[uncompressed] : 0;
}

static ecc_status check(const void *scheme, const void *untyped) {
    const hash_suite *self = scheme;
    const ecc_hash_to_curve_job *job = untyped;
    if (self->point_bytes[job->uncompressed] == 0) {
        return ECC_UNSUPPORTED;
    }
    return job->dst.len == 0 ? ECC_EMPTY_DST : ECC_OK;
}

static void clear(const void *scheme, void *untyped) {
    const hash_suite *self = scheme;
    const ecc_hash_to_curve_job *job = untyped;
    if (self->point_bytes[job->uncompressed] > 0) {
        memset(job->point, 0, self->point_bytes[job->uncompressed]);
    }
}

/* A lone job's square roots wait on the multiplier's latency, which is shorter on MULX than on
 * IFMA. Two maps in one vector still win on the larger fields; on 256 bits, two that interleave in
 * scalar code do. A twin is there to check the vectors. */
static bool maps_faster_on_mulx(const hash_suite *self, chunk_shape shape) {
#if defined(VARIANTS_X86_64) && !defined(ECC_TWIN)
    return shape.lanes == 1 && shape.engine->variant == VARIANT_avx512ifma &&
           (self->elements == 1 || self->element_bytes <= 48);
#else
    (void)self;
    (void)shape;
    return false;
#endif
}

static void run(const void *scheme, chunk_shape shape, void *const *jobs) {
    const hash_suite *self = scheme;
    ecc_bytes messages[CHUNK_JOBS];
    ecc_bytes dsts[CHUNK_JOBS];
    uint8_t *compressed[CHUNK_JOBS];
    uint8_t *uncompressed[CHUNK_JOBS];
    for (size_t i = 0; i < shape.n; i++) {
        const ecc_hash_to_curve_job *job = jobs[i];
        messages[i] = job->message;
        dsts[i] = job->dst;
        compressed[i] = job->uncompressed ? NULL : job->point;
        uncompressed[i] = job->uncompressed ? job->point : NULL;
    }
    uint8_t uniform[CHUNK_JOBS * MAX_UNIFORM_BYTES];
    ecc_expand_message(shape.engine, self->hash, shape.n, messages, 1, dsts, uniform,
                       self->element_bytes * self->elements);
    const map_chunk chunk = {self->elements, uniform, compressed, uncompressed};
    ecc_engine scalar_engine;
    if (maps_faster_on_mulx(self, shape)) {
        ecc_engine_init(&scalar_engine, ECC_BACKEND_PORTABLE, 1);
        shape.engine = &scalar_engine;
    }
    self->map(self, shape, &chunk);
}

static size_t stack_bytes_of(const hash_suite *self) {
    const weierstrass_curve *sec1 = self->curve;
    const rfc7748_curve *other = self->curve;
    return (self->map == to_sec1 ? sec1->stack_bytes : other->stack_bytes) + SUITE_STACK_BYTES;
}

void ecc_hash_to_curve(ecc_engine *engine, ecc_suite_id suite, ecc_hash_to_curve_job *jobs,
                       size_t n) {
    static const kernel HASH_TO_CURVE = {KERNEL_JOB(ecc_hash_to_curve_job), check, run, clear};
    const hash_suite *found = suite_of(suite);
    ecc_kernel_run(engine, &HASH_TO_CURVE, found, found ? stack_bytes_of(found) : 0, jobs, n);
}
