/* HPKE's key schedule (RFC 9180, 5.1) and secret export (5.3). */
#include "ecc/hpke.h"

#include "scheme/hpke/kdf.h"

#define MODE_HAS_PSK 1
#define LAST_MODE 3
#define MAX_SHARED_SECRET_BYTES 64 /* the smallest block, as ecc_hmac_keys needs */

typedef struct {
    ecc_hash_id hash;
    uint16_t id;
    size_t digest_bytes;
} hpke_kdf;

static const hpke_kdf KDFS[] = {
    [ECC_SHA256] = {ECC_SHA256, 0x0001, 32},
    [ECC_SHA384] = {ECC_SHA384, 0x0002, 48},
    [ECC_SHA512] = {ECC_SHA512, 0x0003, 64},
};

static const hpke_kdf *kdf_of(ecc_hash_id hash) {
    return (size_t)hash < COUNT_OF(KDFS) ? &KDFS[hash] : NULL;
}

INLINE suite_id hpke_suite_id(const hpke_kdf *kdf, ecc_hpke_suite suite) {
    return (suite_id){LABEL("HPKE"), 3, {suite.kem_id, kdf->id, suite.aead_id}};
}

static ecc_status check_schedule(const void *kdf, const void *any_job) {
    (void)kdf;
    const ecc_hpke_schedule_job *job = any_job;
    const bool has_psk = job->mode & MODE_HAS_PSK;
    /* VerifyPSKInputs. */
    if (job->mode > LAST_MODE || (job->psk.len > 0) != has_psk ||
        (job->psk_id.len > 0) != has_psk) {
        return ECC_UNSUPPORTED;
    }
    if (job->shared_secret.len == 0 || job->shared_secret.len > MAX_SHARED_SECRET_BYTES) {
        return ECC_PRIVATE_KEY_LENGTH;
    }
    return job->key_bytes > ECC_HPKE_MAX_KEY_BYTES ? ECC_OUTPUT_LENGTH : ECC_OK;
}

static void clear_schedule(const void *kdf, void *any_job) {
    const ecc_hpke_schedule_job *job = any_job;
    if (job->key_bytes > 0) {
        const bool fits = job->key_bytes <= ECC_HPKE_MAX_KEY_BYTES;
        memset(job->key, 0, fits ? job->key_bytes : ECC_HPKE_MAX_KEY_BYTES);
        memset(job->base_nonce, 0, ECC_HPKE_NONCE_BYTES);
    }
    if (job->exporter_secret) {
        memset(job->exporter_secret, 0, ((const hpke_kdf *)kdf)->digest_bytes);
    }
}

/* psk_id_hash or info_hash for a chunk, with the last one that was queued. */
typedef struct {
    uint8_t digests[CHUNK_JOBS][ECC_MAX_DIGEST_BYTES];
    const uint8_t *of_job[CHUNK_JOBS];
    ecc_hpke_suite last_suite;
    ecc_bytes last_input;
} context_hashes;

/* Neighbours share a hash if their inputs are empty or the same memory. Contents are not compared:
 * the time would tell one caller what another had sent. */
INLINE void hash_context(context_hashes *hashes, hmac_queue *queue, const hpke_kdf *kdf, size_t i,
                         ecc_hpke_suite suite, ecc_bytes label, ecc_bytes input) {
    if (i > 0 && suite.kem_id == hashes->last_suite.kem_id &&
        suite.aead_id == hashes->last_suite.aead_id && input.len == hashes->last_input.len &&
        (input.len == 0 || input.data == hashes->last_input.data)) {
        hashes->of_job[i] = hashes->of_job[i - 1];
        return;
    }
    hashes->last_suite = suite;
    hashes->last_input = input;
    hashes->of_job[i] = hashes->digests[i];
    hmac_add_input(labeled_extract(queue, hpke_suite_id(kdf, suite), ecc_hmac_empty_key(kdf->hash),
                                   label, hashes->digests[i], kdf->digest_bytes),
                   input);
}

typedef struct {
    const hpke_kdf *kdf;
    const ecc_hpke_schedule_job *job;
    const hmac_key *secret;
    const uint8_t *psk_id_hash;
    const uint8_t *info_hash;
} key_schedule;

INLINE void expand_secret(hmac_queue *queue, const key_schedule *schedule, ecc_bytes label,
                          uint8_t *out, size_t length) {
    const size_t digest_bytes = schedule->kdf->digest_bytes;
    hmac_call *call = labeled_expand(queue, hpke_suite_id(schedule->kdf, schedule->job->suite),
                                     schedule->secret, label, out, length);
    /* key_schedule_context */
    call->prefix[call->prefix_bytes++] = schedule->job->mode;
    hmac_add_input(call, (ecc_bytes){schedule->psk_id_hash, digest_bytes});
    hmac_add_input(call, (ecc_bytes){schedule->info_hash, digest_bytes});
}

