/* DHKEM (RFC 9180, 4.1) over any Diffie-Hellman function. */
#include "ecc/hpke.h"

#include "scheme/dh/dh.h"
#include "scheme/hpke/kdf.h"
#include "scheme/key_table/key_table.h"

typedef struct {
    const dh_function *dh;
    size_t exchanges_each; /* 2 when authenticated */
    bool fixed;            /* each recipient has a table */
} dhkem;

/* A chunk of any of the four operations. A job's exchanges are neighbours, so that they share a
 * group of lanes. */
typedef struct {
    const uint8_t *private_keys[2 * CHUNK_JOBS];
    ecc_bytes peers[2 * CHUNK_JOBS];
    const void *tables[2 * CHUNK_JOBS]; /* of the peers */
    uint8_t *results[2 * CHUNK_JOBS];
    ecc_status statuses[2 * CHUNK_JOBS];
    uint8_t dh[CHUNK_JOBS][2 * ECC_MAX_SHARED_SECRET_BYTES];
    struct kem_job {
        const uint8_t *context[3]; /* enc, pkRm and pkSm */
        uint8_t *shared_secret;
        ecc_status *status;
    } jobs[CHUNK_JOBS];
} kem_chunk;

/* Null unless RFC 9180 has a KEM on the curve. */
static const dh_function *kem_function(ecc_dh_id curve) {
    const dh_function *dh = ecc_dh_function(curve);
    return dh && dh->kem_id != 0 ? dh : NULL;
}

size_t ecc_dhkem_secret_bytes(ecc_dh_id curve) {
    const dh_function *dh = kem_function(curve);
    return dh ? ecc_digest_bytes(dh->kem_hash) : 0;
}

INLINE suite_id kem_suite_id(const dh_function *dh) {
    return (suite_id){LABEL("KEM"), 1, {dh->kem_id}};
}

static void run_exchanges(const dhkem *kem, const ecc_engine *engine, kem_chunk *chunk,
                          size_t count) {
    const dh_function *dh = kem->dh;
    for (size_t done = 0; done < count;) {
        const chunk_shape shape = ecc_next_chunk(engine, count - done);
        if (kem->fixed) {
            dh->shared_fixed(dh, shape, chunk->private_keys + done, chunk->tables + done,
                             chunk->results + done, chunk->statuses + done);
        } else {
            dh->shared(dh, shape, chunk->private_keys + done, chunk->peers + done,
                       chunk->results + done, chunk->statuses + done);
        }
        done += shape.n;
    }
}

/* Not inlined: its scratch then shares stack with that of the exchanges. */
NOINLINE void extract_and_expand(const dhkem *kem, chunk_shape shape, const kem_chunk *chunk) {
    const dh_function *dh = kem->dh;
    const size_t digest_bytes = ecc_digest_bytes(dh->kem_hash);
    const hmac_key *no_salt = ecc_hmac_empty_key(dh->kem_hash);
    prk_set eae_prks;
    hmac_queue queue;
    hmac_queue_init(&queue, shape.engine, dh->kem_hash);
    for (size_t i = 0; i < shape.n; i++) {
        hmac_add_input(labeled_extract(&queue, kem_suite_id(dh), no_salt, LABEL("eae_prk"),
                                       eae_prks.bytes[i], digest_bytes),
                       (ecc_bytes){chunk->dh[i], kem->exchanges_each * dh->sizes.shared_secret});
    }
    prk_set_finish(&eae_prks, &queue, shape.n);
    for (size_t i = 0; i < shape.n; i++) {
        const struct kem_job *job = &chunk->jobs[i];
        hmac_call *call = labeled_expand(&queue, kem_suite_id(dh), &eae_prks.keys[i],
                                         LABEL("shared_secret"), job->shared_secret, digest_bytes);
        for (size_t key = 0; key <= kem->exchanges_each; key++) {
            hmac_add_input(call, (ecc_bytes){job->context[key], dh->sizes.public_key});
        }
    }
    ecc_hmac_flush(&queue);
}

/* Exchange `which`, 0 or 1, of job `i`; only an authenticated job has the second. */
static void set_exchange(const dhkem *kem, kem_chunk *chunk, size_t i, size_t which,
                         ecc_bytes private_key, ecc_bytes peer) {
    if (which < kem->exchanges_each) {
        const size_t at = (i * kem->exchanges_each) + which;
        chunk->private_keys[at] = private_key.data;
        chunk->peers[at] = peer;
        chunk->results[at] = chunk->dh[i] + (which * kem->dh->sizes.shared_secret);
    }
}

