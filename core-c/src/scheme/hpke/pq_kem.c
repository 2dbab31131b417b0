/* The kernels of ML-KEM and its hybrids: what they check, and how a job becomes a row of a chunk.
 */
#include "ecc/mlkem.h"

#include <string.h>

#include "hash/batch.h"
#include "scheme/hpke/hybrid.h"

#define MLKEM512 {.k = 2, .eta1 = 3, .du = 10, .dv = 4}
#define MLKEM768 {.k = 3, .eta1 = 2, .du = 10, .dv = 4}
#define MLKEM1024 {.k = 4, .eta1 = 2, .du = 11, .dv = 5}

static const pq_kem KEMS[] = {
    [ECC_MLKEM512] = {.kem_id = 0x0040, .lattice = MLKEM512},
    [ECC_MLKEM768] = {.kem_id = 0x0041, .lattice = MLKEM768},
    [ECC_MLKEM1024] = {.kem_id = 0x0042, .lattice = MLKEM1024},
    [ECC_MLKEM768_X25519] = {0x647a, MLKEM768, &ecc_x25519, 32, TEXT("\\.//^\\")},
    [ECC_MLKEM768_P256] = {0x0050, MLKEM768, &ecc_ecdh_p256, 128, TEXT("MLKEM768-P256")},
    [ECC_MLKEM1024_P384] = {0x0051, MLKEM1024, &ecc_ecdh_p384, 48, TEXT("MLKEM1024-P384")},
};

/* What a kernel's callbacks get. */
typedef struct {
    const pq_kem *kem;
    mlkem_operation operation;
    ecc_mlkem_sizes sizes;
} request;

static const pq_kem *kem_of(ecc_mlkem_id id) {
    return (size_t)id < COUNT_OF(KEMS) ? &KEMS[id] : NULL;
}

ecc_mlkem_sizes ecc_mlkem_sizes_of(ecc_mlkem_id kem) {
    const pq_kem *found = kem_of(kem);
    if (!found) {
        return (ecc_mlkem_sizes){0};
    }
    const ecc_dh_sizes curve = found->dh ? found->dh->sizes : (ecc_dh_sizes){0};
    const mlkem_layout at = mlkem_layout_of(&found->lattice);
    return (ecc_mlkem_sizes){
        .private_key = found->dh ? HYBRID_PRIVATE_KEY_BYTES : MLKEM_SEED_BYTES,
        .public_key = mlkem_public_key_bytes(&found->lattice) + curve.public_key,
        .ciphertext = mlkem_ciphertext_bytes(&found->lattice) + curve.public_key,
        .randomness = MLKEM_SHORT_BYTES + found->scalar_seed_bytes,
        .decapsulation_key = at.matrix,
        .expanded_key = at.end + curve.private_key + curve.public_key,
    };
}

static void run_kernel(ecc_engine *engine, const kernel *entry, ecc_mlkem_id id,
                       mlkem_operation operation, void *jobs, size_t n) {
    const request asked = {kem_of(id), operation, ecc_mlkem_sizes_of(id)};
    const pq_kem *kem = asked.kem;
    if (!kem || (kem->dh && operation == MLKEM_IMPORT)) {
        ecc_kernel_run(engine, entry, NULL, 0, jobs, n);
        return;
    }
    const unsigned lanes = ecc_lanes_for(engine, n);
    const size_t stack_bytes = kem->dh ? ecc_hybrid_stack_bytes(kem, operation, lanes)
                                       : ecc_mlkem_stack_bytes(&kem->lattice, operation, lanes);
    ecc_kernel_run(engine, entry, &asked, stack_bytes + sizeof(mlkem_chunk) + KIB, jobs, n);
}

/* Runs a chunk whose other columns are filled, and gives each job its status. */
static void run_chunk(const request *asked, chunk_shape shape, mlkem_chunk *chunk,
                      void *const *jobs, size_t status_offset) {
    memset(chunk->statuses, ECC_OK, sizeof chunk->statuses);
    if (asked->kem->dh) {
        ecc_hybrid_run(asked->kem, asked->operation, shape, chunk);
    } else {
        ecc_mlkem_run(&asked->kem->lattice, asked->operation, shape, chunk);
    }
    for (size_t i = 0; i < shape.n; i++) {
        *(ecc_status *)((uint8_t *)jobs[i] + status_offset) = chunk->statuses[i];
    }
}

/* The point that ends a hybrid's public key or ciphertext. */
static ecc_status check_point(const pq_kem *kem, ecc_bytes whole) {
    if (!kem->dh) {
        return ECC_OK;
    }
    const size_t len = kem->dh->sizes.public_key;
    return kem->dh->check_public(kem->dh, (ecc_bytes){whole.data + whole.len - len, len});
}

