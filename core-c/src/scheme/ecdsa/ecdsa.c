/* ECDSA signing and verification. The jobs of a chunk may use different hashes. */
#include "ecc/ecdsa.h"

#include "scheme/ecdsa/rfc6979.h"
#include "scheme/key_table/key_table.h"

/* The kernel's own arrays. */
#define ECDSA_STACK_BYTES (20 * KIB)

/* Sets of hashes. */
#define ONLY(hash) (1U << (hash))
#define SHA2 (ONLY(ECC_SHA256) | ONLY(ECC_SHA384) | ONLY(ECC_SHA512))

/* A curve, and the conventions of those who sign on it. */
typedef struct {
    const weierstrass_curve *curve;
    unsigned hashes;
    bool sha256_nonces; /* whatever hashed the message */
    bool recoverable;
} ecdsa_scheme;

static const ecdsa_scheme *scheme_of(ecc_ecdsa_id id) {
    static const ecdsa_scheme SCHEMES[] = {
        [ECC_ECDSA_P256] = {.curve = &ecc_p256, .hashes = SHA2},
        [ECC_ECDSA_P384] = {.curve = &ecc_p384, .hashes = SHA2},
        [ECC_ECDSA_P521] = {.curve = &ecc_p521, .hashes = SHA2},
        [ECC_ECDSA_SECP256K1] = {.curve = &ecc_secp256k1,
                                 .hashes = SHA2 | ONLY(ECC_KECCAK_256),
                                 .sha256_nonces = true,
                                 .recoverable = true},
    };
    return (size_t)id < COUNT_OF(SCHEMES) ? &SCHEMES[id] : NULL;
}

static size_t signature_bytes(const ecdsa_scheme *self) {
    return (2 * self->curve->bytes) + self->recoverable;
}

size_t ecc_ecdsa_signature_bytes(ecc_ecdsa_id curve) {
    const ecdsa_scheme *found = scheme_of(curve);
    return found ? signature_bytes(found) : 0;
}

/* What a chunk signs or verifies. */
typedef struct {
    const ecc_ecdsa_input *inputs[CHUNK_JOBS];
    const uint8_t *digests[CHUNK_JOBS];
    uint8_t integers[CHUNK_JOBS][WEIERSTRASS_MAX_BYTES];
} digest_set;

static ecc_status check_input(const ecdsa_scheme *self, const ecc_ecdsa_input *input) {
    const size_t digest_bytes = ecc_digest_bytes(input->hash);
    if (digest_bytes == 0 || !(self->hashes & ONLY(input->hash))) {
        return ECC_UNSUPPORTED;
    }
    return input->is_digest && input->message.len != digest_bytes ? ECC_DIGEST_LENGTH : ECC_OK;
}

/* A digest's leftmost bits, as many as the order has, modulo the order. No digest is longer than
 * 521 bits, so it is cut between bytes. */
static void set_digest(const weierstrass_curve *curve, chunk_shape shape, digest_set *set, size_t i,
                       ecc_bytes digest) {
    const size_t used = digest.len < curve->bytes ? digest.len : curve->bytes;
    memset(set->integers[i], 0, sizeof set->integers[i]);
    memcpy(set->integers[i] + (curve->bytes - used), digest.data, used);
    weierstrass_ops_of(curve, shape)->reduce_bytes(set->integers[i]);
    set->digests[i] = set->integers[i];
}

/* Fills in the digests, given the inputs. */
NOINLINE void hash_inputs(const ecdsa_scheme *self, chunk_shape shape, digest_set *set) {
    const weierstrass_curve *curve = self->curve;
    for (unsigned left = self->hashes; left != 0; left &= left - 1) {
        const ecc_hash_id hash = (ecc_hash_id)__builtin_ctz(left);
        const size_t digest_bytes = ecc_digest_bytes(hash);
        ecc_bytes messages[CHUNK_JOBS];
        size_t owners[CHUNK_JOBS];
        size_t count = 0;
        for (size_t i = 0; i < shape.n; i++) {
            const ecc_ecdsa_input *input = set->inputs[i];
            if (input->hash == hash && input->is_digest) {
                set_digest(curve, shape, set, i, input->message);
            } else if (input->hash == hash) {
                owners[count] = i;
                messages[count++] = input->message;
            }
        }
        if (count == 0) {
            continue;
        }
        uint8_t hashed[CHUNK_JOBS * ECC_MAX_DIGEST_BYTES];
        ecc_hash_many(shape.engine, (hash_kind)hash, count, messages, 1, hashed, digest_bytes);
        for (size_t i = 0; i < count; i++) {
            set_digest(curve, shape, set, owners[i],
                       (ecc_bytes){hashed + (i * digest_bytes), digest_bytes});
        }
    }
}

