/* The tables of public keys, and the kernels that read them. */
#ifndef ECC_TESTS_WORKLOADS_KEY_TABLE_H
#define ECC_TESTS_WORKLOADS_KEY_TABLE_H

#include <stdlib.h>

#include "base/variant.h"
#include "workloads/ecdsa.h"
#include "workloads/eddsa.h"
#include "workloads/hpke.h"
#include "workloads/schnorr.h"

/* Few, as the slow checks build their tables too, but neighbours differ. */
#define TABLED_KEYS 2

/* A table belongs to one variant, so those of a key are built when a call first needs them. */
typedef struct built_table {
    struct built_table *next;
    const char *kernel;
    int id;
    uint32_t variant;
    size_t key_len;
    uint8_t key[ECC_MAX_PUBLIC_KEY_BYTES];
    void *table; /* null if the key has none */
} built_table;

static built_table *built_table_of(const char *kernel, const ecc_engine *engine, int id,
                                   ecc_bytes key, bool *is_new) {
    static built_table *all;
    built_table *found = all;
    while (found &&
           !(found->kernel == kernel && found->id == id && found->variant == engine->variant &&
             found->key_len == key.len && memcmp(found->key, key.data, key.len) == 0)) {
        found = found->next;
    }
    *is_new = !found;
    if (!found) {
        found = malloc(sizeof *found);
        if (!found) {
            abort();
        }
        *found = (built_table){all, kernel, id, engine->variant, key.len, {0}, NULL};
        memcpy(found->key, key.data, key.len);
        all = found;
    }
    return found;
}

/* For the kernel ecc_FAMILY_table: its workload, and FAMILY_table_of. Building takes long, so all
 * but every eighth job of the workload is refused. Its tables differ by variant, so they are not
 * compared here but through the kernels that read them. */
#define TABLE_WORKLOAD(family, new_key)                                                            \
    static const void *family##_table_of(const ecc_engine *engine, int id, ecc_bytes key) {        \
        bool is_new;                                                                               \
        built_table *built = built_table_of(#family, engine, id, key, &is_new);                    \
        if (is_new) {                                                                              \
            ecc_engine builder = *engine;                                                          \
            ecc_key_table_job job = {.public_key = key};                                           \
            job.table =                                                                            \
                aligned_alloc(ECC_TABLE_ALIGNMENT, ecc_##family##_table_bytes(engine, id));        \
            ecc_##family##_table(&builder, id, &job, 1);                                           \
            built->table = job.status == ECC_OK ? job.table : (free(job.table), NULL);             \
        }                                                                                          \
        return built->table;                                                                       \
    }                                                                                              \
    static void prepare_##family##_table(trial *t, int id, ecc_key_table_job *job) {               \
        t->spoiled[t->job] = t->job % 8 != 0;                                                      \
        if (!t->spoiled[t->job]) {                                                                 \
            size_t len = 0;                                                                        \
            for (ecc_engine any = {0}; any.variant < VARIANT_COUNT; any.variant++) {               \
                const size_t own = ecc_##family##_table_bytes(&any, id);                           \
                len = own > len ? own : len;                                                       \
            }                                                                                      \
            uint8_t *room = new_region(t, PUBLIC_INPUT, len + ECC_TABLE_ALIGNMENT);                \
            job->public_key = new_key(t, id);                                                      \
            job->table = room + (-(uintptr_t)room % ECC_TABLE_ALIGNMENT);                          \
        }                                                                                          \
    }                                                                                              \
    WORKLOAD(family##_table, ecc_key_table_job)

/* As WORKLOAD, for a kernel whose jobs get the table of their field `key` just before each call. */
#define FIXED_WORKLOAD(name, job_type, family, key)                                                \
    static void prepare_any_##name(trial *t, int id, void *job) {                                  \
        prepare_##name(t, id, job);                                                                \
    }                                                                                              \
    static void call_##name(ecc_engine *engine, int id, void *untyped, size_t n) {                 \
        typedef job_type typed;                                                                    \
        typed *jobs = untyped;                                                                     \
        for (size_t i = 0; i < n; i++) {                                                           \
            jobs[i].table = family##_table_of(engine, id, jobs[i].key);                            \
        }                                                                                          \
        ecc_##name(engine, id, jobs, n);                                                           \
    }                                                                                              \
    static const workload name##_workload = {"ecc_" #name, sizeof(job_type),                       \
                                             offsetof(job_type, status), prepare_any_##name,       \
                                             call_##name}