static ecc_status check_derive(const void *scheme, const void *any_job) {
    const request *asked = scheme;
    const ecc_mlkem_derive_job *job = any_job;
    return job->seed.len < asked->sizes.private_key ? ECC_SEED_LENGTH : ECC_OK;
}

static void clear_derive(const void *scheme, void *any_job) {
    const request *asked = scheme;
    memset(((const ecc_mlkem_derive_job *)any_job)->private_key, 0, asked->sizes.private_key);
}

typedef struct {
    void *const *jobs;
    uint8_t kem_id[2];
    uint8_t length[2];
} derivation;

/* SHAKE256's LabeledDerive, with an empty context. */
static void describe_derived(const void *source, size_t index, hash_message *message) {
    const derivation *all = source;
    const ecc_mlkem_derive_job *job = all->jobs[index];
    message_begin(message, job->private_key, all->length[1]);
    message_append(message, job->seed);
    message_append(message, LABEL("HPKE-v1KEM"));
    message_append(message, (ecc_bytes){all->kem_id, sizeof all->kem_id});
    message_append(message, LABEL("\0\15DeriveKeyPair"));
    message_append(message, (ecc_bytes){all->length, sizeof all->length});
}

static void run_derive(const void *scheme, chunk_shape shape, void *const *jobs) {
    const request *asked = scheme;
    const uint16_t id = asked->kem->kem_id;
    const derivation all = {jobs, {id >> 8, id & 0xff}, {0, (uint8_t)asked->sizes.private_key}};
    ecc_hash_batch(shape.engine,
                   &(hash_batch){HASH_SHAKE256, HASH_PLAIN, shape.n, describe_derived, &all, NULL});
}

void ecc_mlkem_derive(ecc_engine *engine, ecc_mlkem_id kem, ecc_mlkem_derive_job *jobs, size_t n) {
    static const kernel entry = {KERNEL_JOB(ecc_mlkem_derive_job), .check = check_derive,
                                 .run = run_derive, .clear = clear_derive};
    const request asked = {.kem = kem_of(kem), .sizes = ecc_mlkem_sizes_of(kem)};
    ecc_kernel_run(engine, &entry, asked.kem ? &asked : NULL, HASH_STACK_BYTES, jobs, n);
}

static ecc_status check_keygen(const void *scheme, const void *any_job) {
    const request *asked = scheme;
    const ecc_mlkem_keygen_job *job = any_job;
    return job->private_key.len != asked->sizes.private_key ? ECC_PRIVATE_KEY_LENGTH : ECC_OK;
}

static void clear_keygen(const void *scheme, void *any_job) {
    const request *asked = scheme;
    const ecc_mlkem_keygen_job *job = any_job;
    memset(job->public_key, 0, asked->sizes.public_key);
    if (job->expanded_key) {
        memset(job->expanded_key, 0, asked->sizes.expanded_key);
    }
}

static void run_keygen(const void *scheme, chunk_shape shape, void *const *jobs) {
    mlkem_chunk chunk;
    for (size_t i = 0; i < shape.n; i++) {
        const ecc_mlkem_keygen_job *job = jobs[i];
        chunk.keys[i] = job->private_key.data;
        chunk.outputs[i] = job->public_key;
        chunk.secrets[i] = job->expanded_key;
    }
    run_chunk(scheme, shape, &chunk, jobs, offsetof(ecc_mlkem_keygen_job, status));
}

void ecc_mlkem_keygen(ecc_engine *engine, ecc_mlkem_id kem, ecc_mlkem_keygen_job *jobs, size_t n) {
    static const kernel entry = {KERNEL_JOB(ecc_mlkem_keygen_job), .check = check_keygen,
                                 .run = run_keygen, .clear = clear_keygen};
    run_kernel(engine, &entry, kem, MLKEM_KEYGEN, jobs, n);
}

static ecc_status check_import(const void *scheme, const void *any_job) {
    const request *asked = scheme;
    const size_t len = ((const ecc_mlkem_import_job *)any_job)->decapsulation_key.len;
    return len != asked->sizes.decapsulation_key ? ECC_PRIVATE_KEY_LENGTH : ECC_OK;
}

static void clear_import(const void *scheme, void *any_job) {
    const request *asked = scheme;
    memset(((const ecc_mlkem_import_job *)any_job)->expanded_key, 0, asked->sizes.expanded_key);
}