static void exchange_and_derive(const dhkem *kem, chunk_shape shape, kem_chunk *chunk) {
    run_exchanges(kem, shape.engine, chunk, shape.n * kem->exchanges_each);
    for (size_t i = 0; i < shape.n; i++) {
        const ecc_status *statuses = &chunk->statuses[i * kem->exchanges_each];
        *chunk->jobs[i].status =
            statuses[0] != ECC_OK ? statuses[0] : statuses[kem->exchanges_each - 1];
    }
    extract_and_expand(kem, shape, chunk);
}

/* kem_context holds keys as they are given, so each must have its one serialised length. */
static ecc_status check_public(const dh_function *dh, ecc_bytes key, ecc_status wrong_length) {
    return key.len == dh->sizes.public_key ? dh->check_public(dh, key) : wrong_length;
}

static ecc_status check_pair(const dh_function *dh, ecc_dhkem_key_pair pair, bool of_sender) {
    if (pair.private_key.len != dh->sizes.private_key) {
        return of_sender ? ECC_SENDER_KEY_LENGTH : ECC_PRIVATE_KEY_LENGTH;
    }
    if (pair.public_key.len != dh->sizes.public_key) {
        return of_sender ? ECC_SENDER_KEY_LENGTH : ECC_PUBLIC_KEY_LENGTH;
    }
    return dh->check_private(dh, pair.private_key);
}

static ecc_status check_encap(const void *scheme, const void *any_job) {
    const dhkem *kem = scheme;
    const ecc_dhkem_encap_job *job = any_job;
    ecc_status status = kem->dh->check_private(kem->dh, job->ephemeral_private_key);
    if (status == ECC_OK) {
        status = check_public(kem->dh, job->recipient_public_key, ECC_PUBLIC_KEY_LENGTH);
    }
    if (status == ECC_OK && kem->exchanges_each == 2) {
        status = check_pair(kem->dh, job->sender, true);
    }
    if (status == ECC_OK && kem->fixed) {
        status = check_table(job->table);
    }
    return status;
}

static void run_encap(const void *scheme, chunk_shape shape, void *const *jobs) {
    const dhkem *kem = scheme;
    kem_chunk chunk;
    for (size_t i = 0; i < shape.n; i++) {
        const ecc_dhkem_encap_job *job = jobs[i];
        chunk.private_keys[i] = job->ephemeral_private_key.data;
        chunk.results[i] = job->enc;
    }
    kem->dh->keygen(kem->dh, shape, chunk.private_keys, chunk.results);
    for (size_t i = 0; i < shape.n; i++) {
        ecc_dhkem_encap_job *job = jobs[i];
        const ecc_bytes recipient = job->recipient_public_key;
        set_exchange(kem, &chunk, i, 0, job->ephemeral_private_key, recipient);
        set_exchange(kem, &chunk, i, 1, job->sender.private_key, recipient);
        for (size_t which = 0; kem->fixed && which < kem->exchanges_each; which++) {
            chunk.tables[(i * kem->exchanges_each) + which] = job->table;
        }
        chunk.jobs[i] = (struct kem_job){{job->enc, recipient.data, job->sender.public_key.data},
                                         job->shared_secret,
                                         &job->status};
    }
    exchange_and_derive(kem, shape, &chunk);
}

static void clear_encap(const void *scheme, void *any_job) {
    const dh_function *dh = ((const dhkem *)scheme)->dh;
    const ecc_dhkem_encap_job *job = any_job;
    memset(job->enc, 0, dh->sizes.public_key);
    memset(job->shared_secret, 0, ecc_digest_bytes(dh->kem_hash));
}

static ecc_status check_decap(const void *scheme, const void *any_job) {
    const dhkem *kem = scheme;
    const ecc_dhkem_decap_job *job = any_job;
    ecc_status status = check_pair(kem->dh, job->recipient, false);
    if (status == ECC_OK) {
        status = check_public(kem->dh, job->enc, ECC_ENC_LENGTH);
    }
    if (status == ECC_OK && kem->exchanges_each == 2) {
        status = check_public(kem->dh, job->sender_public_key, ECC_SENDER_KEY_LENGTH);
    }
    return status;
}

