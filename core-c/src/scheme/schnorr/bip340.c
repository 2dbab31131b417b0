/* Schnorr signatures on secp256k1 (BIP-340). */
#include "ecc/schnorr.h"

#include "curve/ops/schnorr_ops.h"
#include "generated/bip340.h"
#include "scheme/key_table/key_table.h"

#define BYTES ((size_t)ECC_SCHNORR_KEY_BYTES)

static const weierstrass_curve *curve_of(ecc_schnorr_id id) {
    return id == ECC_BIP340 ? &ecc_secp256k1 : NULL;
}

static const schnorr_ops *const VARIANTS[] = VARIANTS_OF(bip340);

static const schnorr_ops *schnorr_ops_of(chunk_shape shape) {
    return VARIANTS[ecc_variant_for(shape)];
}

/* Job i hashes heads[i]; and unless `keys` is null, keys[i] and messages[i] after it. */
typedef struct {
    const sha2_state *tag;
    const uint8_t *const *heads;
    const uint8_t *const *keys;
    const ecc_bytes *messages;
    uint8_t (*digests)[BYTES];
} tagged_inputs;

static void describe_input(const void *source, size_t i, hash_message *message) {
    const tagged_inputs *inputs = source;
    message_begin(message, inputs->digests[i], BYTES);
    message_append(message, (ecc_bytes){inputs->heads[i], BYTES});
    if (inputs->keys) {
        message_append(message, (ecc_bytes){inputs->keys[i], BYTES});
        message_append(message, inputs->messages[i]);
    }
    message->resume = inputs->tag;
}

static void tagged_hashes(chunk_shape shape, tagged_inputs inputs) {
    ecc_hash_batch(shape.engine,
                   &(hash_batch){HASH_SHA256, HASH_RESUME, shape.n, describe_input, &inputs, NULL});
}

static ecc_status keygen_check(const void *curve, const void *job) {
    return ecc_weierstrass_check_private(curve, ((const ecc_schnorr_keygen_job *)job)->private_key);
}

static void keygen_clear(const void *curve, void *job) {
    (void)curve;
    memset(((ecc_schnorr_keygen_job *)job)->key, 0, sizeof(ecc_schnorr_key));
}

static void keygen_run(const void *curve, chunk_shape shape, void *const *jobs) {
    scalar scalars[CHUNK_JOBS];
    uint8_t *public_keys[CHUNK_JOBS];
    for (size_t i = 0; i < shape.n; i++) {
        const ecc_schnorr_keygen_job *job = jobs[i];
        weierstrass_ops_of(curve, shape)->read_scalar(&scalars[i], job->private_key.data);
        public_keys[i] = job->key->public_key;
    }
    schnorr_ops_of(shape)->even_multiples(shape, scalars, public_keys);
    for (size_t i = 0; i < shape.n; i++) {
        scalar_to_big_endian(((ecc_schnorr_keygen_job *)jobs[i])->key->scalar, &scalars[i], BYTES);
    }
}

void ecc_schnorr_keygen(ecc_engine *engine, ecc_schnorr_id scheme, ecc_schnorr_keygen_job *jobs,
                        size_t n) {
    static const kernel KEYGEN = {KERNEL_JOB(ecc_schnorr_keygen_job), keygen_check, keygen_run,
                                  keygen_clear};
    ecc_kernel_run(engine, &KEYGEN, curve_of(scheme), SECP256K1_STACK_BYTES, jobs, n);
}

static ecc_status sign_check(const void *curve, const void *job) {
    (void)curve;
    return ((const ecc_schnorr_sign_job *)job)->aux.len == BYTES ? ECC_OK : ECC_SEED_LENGTH;
}

static void sign_clear(const void *curve, void *job) {
    (void)curve;
    memset(((ecc_schnorr_sign_job *)job)->signature, 0, ECC_SCHNORR_SIGNATURE_BYTES);
}

static void sign_run(const void *curve, chunk_shape shape, void *const *jobs) {
    const weierstrass_ops *integers = weierstrass_ops_of(curve, shape);
    const uint8_t *heads[CHUNK_JOBS];
    const uint8_t *keys[CHUNK_JOBS];
    ecc_bytes messages[CHUNK_JOBS];
    uint8_t *signatures[CHUNK_JOBS];
    uint8_t digests[CHUNK_JOBS][BYTES];
    for (size_t i = 0; i < shape.n; i++) {
        const ecc_schnorr_sign_job *job = jobs[i];
        heads[i] = job->aux.data;
        keys[i] = job->key->public_key;
        messages[i] = job->message;
        signatures[i] = job->signature;
    }
    tagged_hashes(shape, (tagged_inputs){&AUX_TAG, heads, NULL, NULL, digests});
    for (size_t i = 0; i < shape.n; i++) {
        const ecc_schnorr_key *key = ((const ecc_schnorr_sign_job *)jobs[i])->key;
        for (size_t at = 0; at < BYTES; at++) {
            digests[i][at] ^= key->scalar[at];
        }
        heads[i] = digests[i];
    }
    tagged_hashes(shape, (tagged_inputs){&NONCE_TAG, heads, keys, messages, digests});

    scalar nonces[CHUNK_JOBS];
    for (size_t i = 0; i < shape.n; i++) {
        integers->reduce_bytes(digests[i]);
        /* Public: BIP-340 fails on a nonce of zero, which nobody can bring about. */
        if (!declassify_mask(integers->read_scalar(&nonces[i], digests[i]))) {
            ((ecc_schnorr_sign_job *)jobs[i])->status = ECC_INVALID_SIGNATURE;
        }
        heads[i] = signatures[i];
    }
    schnorr_ops_of(shape)->even_multiples(shape, nonces, signatures);
    tagged_hashes(shape, (tagged_inputs){&CHALLENGE_TAG, heads, keys, messages, digests});
    for (size_t i = 0; i < shape.n; i++) {
        const ecc_schnorr_key *key = ((const ecc_schnorr_sign_job *)jobs[i])->key;
        schnorr_ops_of(shape)->respond(signatures[i] + BYTES, &nonces[i], digests[i], key->scalar);
    }
}