static void run_schedule(const void *scheme, chunk_shape shape, void *const *jobs) {
    const hpke_kdf *kdf = scheme;
    context_hashes psk_id_hashes;
    context_hashes info_hashes;
    prk_set secrets;
    hmac_queue queue;
    hmac_queue_init(&queue, shape.engine, kdf->hash);

    for (size_t i = 0; i < shape.n; i++) {
        secrets.sources[i] = ((const ecc_hpke_schedule_job *)jobs[i])->shared_secret;
    }
    ecc_hmac_keys(shape.engine, kdf->hash, shape.n, secrets.sources, secrets.keys);
    for (size_t i = 0; i < shape.n; i++) {
        const ecc_hpke_schedule_job *job = jobs[i];
        hash_context(&psk_id_hashes, &queue, kdf, i, job->suite, LABEL("psk_id_hash"), job->psk_id);
        hash_context(&info_hashes, &queue, kdf, i, job->suite, LABEL("info_hash"), job->info);
        hmac_add_input(labeled_extract(&queue, hpke_suite_id(kdf, job->suite), &secrets.keys[i],
                                       LABEL("secret"), secrets.bytes[i], kdf->digest_bytes),
                       job->psk);
    }
    prk_set_finish(&secrets, &queue, shape.n);

    for (size_t i = 0; i < shape.n; i++) {
        const ecc_hpke_schedule_job *job = jobs[i];
        const key_schedule schedule = {kdf, job, &secrets.keys[i], psk_id_hashes.of_job[i],
                                       info_hashes.of_job[i]};
        if (job->key_bytes > 0) {
            expand_secret(&queue, &schedule, LABEL("key"), job->key, job->key_bytes);
            expand_secret(&queue, &schedule, LABEL("base_nonce"), job->base_nonce,
                          ECC_HPKE_NONCE_BYTES);
        }
        if (job->exporter_secret) {
            expand_secret(&queue, &schedule, LABEL("exp"), job->exporter_secret, kdf->digest_bytes);
        }
    }
    ecc_hmac_flush(&queue);
}

void ecc_hpke_schedule(ecc_engine *engine, ecc_hash_id kdf, ecc_hpke_schedule_job *jobs, size_t n) {
    static const kernel entry = {KERNEL_JOB(ecc_hpke_schedule_job), .check = check_schedule,
                                 .run = run_schedule, .clear = clear_schedule};
    const size_t stack_bytes = HPKE_KDF_STACK_BYTES + (2 * sizeof(context_hashes));
    ecc_kernel_run(engine, &entry, kdf_of(kdf), stack_bytes, jobs, n);
}

static ecc_status check_export(const void *scheme, const void *any_job) {
    const hpke_kdf *kdf = scheme;
    const ecc_hpke_export_job *job = any_job;
    if (job->exporter_secret.len != kdf->digest_bytes) {
        return ECC_DIGEST_LENGTH;
    }
    return job->length > 255 * kdf->digest_bytes ? ECC_OUTPUT_LENGTH : ECC_OK;
}

/* A refused length says nothing of the memory behind `exported`. */
static void clear_export(const void *scheme, void *any_job) {
    const ecc_hpke_export_job *job = any_job;
    if (job->length > 0 && job->length <= 255 * ((const hpke_kdf *)scheme)->digest_bytes) {
        memset(job->exported, 0, job->length);
    }
}

static void run_export(const void *scheme, chunk_shape shape, void *const *jobs) {
    const hpke_kdf *kdf = scheme;
    prk_set secrets;
    hmac_queue queue;
    hmac_queue_init(&queue, shape.engine, kdf->hash);
    for (size_t i = 0; i < shape.n; i++) {
        secrets.sources[i] = ((const ecc_hpke_export_job *)jobs[i])->exporter_secret;
    }
    ecc_hmac_keys(shape.engine, kdf->hash, shape.n, secrets.sources, secrets.keys);
    for (size_t i = 0; i < shape.n; i++) {
        const ecc_hpke_export_job *job = jobs[i];
        hmac_add_input(labeled_expand(&queue, hpke_suite_id(kdf, job->suite), &secrets.keys[i],
                                      LABEL("sec"), job->exported, job->length),
                       job->context);
    }
    ecc_hmac_flush(&queue);
}

void ecc_hpke_export(ecc_engine *engine, ecc_hash_id kdf, ecc_hpke_export_job *jobs, size_t n) {
    static const kernel entry = {KERNEL_JOB(ecc_hpke_export_job), .check = check_export,
                                 .run = run_export, .clear = clear_export};
    ecc_kernel_run(engine, &entry, kdf_of(kdf), HPKE_KDF_STACK_BYTES, jobs, n);
}
