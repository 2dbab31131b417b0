/* EdDSA key generation, signing and verification (RFC 8032, section 5). */
#include "scheme/eddsa/eddsa.h"

#include "ecc/sign.h"
#include "scheme/key_table/key_table.h"

/* The kernels' own arrays. */
#define EDDSA_STACK_BYTES (20 * KIB)
#define MAX_DIGEST_BYTES (2 * ECC_EDDSA_MAX_KEY_BYTES)

static const eddsa_scheme *scheme_of(ecc_eddsa_id curve) {
    static const eddsa_scheme *const SCHEMES[] = {
        [ECC_ED25519] = &ecc_ed25519,
        [ECC_ED448] = &ecc_ed448,
        [ECC_QDSA25519] = &ecc_qdsa25519,
        [ECC_QDSA25519_STRICT] = &ecc_qdsa25519_strict,
    };
    return (size_t)curve < COUNT_OF(SCHEMES) ? SCHEMES[curve] : NULL;
}

size_t ecc_eddsa_key_bytes(ecc_eddsa_id curve) {
    const eddsa_scheme *scheme = scheme_of(curve);
    return scheme ? scheme->key_bytes : 0;
}

void ecc_edwards_multiples(const eddsa_scheme *scheme, chunk_shape shape, const scalar *scalars,
                           uint8_t *const *products) {
    ops_of(scheme->curve, shape)->edwards_base(shape, scalars, products);
}

void ecc_edwards_verify_vartime(const eddsa_scheme *scheme, chunk_shape shape,
                                const verify_chunk *chunk) {
    ops_of(scheme->curve, shape)->edwards_verify_vartime(shape, chunk);
}

static void run_secret_kernel(ecc_engine *engine, const kernel *entry, const eddsa_scheme *scheme,
                              void *jobs, size_t n) {
    const size_t stack_bytes = scheme ? scheme->curve->stack_bytes + EDDSA_STACK_BYTES : 0;
    ecc_kernel_run(engine, entry, scheme, stack_bytes, jobs, n);
}

/* What a chunk signs or verifies: PH(M), and what dom() holds besides its fixed string. */
typedef struct {
    const ecc_eddsa_input *inputs[CHUNK_JOBS];
    ecc_bytes messages[CHUNK_JOBS];
    uint8_t prehashes[CHUNK_JOBS][ECC_EDDSA_PREHASH_BYTES];
} transcripts;

static bool is_plain(const ecc_eddsa_input *input) {
    return input->mode == ECC_EDDSA_PURE && input->context.len == 0;
}

static ecc_status check_input(const eddsa_scheme *scheme, const ecc_eddsa_input *input) {
    if ((unsigned)input->mode > ECC_EDDSA_PREHASHED ||
        (scheme->domain.len == 0 && !is_plain(input))) {
        return ECC_UNSUPPORTED;
    }
    if (input->mode == ECC_EDDSA_PREHASHED && input->message.len != ECC_EDDSA_PREHASH_BYTES) {
        return ECC_DIGEST_LENGTH;
    }
    return input->context.len > ECC_EDDSA_MAX_CONTEXT_BYTES ? ECC_CONTEXT_LENGTH : ECC_OK;
}

/* Fills in the messages, given the inputs. */
NOINLINE void prehash(const eddsa_scheme *scheme, chunk_shape shape, transcripts *signed_data) {
    ecc_bytes to_hash[CHUNK_JOBS];
    size_t count = 0;
    for (size_t i = 0; i < shape.n; i++) {
        const ecc_eddsa_input *input = signed_data->inputs[i];
        signed_data->messages[i] = input->message;
        if (input->mode == ECC_EDDSA_PREHASH) {
            signed_data->messages[i] =
                (ecc_bytes){signed_data->prehashes[count], ECC_EDDSA_PREHASH_BYTES};
            to_hash[count++] = input->message;
        }
    }
    if (count > 0) {
        ecc_hash_many(shape.engine, scheme->hash, count, to_hash, 1, signed_data->prehashes[0],
                      ECC_EDDSA_PREHASH_BYTES);
    }
}

static bool has_domain(const eddsa_scheme *scheme, const ecc_eddsa_input *input) {
    return scheme->plain_has_domain || !is_plain(input);
}