static void run_import(const void *scheme, chunk_shape shape, void *const *jobs) {
    mlkem_chunk chunk;
    for (size_t i = 0; i < shape.n; i++) {
        const ecc_mlkem_import_job *job = jobs[i];
        chunk.keys[i] = job->decapsulation_key.data;
        chunk.secrets[i] = job->expanded_key;
    }
    run_chunk(scheme, shape, &chunk, jobs, offsetof(ecc_mlkem_import_job, status));
}

void ecc_mlkem_import(ecc_engine *engine, ecc_mlkem_id kem, ecc_mlkem_import_job *jobs, size_t n) {
    static const kernel entry = {KERNEL_JOB(ecc_mlkem_import_job), .check = check_import,
                                 .run = run_import, .clear = clear_import};
    run_kernel(engine, &entry, kem, MLKEM_IMPORT, jobs, n);
}

static ecc_status check_encap(const void *scheme, const void *any_job) {
    const request *asked = scheme;
    const ecc_mlkem_encap_job *job = any_job;
    if (job->public_key.len != asked->sizes.public_key) {
        return ECC_PUBLIC_KEY_LENGTH;
    }
    if (job->randomness.len != asked->sizes.randomness) {
        return ECC_SEED_LENGTH;
    }
    if (asked->kem->dh &&
        !ecc_hybrid_scalar(asked->kem, job->randomness.data + MLKEM_SHORT_BYTES)) {
        return ECC_INVALID_PRIVATE_KEY;
    }
    return check_point(asked->kem, job->public_key);
}

static void clear_encap(const void *scheme, void *any_job) {
    const request *asked = scheme;
    const ecc_mlkem_encap_job *job = any_job;
    memset(job->ciphertext, 0, asked->sizes.ciphertext);
    memset(job->shared_secret, 0, ECC_MLKEM_SECRET_BYTES);
}

static void run_encap(const void *scheme, chunk_shape shape, void *const *jobs) {
    mlkem_chunk chunk;
    for (size_t i = 0; i < shape.n; i++) {
        const ecc_mlkem_encap_job *job = jobs[i];
        chunk.keys[i] = job->public_key.data;
        chunk.inputs[i] = job->randomness.data;
        chunk.outputs[i] = job->ciphertext;
        chunk.secrets[i] = job->shared_secret;
    }
    run_chunk(scheme, shape, &chunk, jobs, offsetof(ecc_mlkem_encap_job, status));
}

void ecc_mlkem_encap(ecc_engine *engine, ecc_mlkem_id kem, ecc_mlkem_encap_job *jobs, size_t n) {
    static const kernel entry = {KERNEL_JOB(ecc_mlkem_encap_job), .check = check_encap,
                                 .run = run_encap, .clear = clear_encap};
    run_kernel(engine, &entry, kem, MLKEM_ENCAP, jobs, n);
}

static ecc_status check_decap(const void *scheme, const void *any_job) {
    const request *asked = scheme;
    const ecc_mlkem_decap_job *job = any_job;
    const bool expanded = asked->operation == MLKEM_DECAP;
    if (job->key.len != (expanded ? asked->sizes.expanded_key : asked->sizes.private_key)) {
        return ECC_PRIVATE_KEY_LENGTH;
    }
    if (job->ciphertext.len != asked->sizes.ciphertext) {
        return ECC_ENC_LENGTH;
    }
    return check_point(asked->kem, job->ciphertext);
}

static void clear_decap(const void *scheme, void *any_job) {
    (void)scheme;
    memset(((const ecc_mlkem_decap_job *)any_job)->shared_secret, 0, ECC_MLKEM_SECRET_BYTES);
}

static void run_decap(const void *scheme, chunk_shape shape, void *const *jobs) {
    mlkem_chunk chunk;
    for (size_t i = 0; i < shape.n; i++) {
        const ecc_mlkem_decap_job *job = jobs[i];
        chunk.keys[i] = job->key.data;
        chunk.inputs[i] = job->ciphertext.data;
        chunk.secrets[i] = job->shared_secret;
    }
    run_chunk(scheme, shape, &chunk, jobs, offsetof(ecc_mlkem_decap_job, status));
}

static const kernel DECAP = {KERNEL_JOB(ecc_mlkem_decap_job), .check = check_decap,
                             .run = run_decap, .clear = clear_decap};

void ecc_mlkem_decap(ecc_engine *engine, ecc_mlkem_id kem, ecc_mlkem_decap_job *jobs, size_t n) {
    run_kernel(engine, &DECAP, kem, MLKEM_DECAP_FROM_SEED, jobs, n);
}

void ecc_mlkem_decap_expanded(ecc_engine *engine, ecc_mlkem_id kem, ecc_mlkem_decap_job *jobs,
                              size_t n) {
    run_kernel(engine, &DECAP, kem, MLKEM_DECAP, jobs, n);
}