static void run_decap(const void *scheme, chunk_shape shape, void *const *jobs) {
    const dhkem *kem = scheme;
    kem_chunk chunk;
    for (size_t i = 0; i < shape.n; i++) {
        ecc_dhkem_decap_job *job = jobs[i];
        const ecc_dhkem_key_pair recipient = job->recipient;
        set_exchange(kem, &chunk, i, 0, recipient.private_key, job->enc);
        set_exchange(kem, &chunk, i, 1, recipient.private_key, job->sender_public_key);
        chunk.jobs[i] = (struct kem_job){
            {job->enc.data, recipient.public_key.data, job->sender_public_key.data},
            job->shared_secret,
            &job->status};
    }
    exchange_and_derive(kem, shape, &chunk);
}

static void clear_decap(const void *scheme, void *any_job) {
    const dh_function *dh = ((const dhkem *)scheme)->dh;
    memset(((const ecc_dhkem_decap_job *)any_job)->shared_secret, 0,
           ecc_digest_bytes(dh->kem_hash));
}

static const kernel ENCAP = {KERNEL_JOB(ecc_dhkem_encap_job), .check = check_encap,
                             .run = run_encap, .clear = clear_encap};
static const kernel DECAP = {KERNEL_JOB(ecc_dhkem_decap_job), .check = check_decap,
                             .run = run_decap, .clear = clear_decap};

/* The curve and the KDF take turns below the kernel's own `frame_bytes`. */
static size_t stack_bytes_for(const dh_function *dh, size_t frame_bytes) {
    const size_t curve = dh ? dh->stack_bytes + HPKE_FRAME_BYTES : 0;
    return frame_bytes + (curve > HPKE_KDF_STACK_BYTES ? curve : HPKE_KDF_STACK_BYTES);
}

static void run_kem(ecc_engine *engine, const kernel *entry, dhkem kem, void *jobs, size_t n) {
    const size_t stack_bytes = stack_bytes_for(kem.dh, sizeof(kem_chunk));
    ecc_kernel_run(engine, entry, kem.dh ? &kem : NULL, stack_bytes, jobs, n);
}

void ecc_dhkem_encap(ecc_engine *engine, ecc_dh_id curve, ecc_dhkem_encap_job *jobs, size_t n) {
    run_kem(engine, &ENCAP, (dhkem){kem_function(curve), 1, false}, jobs, n);
}

void ecc_dhkem_auth_encap(ecc_engine *engine, ecc_dh_id curve, ecc_dhkem_encap_job *jobs,
                          size_t n) {
    run_kem(engine, &ENCAP, (dhkem){kem_function(curve), 2, false}, jobs, n);
}

void ecc_dhkem_decap(ecc_engine *engine, ecc_dh_id curve, ecc_dhkem_decap_job *jobs, size_t n) {
    run_kem(engine, &DECAP, (dhkem){kem_function(curve), 1, false}, jobs, n);
}

void ecc_dhkem_auth_decap(ecc_engine *engine, ecc_dh_id curve, ecc_dhkem_decap_job *jobs,
                          size_t n) {
    run_kem(engine, &DECAP, (dhkem){kem_function(curve), 2, false}, jobs, n);
}

size_t ecc_dhkem_table_bytes(const ecc_engine *engine, ecc_dh_id curve) {
    const dh_function *dh = kem_function(curve);
    return dh ? dh->table(dh, engine)->bytes : 0;
}

static bool is_peer(const void *scheme, ecc_bytes public_key) {
    const dh_function *dh = scheme;
    return dh->check_public(dh, public_key) == ECC_OK;
}

void ecc_dhkem_table(ecc_engine *engine, ecc_dh_id curve, ecc_key_table_job *jobs, size_t n) {
    const dh_function *dh = kem_function(curve);
    const table_builder builder = {dh ? dh->table(dh, engine) : NULL, dh, is_peer};
    ecc_build_tables(engine, &builder, jobs, n);
}

void ecc_dhkem_encap_fixed(ecc_engine *engine, ecc_dh_id curve, ecc_dhkem_encap_job *jobs,
                           size_t n) {
    run_kem(engine, &ENCAP, (dhkem){kem_function(curve), 1, true}, jobs, n);
}

void ecc_dhkem_auth_encap_fixed(ecc_engine *engine, ecc_dh_id curve, ecc_dhkem_encap_job *jobs,
                                size_t n) {
    run_kem(engine, &ENCAP, (dhkem){kem_function(curve), 2, true}, jobs, n);
}