/* H(dom || first || second || PH(M)) as a challenge or, where `second` is null, as a nonce. */
NOINLINE void hash_to_scalars(const eddsa_scheme *scheme, chunk_shape shape, scalar *out,
                              const transcripts *signed_data, const uint8_t *const *first,
                              const uint8_t *const *second) {
    enum { MAX_PARTS = 6 };
    ecc_bytes parts[CHUNK_JOBS * MAX_PARTS];
    uint8_t flags[CHUNK_JOBS][2];
    uint8_t digests[CHUNK_JOBS * MAX_DIGEST_BYTES];
    bool any_domain = false;
    for (size_t i = 0; i < shape.n; i++) {
        any_domain |= has_domain(scheme, signed_data->inputs[i]);
    }

    ecc_bytes *part = parts;
    for (size_t i = 0; i < shape.n; i++) {
        const ecc_eddsa_input *input = signed_data->inputs[i];
        if (any_domain) {
            const bool present = has_domain(scheme, input);
            flags[i][0] = input->mode != ECC_EDDSA_PURE;
            flags[i][1] = (uint8_t)input->context.len;
            *part++ = (ecc_bytes){scheme->domain.data, present ? scheme->domain.len : 0};
            *part++ = (ecc_bytes){flags[i], present ? sizeof flags[i] : 0};
            *part++ = input->context;
        }
        *part++ = (ecc_bytes){first[i], scheme->key_bytes};
        if (second) {
            *part++ = (ecc_bytes){second[i], scheme->key_bytes};
        }
        *part++ = signed_data->messages[i];
    }
    const size_t parts_each = (any_domain ? 3 : 0) + (second ? 3 : 2);
    const size_t digest_bytes = 2 * scheme->key_bytes;
    ecc_hash_many(shape.engine, scheme->hash, shape.n, parts, parts_each, digests, digest_bytes);
    for (size_t i = 0; i < shape.n; i++) {
        (second ? scheme->challenge : scheme->reduce)(&out[i], digests + (i * digest_bytes));
    }
}

NOINLINE void challenges_without_signs(const eddsa_scheme *scheme, chunk_shape shape, scalar *out,
                                       const transcripts *signed_data,
                                       const uint8_t *const *commitments,
                                       const uint8_t *const *public_keys) {
    uint8_t unsigned_keys[CHUNK_JOBS][ECC_EDDSA_MAX_KEY_BYTES];
    const uint8_t *rows[CHUNK_JOBS];
    for (size_t i = 0; i < shape.n; i++) {
        rows[i] = memcpy(unsigned_keys[i], public_keys[i], scheme->key_bytes);
        unsigned_keys[i][scheme->key_bytes - 1] &= 0x7f;
    }
    hash_to_scalars(scheme, shape, out, signed_data, commitments, rows);
}

static void challenges_of(const eddsa_scheme *scheme, chunk_shape shape, scalar *out,
                          const transcripts *signed_data, const uint8_t *const *commitments,
                          const uint8_t *const *public_keys) {
    (scheme->key_sign_unhashed ? challenges_without_signs : hash_to_scalars)(
        scheme, shape, out, signed_data, commitments, public_keys);
}

static size_t scalar_bytes(const eddsa_scheme *scheme) {
    return (size_t)8 * scheme->order->words;
}

static ecc_status keygen_check(const void *untyped_scheme, const void *untyped) {
    const eddsa_scheme *scheme = untyped_scheme;
    const ecc_eddsa_keygen_job *job = untyped;
    return job->private_key.len == scheme->key_bytes ? ECC_OK : ECC_PRIVATE_KEY_LENGTH;
}

static void keygen_clear(const void *scheme, void *untyped) {
    (void)scheme;
    const ecc_eddsa_keygen_job *job = untyped;
    memset(job->key, 0, sizeof *job->key);
}

static void keygen_run(const void *untyped_scheme, chunk_shape shape, void *const *jobs) {
    const eddsa_scheme *scheme = untyped_scheme;
    const size_t digest_bytes = 2 * scheme->key_bytes;
    ecc_bytes private_keys[CHUNK_JOBS];
    uint8_t digests[CHUNK_JOBS * MAX_DIGEST_BYTES];
    for (size_t i = 0; i < shape.n; i++) {
        private_keys[i] = ((const ecc_eddsa_keygen_job *)jobs[i])->private_key;
    }
    ecc_hash_many(shape.engine, scheme->hash, shape.n, private_keys, 1, digests, digest_bytes);

    scalar scalars[CHUNK_JOBS];
    uint8_t *public_keys[CHUNK_JOBS];
    for (size_t i = 0; i < shape.n; i++) {
        ecc_eddsa_key *key = ((const ecc_eddsa_keygen_job *)jobs[i])->key;
        const uint8_t *digest = digests + (i * digest_bytes);
        clamp_scalar(scheme->curve, &scalars[i], digest + scheme->scalar_offset);
        memset(key, 0, sizeof *key);
        memcpy(key->scalar, scalars[i].word, scalar_bytes(scheme));
        memcpy(key->prefix, digest + (scheme->key_bytes - scheme->scalar_offset),
               scheme->key_bytes);
        public_keys[i] = key->public_key;
    }
    scheme->public_keys(scheme, shape, scalars, public_keys);
}

