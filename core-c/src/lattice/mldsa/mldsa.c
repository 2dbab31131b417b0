/* The ML-DSA kernels: their checks, and the hashes that each job needs once. */
#include "base/secret.h"
#include "base/variant.h"
#include "hash/many.h"
#include "lattice/mldsa/hints.h"
#include "lattice/mldsa/ops.h"

#define KEYGEN_STACK_BYTES (88 * KIB)
#define SIGN_STACK_BYTES (44 * KIB) /* besides the scratch */

DECLARE_VARIANTS(mldsa_ops, mldsa)

/* A lone job fills the vectors too, so it keeps the engine's variant. */
static const mldsa_ops *ops_of(const ecc_engine *engine) {
    static const mldsa_ops *const OPS[] = VARIANTS_OF(mldsa);
    return OPS[engine->variant];
}

static const mldsa_set *set_of(ecc_mldsa_id id) {
    /* clang-format off */
    static const mldsa_set SETS[] = {
        [ECC_MLDSA_44] = {.k = 4, .l = 4, .tau = 39, .omega = 80, .eta = 2, .challenge_bytes = 32,
                          .gamma2 = (MLDSA_Q - 1) / 88, .z_bits = 18, .w1_bits = 6},
        [ECC_MLDSA_65] = {.k = 6, .l = 5, .tau = 49, .omega = 55, .eta = 4, .challenge_bytes = 48,
                          .gamma2 = (MLDSA_Q - 1) / 32, .z_bits = 20, .w1_bits = 4},
        [ECC_MLDSA_87] = {.k = 8, .l = 7, .tau = 60, .omega = 75, .eta = 2, .challenge_bytes = 64,
                          .gamma2 = (MLDSA_Q - 1) / 32, .z_bits = 20, .w1_bits = 4},
    };
    /* clang-format on */
    return (size_t)id < COUNT_OF(SETS) ? &SETS[id] : NULL;
}

static ecc_mldsa_sizes sizes_of(const mldsa_set *set) {
    const size_t public_part = expanded_public_bytes(set);
    return (ecc_mldsa_sizes){t1_offset(set->k), signature_bytes(set), public_part,
                             public_part + expanded_secret_bytes(set)};
}

ecc_mldsa_sizes ecc_mldsa_sizes_of(ecc_mldsa_id set) {
    return set_of(set) ? sizes_of(set_of(set)) : (ecc_mldsa_sizes){0};
}

/* Messages of up to four parts, whose 64-byte hashes go to different places. */
typedef struct {
    size_t parts_each;
    size_t count;
    ecc_bytes parts[4 * CHUNK_JOBS];
    uint8_t *to[CHUNK_JOBS];
} hash_list;

static void open_list(hash_list *list, size_t parts_each) {
    list->parts_each = parts_each;
    list->count = 0;
}

static void add_message(hash_list *list, uint8_t *to, const ecc_bytes *parts) {
    memcpy(&list->parts[list->count * list->parts_each], parts, list->parts_each * sizeof *parts);
    list->to[list->count++] = to;
}

static void hash_all(const ecc_engine *engine, const hash_list *list) {
    digest64 digests[CHUNK_JOBS];
    ecc_hash_many(engine, HASH_SHAKE256, list->count, list->parts, list->parts_each,
                  (uint8_t *)digests, sizeof *digests);
    for (size_t i = 0; i < list->count; i++) {
        memcpy(list->to[i], &digests[i], sizeof *digests);
    }
}

static ecc_status check_keygen(const void *scheme, const void *any) {
    (void)scheme;
    const ecc_mldsa_keygen_job *job = any;
    return job->seed.len == ECC_MLDSA_SEED_BYTES ? ECC_OK : ECC_PRIVATE_KEY_LENGTH;
}

NOINLINE void split_seeds(const mldsa_set *set, chunk_shape shape, void *const *jobs,
                          key_seeds *seeds) {
    const uint8_t dimensions[] = {(uint8_t)set->k, (uint8_t)set->l};
    ecc_bytes parts[CHUNK_JOBS][2];
    for (size_t i = 0; i < shape.n; i++) {
        parts[i][0] = ((const ecc_mldsa_keygen_job *)jobs[i])->seed;
        parts[i][1] = (ecc_bytes){dimensions, sizeof dimensions};
    }
    ecc_hash_many(shape.engine, HASH_SHAKE256, shape.n, (const ecc_bytes *)parts, 2,
                  (uint8_t *)seeds, sizeof *seeds);
}