static ecc_status sign_check(const void *scheme, const void *untyped) {
    const ecc_ecdsa_sign_job *job = untyped;
    const ecdsa_scheme *self = scheme;
    const ecc_status status = ecc_weierstrass_check_private(self->curve, job->private_key);
    return status != ECC_OK ? status : check_input(self, &job->input);
}

static void sign_clear(const void *scheme, void *untyped) {
    memset(((const ecc_ecdsa_sign_job *)untyped)->signature, 0, signature_bytes(scheme));
}

NOINLINE void derive_nonces(const ecdsa_scheme *self, chunk_shape shape, scalar *nonces,
                            const uint8_t *const *private_keys, const digest_set *set) {
    for (ecc_hash_id hash = ECC_SHA256; hash <= ECC_SHA512; hash++) {
        nonce_request requests[CHUNK_JOBS];
        size_t count = 0;
        for (size_t i = 0; i < shape.n; i++) {
            if ((self->sha256_nonces ? ECC_SHA256 : set->inputs[i]->hash) == hash) {
                requests[count++] = (nonce_request){private_keys[i], set->digests[i], &nonces[i]};
            }
        }
        if (count > 0) {
            ecc_rfc6979_nonces(shape.engine, self->curve, hash, requests, count);
        }
    }
}

/* RFC 6979 draws again if r or s is zero. Nobody can find such a message (a chance of 2^-255 each),
 * so that path could never be tested, and the job fails instead. So does one whose point a recovery
 * byte cannot name, as its x is n or more (2^-127). */
static void sign_run(const void *scheme, chunk_shape shape, void *const *jobs) {
    const ecdsa_scheme *self = scheme;
    digest_set set;
    const uint8_t *private_keys[CHUNK_JOBS];
    uint8_t *signatures[CHUNK_JOBS];
    for (size_t i = 0; i < shape.n; i++) {
        const ecc_ecdsa_sign_job *job = jobs[i];
        set.inputs[i] = &job->input;
        private_keys[i] = job->private_key.data;
        signatures[i] = job->signature;
    }
    hash_inputs(self, shape, &set);

    scalar nonces[CHUNK_JOBS];
    ecc_status statuses[CHUNK_JOBS];
    derive_nonces(self, shape, nonces, private_keys, &set);
    const ecdsa_sign_chunk chunk = {private_keys, set.digests, nonces,
                                    signatures,   statuses,    self->recoverable};
    weierstrass_ops_of(self->curve, shape)->ecdsa_sign(shape, &chunk);
    for (size_t i = 0; i < shape.n; i++) {
        ((ecc_ecdsa_sign_job *)jobs[i])->status = statuses[i];
    }
}

void ecc_ecdsa_sign(ecc_engine *engine, ecc_ecdsa_id curve, ecc_ecdsa_sign_job *jobs, size_t n) {
    static const kernel SIGN = {KERNEL_JOB(ecc_ecdsa_sign_job), sign_check, sign_run, sign_clear};
    const ecdsa_scheme *found = scheme_of(curve);
    /* The nonces and the curve take turns on the stack. */
    const size_t of_curve = found ? found->curve->stack_bytes : 0;
    const size_t deepest = of_curve > RFC6979_STACK_BYTES ? of_curve : RFC6979_STACK_BYTES;
    ecc_kernel_run(engine, &SIGN, found, deepest + ECDSA_STACK_BYTES, jobs, n);
}