void ecc_eddsa_keygen(ecc_engine *engine, ecc_eddsa_id curve, ecc_eddsa_keygen_job *jobs,
                      size_t n) {
    static const kernel KEYGEN = {KERNEL_JOB(ecc_eddsa_keygen_job), keygen_check, keygen_run,
                                  keygen_clear};
    run_secret_kernel(engine, &KEYGEN, scheme_of(curve), jobs, n);
}

static ecc_status sign_check(const void *scheme, const void *untyped) {
    return check_input(scheme, &((const ecc_eddsa_sign_job *)untyped)->input);
}

static void sign_clear(const void *untyped_scheme, void *untyped) {
    const eddsa_scheme *scheme = untyped_scheme;
    const ecc_eddsa_sign_job *job = untyped;
    memset(job->signature, 0, 2 * scheme->key_bytes);
}

static void sign_run(const void *untyped_scheme, chunk_shape shape, void *const *jobs) {
    const eddsa_scheme *scheme = untyped_scheme;
    transcripts signed_data;
    const uint8_t *prefixes[CHUNK_JOBS];
    const uint8_t *public_keys[CHUNK_JOBS];
    uint8_t *signatures[CHUNK_JOBS];
    for (size_t i = 0; i < shape.n; i++) {
        const ecc_eddsa_sign_job *job = jobs[i];
        signed_data.inputs[i] = &job->input;
        prefixes[i] = job->key->prefix;
        public_keys[i] = job->key->public_key;
        signatures[i] = job->signature;
    }
    prehash(scheme, shape, &signed_data);

    scalar nonces[CHUNK_JOBS];
    scalar challenges[CHUNK_JOBS];
    hash_to_scalars(scheme, shape, nonces, &signed_data, prefixes, NULL);
    scheme->commitments(scheme, shape, nonces, signatures);
    challenges_of(scheme, shape, challenges, &signed_data, (const uint8_t *const *)signatures,
                  public_keys);
    for (size_t i = 0; i < shape.n; i++) {
        scalar secret;
        scalar s = {{0}};
        memcpy(secret.word, ((const ecc_eddsa_sign_job *)jobs[i])->key->scalar,
               ECC_EDDSA_MAX_KEY_BYTES - 1);
        scheme->mul_add(&s, &challenges[i], &secret, &nonces[i]);
        memcpy(signatures[i] + scheme->key_bytes, s.word, scheme->key_bytes);
    }
}

void ecc_eddsa_sign_as(ecc_engine *engine, const eddsa_scheme *scheme, ecc_eddsa_sign_job *jobs,
                       size_t n) {
    static const kernel SIGN = {KERNEL_JOB(ecc_eddsa_sign_job), sign_check, sign_run, sign_clear};
    run_secret_kernel(engine, &SIGN, scheme, jobs, n);
}

void ecc_eddsa_sign(ecc_engine *engine, ecc_eddsa_id curve, ecc_eddsa_sign_job *jobs, size_t n) {
    ecc_eddsa_sign_as(engine, scheme_of(curve), jobs, n);
}

static ecc_status verify_check(const void *untyped_scheme, const void *untyped) {
    const eddsa_scheme *scheme = untyped_scheme;
    const ecc_eddsa_verify_job *job = untyped;
    return job->public_key.len == scheme->key_bytes ? check_input(scheme, &job->input)
                                                    : ECC_PUBLIC_KEY_LENGTH;
}

/* Reads S, or sets it to zero when the signature has the wrong length or S is not below the order.
 */
static bool read_s_vartime(const eddsa_scheme *scheme, scalar *s, ecc_bytes signature) {
    *s = (scalar){{0}};
    if (signature.len == 2 * scheme->key_bytes) {
        memcpy(s->word, signature.data + scheme->key_bytes, scheme->key_bytes);
        for (int i = SCALAR_MAX_WORDS - 1; i >= 0; i--) {
            if (s->word[i] < scheme->order->value.word[i]) {
                return true;
            }
            if (s->word[i] > scheme->order->value.word[i]) {
                break;
            }
        }
    }
    *s = (scalar){{0}};
    return false;
}