NOINLINE void hash_new_keys(const mldsa_set *set, chunk_shape shape, void *const *jobs) {
    hash_list list;
    open_list(&list, 1);
    for (size_t i = 0; i < shape.n; i++) {
        const ecc_mldsa_keygen_job *job = jobs[i];
        expanded_public *key = job->expanded_private_key;
        if (key) {
            add_message(&list, key->tr, &(ecc_bytes){job->public_key, t1_offset(set->k)});
        }
    }
    hash_all(shape.engine, &list);
}

static void run_keygen(const void *scheme, chunk_shape shape, void *const *jobs) {
    key_seeds seeds[CHUNK_JOBS];
    split_seeds(scheme, shape, jobs, seeds);
    ops_of(shape.engine)->keygen(scheme, shape.n, jobs, seeds);
    hash_new_keys(scheme, shape, jobs);
}

static void clear_keygen(const void *scheme, void *any) {
    const ecc_mldsa_keygen_job *job = any;
    memset(job->public_key, 0, sizes_of(scheme).public_key);
    if (job->expanded_private_key) {
        memset(job->expanded_private_key, 0, sizes_of(scheme).expanded_private_key);
    }
}

void ecc_mldsa_keygen(ecc_engine *engine, ecc_mldsa_id set, ecc_mldsa_keygen_job *jobs, size_t n) {
    static const kernel entry = {KERNEL_JOB(ecc_mldsa_keygen_job), check_keygen, run_keygen,
                                 clear_keygen};
    ecc_kernel_run(engine, &entry, set_of(set), KEYGEN_STACK_BYTES, jobs, n);
}

static ecc_status check_expand(const void *scheme, const void *any) {
    const ecc_mldsa_expand_job *job = any;
    return job->public_key.len == sizes_of(scheme).public_key ? ECC_OK : ECC_PUBLIC_KEY_LENGTH;
}

static void run_expand(const void *scheme, chunk_shape shape, void *const *jobs) {
    ops_of(shape.engine)->expand(scheme, shape.n, jobs);
    hash_list list;
    open_list(&list, 1);
    for (size_t i = 0; i < shape.n; i++) {
        const ecc_mldsa_expand_job *job = jobs[i];
        add_message(&list, ((expanded_public *)job->expanded_public_key)->tr, &job->public_key);
    }
    hash_all(shape.engine, &list);
}

static void clear_expand(const void *scheme, void *any) {
    const ecc_mldsa_expand_job *job = any;
    memset(job->expanded_public_key, 0, sizes_of(scheme).expanded_public_key);
}

void ecc_mldsa_expand(ecc_engine *engine, ecc_mldsa_id set, ecc_mldsa_expand_job *jobs, size_t n) {
    static const kernel entry = {KERNEL_JOB(ecc_mldsa_expand_job), check_expand, run_expand,
                                 clear_expand};
    ecc_kernel_run(engine, &entry, set_of(set), 0, jobs, n);
}

static ecc_status check_input(const ecc_mldsa_input *input) {
    if (input->context.len > (input->is_mu ? 0 : ECC_MLDSA_MAX_CONTEXT_BYTES)) {
        return ECC_CONTEXT_LENGTH;
    }
    return input->is_mu && input->message.len != MU_BYTES ? ECC_DIGEST_LENGTH : ECC_OK;
}

/* Replaces each tr with mu = H(tr, 0, the context's length, the context, the message), or with the
 * mu that the job brings. */
NOINLINE void compute_mu(chunk_shape shape, const ecc_mldsa_input *const *inputs, digest64 *tr) {
    uint8_t headers[CHUNK_JOBS][2];
    hash_list list;
    open_list(&list, 4);
    for (size_t i = 0; i < shape.n; i++) {
        const ecc_mldsa_input *input = inputs[i];
        if (input->is_mu) {
            memcpy(&tr[i], input->message.data, MU_BYTES);
            continue;
        }
        headers[i][0] = 0;
        headers[i][1] = (uint8_t)input->context.len;
        const ecc_bytes parts[] = {
            {tr[i].bytes, TR_BYTES}, {headers[i], 2}, input->context, input->message};
        add_message(&list, tr[i].bytes, parts);
    }
    hash_all(shape.engine, &list);
}

static ecc_status check_sign(const void *scheme, const void *any) {
    (void)scheme;
    const ecc_mldsa_sign_job *job = any;
    return job->random.len == ECC_MLDSA_RANDOM_BYTES ? check_input(&job->input) : ECC_SEED_LENGTH;
}