/* Makes the next random bytes those of this job's key. Returns the state to go back to. */
static uint64_t draw_tabled_key(trial *t) {
    const uint64_t before = t->random;
    t->random = 1 + (t->job % TABLED_KEYS);
    return before;
}

/* The plain workload draws its key first. */
#define VERIFY_FIXED_WORKLOAD(family)                                                              \
    static void prepare_##family##_verify_fixed(trial *t, int id,                                  \
                                                ecc_##family##_verify_job *job) {                  \
        const uint64_t before = draw_tabled_key(t);                                                \
        prepare_##family##_verify(t, id, job);                                                     \
        t->random = before;                                                                        \
    }                                                                                              \
    FIXED_WORKLOAD(family##_verify_fixed, ecc_##family##_verify_job, family, public_key)

static ecc_bytes new_eddsa_public_key(trial *t, ecc_eddsa_id curve) {
    return (ecc_bytes){new_eddsa_key(t, curve)->public_key, ecc_eddsa_key_bytes(curve)};
}
TABLE_WORKLOAD(eddsa, new_eddsa_public_key);
VERIFY_FIXED_WORKLOAD(eddsa);

static ecc_bytes new_ecdsa_public_key(trial *t, ecc_ecdsa_id curve) {
    return new_key_pair(t, curve_of_keys(curve), PUBLIC_INPUT).public_key;
}
TABLE_WORKLOAD(ecdsa, new_ecdsa_public_key);
VERIFY_FIXED_WORKLOAD(ecdsa);

static ecc_bytes new_schnorr_public_key(trial *t, ecc_schnorr_id scheme) {
    return (ecc_bytes){new_schnorr_key(t, scheme)->public_key, ECC_SCHNORR_KEY_BYTES};
}
TABLE_WORKLOAD(schnorr, new_schnorr_public_key);
VERIFY_FIXED_WORKLOAD(schnorr);

static ecc_bytes new_dh_public_key(trial *t, ecc_dh_id curve) {
    return new_key_pair(t, curve, PUBLIC_INPUT).public_key;
}
TABLE_WORKLOAD(dhkem, new_dh_public_key);

static void prepare_dhkem_encap_fixed(trial *t, ecc_dh_id curve, ecc_dhkem_encap_job *job) {
    prepare_dhkem_encap(t, curve, job);
    const uint64_t before = draw_tabled_key(t);
    job->recipient_public_key = peer_key(t, curve);
    t->random = before;
}
FIXED_WORKLOAD(dhkem_encap_fixed, ecc_dhkem_encap_job, dhkem, recipient_public_key);

static void prepare_dhkem_auth_encap_fixed(trial *t, ecc_dh_id curve, ecc_dhkem_encap_job *job) {
    prepare_dhkem_encap_fixed(t, curve, job);
    job->sender = own_key_pair(t, curve);
}
FIXED_WORKLOAD(dhkem_auth_encap_fixed, ecc_dhkem_encap_job, dhkem, recipient_public_key);

/* clang-format off */
#define VERIFY_FIXED(family, id) LAYERED_ROW(family##_table, id), ROW(family##_verify_fixed, id)
#define ENCAP_FIXED(id)                                                                            \
    LAYERED_ROW(dhkem_table, id), ROW(dhkem_encap_fixed, id), LAYERED_ROW(dhkem_auth_encap_fixed, id)
#define KEY_TABLE_ROWS                                                                             \
    VERIFY_FIXED(eddsa, ECC_ED25519), VERIFY_FIXED(eddsa, ECC_ED448),                              \
    VERIFY_FIXED(ecdsa, ECC_ECDSA_P256), VERIFY_FIXED(ecdsa, ECC_ECDSA_P384),                      \
    VERIFY_FIXED(ecdsa, ECC_ECDSA_P521), VERIFY_FIXED(ecdsa, ECC_ECDSA_SECP256K1),                 \
    VERIFY_FIXED(schnorr, ECC_BIP340),                                                             \
    ENCAP_FIXED(ECC_X25519), ENCAP_FIXED(ECC_X448),                                                \
    ENCAP_FIXED(ECC_ECDH_P256), ENCAP_FIXED(ECC_ECDH_P384), ENCAP_FIXED(ECC_ECDH_P521)
/* clang-format on */

#endif