/* A malformed signature still takes its lane, so that a key off the curve is always reported. */
static void verify_with_vartime(const eddsa_scheme *scheme, chunk_shape shape, void *const *jobs,
                                verify_function *equation, const void *const *tables) {
    transcripts signed_data;
    const uint8_t *public_keys[CHUNK_JOBS];
    const uint8_t *commitments[CHUNK_JOBS];
    scalar s[CHUNK_JOBS];
    bool well_formed[CHUNK_JOBS];
    for (size_t i = 0; i < shape.n; i++) {
        const ecc_eddsa_verify_job *job = jobs[i];
        signed_data.inputs[i] = &job->input;
        well_formed[i] = read_s_vartime(scheme, &s[i], job->signature);
        public_keys[i] = job->public_key.data;
        commitments[i] = well_formed[i] ? job->signature.data : public_keys[i];
    }
    prehash(scheme, shape, &signed_data);

    scalar challenges[CHUNK_JOBS];
    ecc_status verdicts[CHUNK_JOBS];
    challenges_of(scheme, shape, challenges, &signed_data, commitments, public_keys);
    const verify_chunk chunk = {s, challenges, public_keys, commitments, verdicts, tables};
    equation(scheme, shape, &chunk);
    for (size_t i = 0; i < shape.n; i++) {
        const bool malformed = verdicts[i] == ECC_OK && !well_formed[i];
        ((ecc_eddsa_verify_job *)jobs[i])->status = malformed ? ECC_INVALID_SIGNATURE : verdicts[i];
    }
}

static void verify_run_vartime(const void *untyped_scheme, chunk_shape shape, void *const *jobs) {
    const eddsa_scheme *scheme = untyped_scheme;
    verify_with_vartime(scheme, shape, jobs, scheme->verify_vartime, NULL);
}

void ecc_eddsa_verify(ecc_engine *engine, ecc_eddsa_id curve, ecc_eddsa_verify_job *jobs,
                      size_t n) {
    static const kernel VERIFY = {KERNEL_JOB(ecc_eddsa_verify_job), verify_check,
                                  verify_run_vartime, NULL};
    ecc_kernel_run(engine, &VERIFY, scheme_of(curve), 0, jobs, n);
}

/* Null for qDSA, whose equation is another. */
static const eddsa_scheme *scheme_with_tables(ecc_eddsa_id curve) {
    const eddsa_scheme *scheme = scheme_of(curve);
    return scheme && scheme->verify_vartime == ecc_edwards_verify_vartime ? scheme : NULL;
}

static const table_ops *table_ops_of(const ecc_engine *engine, const eddsa_scheme *scheme) {
    return scheme ? &scheme->curve->variants[engine->variant]->verifying_table : NULL;
}

size_t ecc_eddsa_table_bytes(const ecc_engine *engine, ecc_eddsa_id curve) {
    return table_bytes_of(table_ops_of(engine, scheme_with_tables(curve)));
}

static bool has_key_length(const void *scheme, ecc_bytes public_key) {
    return public_key.len == ((const eddsa_scheme *)scheme)->key_bytes;
}

void ecc_eddsa_table(ecc_engine *engine, ecc_eddsa_id curve, ecc_key_table_job *jobs, size_t n) {
    const eddsa_scheme *scheme = scheme_with_tables(curve);
    const table_builder builder = {table_ops_of(engine, scheme), scheme, has_key_length};
    ecc_build_tables(engine, &builder, jobs, n);
}

static ecc_status verify_fixed_check(const void *scheme, const void *untyped) {
    const ecc_status status = verify_check(scheme, untyped);
    return status != ECC_OK ? status : check_table(((const ecc_eddsa_verify_job *)untyped)->table);
}

static void fixed_equation_vartime(const eddsa_scheme *scheme, chunk_shape shape,
                                   const verify_chunk *chunk) {
    scheme->curve->variants[shape.engine->variant]->edwards_verify_fixed_vartime(shape, chunk);
}

static void verify_fixed_run_vartime(const void *scheme, chunk_shape shape, void *const *jobs) {
    const void *tables[CHUNK_JOBS];
    for (size_t i = 0; i < shape.n; i++) {
        tables[i] = ((const ecc_eddsa_verify_job *)jobs[i])->table;
    }
    verify_with_vartime(scheme, shape, jobs, fixed_equation_vartime, tables);
}

void ecc_eddsa_verify_fixed(ecc_engine *engine, ecc_eddsa_id curve, ecc_eddsa_verify_job *jobs,
                            size_t n) {
    static const kernel VERIFY = {KERNEL_JOB(ecc_eddsa_verify_job), verify_fixed_check,
                                  verify_fixed_run_vartime, NULL};
    ecc_kernel_run(engine, &VERIFY, scheme_with_tables(curve), 0, jobs, n);
}