/* rho'' = H(K, rnd, mu). */
NOINLINE void derive_mask_seeds(const mldsa_set *set, chunk_shape shape, void *const *jobs,
                                const digest64 *mu, digest64 *out) {
    ecc_bytes parts[CHUNK_JOBS][3];
    for (size_t i = 0; i < shape.n; i++) {
        const ecc_mldsa_sign_job *job = jobs[i];
        const expanded_secret *key = secret_part(set, job->expanded_private_key);
        parts[i][0] = (ecc_bytes){key->signing_seed, SIGNING_SEED_BYTES};
        parts[i][1] = job->random;
        parts[i][2] = (ecc_bytes){mu[i].bytes, MU_BYTES};
    }
    ecc_hash_many(shape.engine, HASH_SHAKE256, shape.n, (const ecc_bytes *)parts, 3, (uint8_t *)out,
                  sizeof *out);
}

static void run_sign(const void *scheme, chunk_shape shape, void *const *jobs) {
    const ecc_mldsa_input *inputs[CHUNK_JOBS];
    digest64 mu[CHUNK_JOBS];
    for (size_t i = 0; i < shape.n; i++) {
        const ecc_mldsa_sign_job *job = jobs[i];
        inputs[i] = &job->input;
        memcpy(&mu[i], ((const expanded_public *)job->expanded_private_key)->tr, TR_BYTES);
    }
    compute_mu(shape, inputs, mu);
    digest64 mask_seeds[CHUNK_JOBS];
    derive_mask_seeds(scheme, shape, jobs, mu, mask_seeds);
    ops_of(shape.engine)->sign(scheme, shape.lanes, shape.n, jobs, mu, mask_seeds);
}

static void clear_sign(const void *scheme, void *any) {
    memset(((ecc_mldsa_sign_job *)any)->signature, 0, signature_bytes(scheme));
}

void ecc_mldsa_sign(ecc_engine *engine, ecc_mldsa_id set, ecc_mldsa_sign_job *jobs, size_t n) {
    static const kernel entry = {KERNEL_JOB(ecc_mldsa_sign_job), check_sign, run_sign, clear_sign};
    const mldsa_set *known = set_of(set);
    const size_t scratch =
        known ? ops_of(engine)->sign_scratch_bytes(known, ecc_lanes_for(engine, n)) : 0;
    ecc_kernel_run(engine, &entry, known, SIGN_STACK_BYTES + scratch, jobs, n);
}

static ecc_status check_verify(const void *scheme, const void *any) {
    const mldsa_set *set = scheme;
    const ecc_mldsa_verify_job *job = any;
    if (!job->expanded_public_key && job->public_key.len != t1_offset(set->k)) {
        return ECC_PUBLIC_KEY_LENGTH;
    }
    const ecc_status status = check_input(&job->input);
    if (status != ECC_OK) {
        return status;
    }
    const bool well_formed =
        job->signature.len == signature_bytes(set) &&
        hints_are_well_formed_vartime(set, job->signature.data + z_offset(set, set->l));
    return well_formed ? ECC_OK : ECC_INVALID_SIGNATURE;
}

/* Fills tr for the jobs that need it. */
NOINLINE void find_key_hashes(chunk_shape shape, void *const *jobs, digest64 *tr) {
    hash_list list;
    open_list(&list, 1);
    for (size_t i = 0; i < shape.n; i++) {
        const ecc_mldsa_verify_job *job = jobs[i];
        const expanded_public *key = job->expanded_public_key;
        if (key) {
            memcpy(&tr[i], key->tr, TR_BYTES);
        } else if (!job->input.is_mu) {
            add_message(&list, tr[i].bytes, &job->public_key);
        }
    }
    hash_all(shape.engine, &list);
}

static void run_verify(const void *scheme, chunk_shape shape, void *const *jobs) {
    const ecc_mldsa_input *inputs[CHUNK_JOBS];
    for (size_t i = 0; i < shape.n; i++) {
        inputs[i] = &((const ecc_mldsa_verify_job *)jobs[i])->input;
    }
    digest64 mu[CHUNK_JOBS];
    find_key_hashes(shape, jobs, mu);
    compute_mu(shape, inputs, mu);
    ops_of(shape.engine)->verify(scheme, shape.n, jobs, mu);
}

void ecc_mldsa_verify(ecc_engine *engine, ecc_mldsa_id set, ecc_mldsa_verify_job *jobs, size_t n) {
    static const kernel entry = {KERNEL_JOB(ecc_mldsa_verify_job), check_verify, run_verify, NULL};
    ecc_kernel_run(engine, &entry, set_of(set), 0, jobs, n);
}