static ecc_status check_derive(const void *scheme, const void *any_job) {
    const dh_function *dh = scheme;
    const ecc_dhkem_derive_job *job = any_job;
    return job->seed.len < dh->sizes.private_key ? ECC_SEED_LENGTH : ECC_OK;
}

/* Rejection sampling. Like the RFC, a job gives up after 256 candidates, which no seed will see. */
static void sample_private_keys(const dh_function *dh, hmac_queue *queue, const prk_set *dkp_prks,
                                void *const *jobs, size_t n) {
    size_t waiting[CHUNK_JOBS];
    for (size_t i = 0; i < n; i++) {
        waiting[i] = i;
    }
    for (unsigned attempt = 0; attempt <= UINT8_MAX && n > 0; attempt++) {
        const uint8_t counter = (uint8_t)attempt;
        for (size_t i = 0; i < n; i++) {
            const ecc_dhkem_derive_job *job = jobs[waiting[i]];
            hmac_add_input(labeled_expand(queue, kem_suite_id(dh), &dkp_prks->keys[waiting[i]],
                                          LABEL("candidate"), job->private_key,
                                          dh->sizes.private_key),
                           (ecc_bytes){&counter, 1});
        }
        ecc_hmac_flush(queue);
        size_t kept = 0;
        for (size_t i = 0; i < n; i++) {
            ecc_dhkem_derive_job *job = jobs[waiting[i]];
            job->status = accept_candidate(dh, job->private_key) ? ECC_OK : ECC_INVALID_PRIVATE_KEY;
            if (job->status != ECC_OK) {
                waiting[kept++] = waiting[i];
            }
        }
        n = kept;
    }
}

/* RFC 9180, 7.1.3. */
NOINLINE void derive_private_keys(const dh_function *dh, chunk_shape shape, void *const *jobs) {
    const size_t digest_bytes = ecc_digest_bytes(dh->kem_hash);
    prk_set dkp_prks;
    hmac_queue queue;
    hmac_queue_init(&queue, shape.engine, dh->kem_hash);
    for (size_t i = 0; i < shape.n; i++) {
        const ecc_dhkem_derive_job *job = jobs[i];
        hmac_add_input(labeled_extract(&queue, kem_suite_id(dh), ecc_hmac_empty_key(dh->kem_hash),
                                       LABEL("dkp_prk"), dkp_prks.bytes[i], digest_bytes),
                       job->seed);
    }
    prk_set_finish(&dkp_prks, &queue, shape.n);
    if (dh->candidate_mask) {
        sample_private_keys(dh, &queue, &dkp_prks, jobs, shape.n);
        return;
    }
    for (size_t i = 0; i < shape.n; i++) {
        const ecc_dhkem_derive_job *job = jobs[i];
        labeled_expand(&queue, kem_suite_id(dh), &dkp_prks.keys[i], LABEL("sk"), job->private_key,
                       dh->sizes.private_key);
    }
    ecc_hmac_flush(&queue);
}

static void run_derive(const void *scheme, chunk_shape shape, void *const *jobs) {
    const dh_function *dh = scheme;
    const uint8_t *private_keys[CHUNK_JOBS];
    uint8_t *public_keys[CHUNK_JOBS];
    derive_private_keys(dh, shape, jobs);
    for (size_t i = 0; i < shape.n; i++) {
        const ecc_dhkem_derive_job *job = jobs[i];
        private_keys[i] = job->private_key;
        public_keys[i] = job->public_key;
    }
    dh->keygen(dh, shape, private_keys, public_keys);
}

static void clear_derive(const void *scheme, void *any_job) {
    const dh_function *dh = scheme;
    const ecc_dhkem_derive_job *job = any_job;
    memset(job->private_key, 0, dh->sizes.private_key);
    memset(job->public_key, 0, dh->sizes.public_key);
}

void ecc_dhkem_derive(ecc_engine *engine, ecc_dh_id curve, ecc_dhkem_derive_job *jobs, size_t n) {
    static const kernel entry = {KERNEL_JOB(ecc_dhkem_derive_job), .check = check_derive,
                                 .run = run_derive, .clear = clear_derive};
    const dh_function *dh = kem_function(curve);
    ecc_kernel_run(engine, &entry, dh, stack_bytes_for(dh, KIB), jobs, n);
}