static ecc_status verify_check(const void *scheme, const void *untyped) {
    const ecc_ecdsa_verify_job *job = untyped;
    const ecdsa_scheme *self = scheme;
    const ecc_status status = weierstrass_check_public(self->curve, job->public_key);
    return status != ECC_OK ? status : check_input(self, &job->input);
}

/* `tables` is null for the plain kernel. */
static void verify_with_vartime(const ecdsa_scheme *self, chunk_shape shape, void *const *jobs,
                                const void *const *tables) {
    digest_set set;
    ecc_bytes public_keys[CHUNK_JOBS];
    ecc_bytes signatures[CHUNK_JOBS];
    for (size_t i = 0; i < shape.n; i++) {
        const ecc_ecdsa_verify_job *job = jobs[i];
        set.inputs[i] = &job->input;
        public_keys[i] = job->public_key;
        signatures[i] = job->signature;
    }
    hash_inputs(self, shape, &set);

    ecc_status verdicts[CHUNK_JOBS];
    const ecdsa_verify_chunk chunk = {
        {public_keys, tables}, set.digests, signatures, verdicts, self->recoverable};
    (tables ? self->curve->variants[shape.engine->variant]->ecdsa_verify_fixed_vartime
            : weierstrass_ops_of(self->curve, shape)->ecdsa_verify_vartime)(shape, &chunk);
    for (size_t i = 0; i < shape.n; i++) {
        ((ecc_ecdsa_verify_job *)jobs[i])->status = verdicts[i];
    }
}

static void verify_run_vartime(const void *scheme, chunk_shape shape, void *const *jobs) {
    verify_with_vartime(scheme, shape, jobs, NULL);
}

void ecc_ecdsa_verify(ecc_engine *engine, ecc_ecdsa_id curve, ecc_ecdsa_verify_job *jobs,
                      size_t n) {
    static const kernel VERIFY = {KERNEL_JOB(ecc_ecdsa_verify_job), verify_check,
                                  verify_run_vartime, NULL};
    ecc_kernel_run(engine, &VERIFY, scheme_of(curve), 0, jobs, n);
}

static const table_ops *table_ops_of(const ecc_engine *engine, const ecdsa_scheme *self) {
    return self ? &self->curve->variants[engine->variant]->verifying_table : NULL;
}

size_t ecc_ecdsa_table_bytes(const ecc_engine *engine, ecc_ecdsa_id curve) {
    return table_bytes_of(table_ops_of(engine, scheme_of(curve)));
}

static bool is_encoded_point(const void *scheme, ecc_bytes public_key) {
    return weierstrass_check_public(((const ecdsa_scheme *)scheme)->curve, public_key) == ECC_OK;
}

void ecc_ecdsa_table(ecc_engine *engine, ecc_ecdsa_id curve, ecc_key_table_job *jobs, size_t n) {
    const ecdsa_scheme *self = scheme_of(curve);
    const table_builder builder = {table_ops_of(engine, self), self, is_encoded_point};
    ecc_build_tables(engine, &builder, jobs, n);
}

/* The key was checked when its table was built. */
static ecc_status verify_fixed_check(const void *scheme, const void *untyped) {
    const ecc_ecdsa_verify_job *job = untyped;
    const ecc_status status = check_input(scheme, &job->input);
    return status != ECC_OK ? status : check_table(job->table);
}

static void verify_fixed_run_vartime(const void *scheme, chunk_shape shape, void *const *jobs) {
    const void *tables[CHUNK_JOBS];
    for (size_t i = 0; i < shape.n; i++) {
        tables[i] = ((const ecc_ecdsa_verify_job *)jobs[i])->table;
    }
    verify_with_vartime(scheme, shape, jobs, tables);
}

void ecc_ecdsa_verify_fixed(ecc_engine *engine, ecc_ecdsa_id curve, ecc_ecdsa_verify_job *jobs,
                            size_t n) {
    static const kernel VERIFY = {KERNEL_JOB(ecc_ecdsa_verify_job), verify_fixed_check,
                                  verify_fixed_run_vartime, NULL};
    ecc_kernel_run(engine, &VERIFY, scheme_of(curve), 0, jobs, n);
}