void ecc_schnorr_sign(ecc_engine *engine, ecc_schnorr_id scheme, ecc_schnorr_sign_job *jobs,
                      size_t n) {
    static const kernel SIGN = {KERNEL_JOB(ecc_schnorr_sign_job), sign_check, sign_run, sign_clear};
    ecc_kernel_run(engine, &SIGN, curve_of(scheme), SECP256K1_STACK_BYTES, jobs, n);
}

static ecc_status verify_check(const void *curve, const void *untyped) {
    const ecc_schnorr_verify_job *job = untyped;
    if (job->public_key.len != BYTES) {
        return ECC_PUBLIC_KEY_LENGTH;
    }
    uint8_t compressed[1 + BYTES] = {2};
    memcpy(compressed + 1, job->public_key.data, BYTES);
    return weierstrass_check_public(curve, (ecc_bytes){compressed, sizeof compressed});
}

/* `tables` is null for the plain kernel. */
static void verify_with_vartime(chunk_shape shape, void *const *jobs, const void *const *tables) {
    /* Stands in for a signature of the wrong length. Its s is out of range. */
    uint8_t malformed[ECC_SCHNORR_SIGNATURE_BYTES];
    memset(malformed, 0xff, sizeof malformed);
    const uint8_t *keys[CHUNK_JOBS];
    const uint8_t *signatures[CHUNK_JOBS];
    ecc_bytes messages[CHUNK_JOBS];
    for (size_t i = 0; i < shape.n; i++) {
        const ecc_schnorr_verify_job *job = jobs[i];
        keys[i] = job->public_key.data;
        signatures[i] = job->signature.len == sizeof malformed ? job->signature.data : malformed;
        messages[i] = job->message;
    }
    uint8_t challenges[CHUNK_JOBS][BYTES];
    tagged_hashes(shape, (tagged_inputs){&CHALLENGE_TAG, signatures, keys, messages, challenges});

    ecc_status verdicts[CHUNK_JOBS];
    const schnorr_verify_chunk chunk = {keys, signatures, (const uint8_t *)challenges, verdicts,
                                        tables};
    (tables ? VARIANTS[shape.engine->variant]->verify_fixed_vartime
            : schnorr_ops_of(shape)->verify_vartime)(shape, &chunk);
    for (size_t i = 0; i < shape.n; i++) {
        ((ecc_schnorr_verify_job *)jobs[i])->status = verdicts[i];
    }
}

static void verify_run_vartime(const void *curve, chunk_shape shape, void *const *jobs) {
    (void)curve;
    verify_with_vartime(shape, jobs, NULL);
}

void ecc_schnorr_verify(ecc_engine *engine, ecc_schnorr_id scheme, ecc_schnorr_verify_job *jobs,
                        size_t n) {
    static const kernel VERIFY = {KERNEL_JOB(ecc_schnorr_verify_job), verify_check,
                                  verify_run_vartime, NULL};
    ecc_kernel_run(engine, &VERIFY, curve_of(scheme), 0, jobs, n);
}

static const table_ops *table_ops_of(const ecc_engine *engine, ecc_schnorr_id scheme) {
    return curve_of(scheme) ? &VARIANTS[engine->variant]->table : NULL;
}

size_t ecc_schnorr_table_bytes(const ecc_engine *engine, ecc_schnorr_id scheme) {
    return table_bytes_of(table_ops_of(engine, scheme));
}

static bool is_x_coordinate(const void *curve, ecc_bytes public_key) {
    return verify_check(curve, &(ecc_schnorr_verify_job){.public_key = public_key}) == ECC_OK;
}

void ecc_schnorr_table(ecc_engine *engine, ecc_schnorr_id scheme, ecc_key_table_job *jobs,
                       size_t n) {
    const table_builder builder = {table_ops_of(engine, scheme), curve_of(scheme), is_x_coordinate};
    ecc_build_tables(engine, &builder, jobs, n);
}

static ecc_status verify_fixed_check(const void *curve, const void *untyped) {
    const ecc_status status = verify_check(curve, untyped);
    return status != ECC_OK ? status
                            : check_table(((const ecc_schnorr_verify_job *)untyped)->table);
}

static void verify_fixed_run_vartime(const void *curve, chunk_shape shape, void *const *jobs) {
    (void)curve;
    const void *tables[CHUNK_JOBS];
    for (size_t i = 0; i < shape.n; i++) {
        tables[i] = ((const ecc_schnorr_verify_job *)jobs[i])->table;
    }
    verify_with_vartime(shape, jobs, tables);
}

void ecc_schnorr_verify_fixed(ecc_engine *engine, ecc_schnorr_id scheme,
                              ecc_schnorr_verify_job *jobs, size_t n) {
    static const kernel VERIFY = {KERNEL_JOB(ecc_schnorr_verify_job), verify_fixed_check,
                                  verify_fixed_run_vartime, NULL};
    ecc_kernel_run(engine, &VERIFY, curve_of(scheme), 0, jobs, n);
}
