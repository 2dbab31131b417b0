/* DHKEM, the key schedule and exports. */
#ifndef ECC_TESTS_WORKLOADS_HPKE_H
#define ECC_TESTS_WORKLOADS_HPKE_H

#include "workloads/dh.h"

static void prepare_dhkem_derive(trial *t, ecc_dh_id curve, ecc_dhkem_derive_job *job) {
    const ecc_dh_sizes sizes = ecc_dh_sizes_of(curve);
    job->seed = secret_bytes(t, spoil_early(t) ? 3 : sizes.private_key + message_length(t));
    job->private_key = new_region(t, SECRET_OUTPUT, sizes.private_key);
    job->public_key = new_region(t, PUBLIC_OUTPUT, sizes.public_key);
}
WORKLOAD(dhkem_derive, ecc_dhkem_derive_job);

static void prepare_dhkem_encap(trial *t, ecc_dh_id curve, ecc_dhkem_encap_job *job) {
    job->ephemeral_private_key = own_key_pair(t, curve).private_key;
    job->recipient_public_key = peer_key(t, curve);
    job->enc = new_region(t, PUBLIC_OUTPUT, ecc_dh_sizes_of(curve).public_key);
    job->shared_secret = new_region(t, SECRET_OUTPUT, ecc_dhkem_secret_bytes(curve));
}
WORKLOAD(dhkem_encap, ecc_dhkem_encap_job);

static void prepare_dhkem_auth_encap(trial *t, ecc_dh_id curve, ecc_dhkem_encap_job *job) {
    prepare_dhkem_encap(t, curve, job);
    job->sender = own_key_pair(t, curve);
}
WORKLOAD(dhkem_auth_encap, ecc_dhkem_encap_job);

static void prepare_dhkem_decap(trial *t, ecc_dh_id curve, ecc_dhkem_decap_job *job) {
    job->recipient = own_key_pair(t, curve);
    job->enc = peer_key(t, curve);
    job->shared_secret = new_region(t, SECRET_OUTPUT, ecc_dhkem_secret_bytes(curve));
}
WORKLOAD(dhkem_decap, ecc_dhkem_decap_job);

/* Here it is the second exchange that fails. */
static void prepare_dhkem_auth_decap(trial *t, ecc_dh_id curve, ecc_dhkem_decap_job *job) {
    prepare_dhkem_decap(t, curve, job);
    job->sender_public_key = job->enc;
    job->enc = new_key_pair(t, curve, PUBLIC_INPUT).public_key;
}
WORKLOAD(dhkem_auth_decap, ecc_dhkem_decap_job);

static void prepare_hpke_schedule(trial *t, ecc_hash_id kdf, ecc_hpke_schedule_job *job) {
    const bool export_only = t->job % 7 == 6;
    job->suite = (ecc_hpke_suite){0x20, export_only ? 0xffff : 1};
    job->mode = (t->job / 3) % 4;
    job->shared_secret = secret_bytes(t, t->job % 2 ? 64 : 32);
    job->info = public_bytes(t, message_length(t));
    if (job->mode % 2 == 1) {
        job->psk = secret_bytes(t, 32 + message_length(t));
        job->psk_id = public_bytes(t, 1 + t->job);
    }
    job->mode ^= spoil_early(t);
    if (!export_only) {
        job->key_bytes = t->job % 2 ? 16 : 32;
        job->key = new_region(t, SECRET_OUTPUT, job->key_bytes);
        job->base_nonce = new_region(t, SECRET_OUTPUT, ECC_HPKE_NONCE_BYTES);
    }
    if (t->job % 3 == 0) {
        job->exporter_secret = new_region(t, SECRET_OUTPUT, ecc_digest_bytes(kdf));
    }
}
WORKLOAD(hpke_schedule, ecc_hpke_schedule_job);

static void prepare_hpke_export(trial *t, ecc_hash_id kdf, ecc_hpke_export_job *job) {
    job->suite = (ecc_hpke_suite){0x20, 1};
    job->exporter_secret = secret_bytes(t, ecc_digest_bytes(kdf) - spoil_early(t));
    job->context = public_bytes(t, 3 * t->job);
    job->length = message_length(t);
    job->exported = new_region(t, SECRET_OUTPUT, job->length);
}
WORKLOAD(hpke_export, ecc_hpke_export_job);

/* clang-format off */
#define KDF(id) ROW(hpke_schedule, id), ROW(hpke_export, id)
#define DHKEM(id)                                                                                  \
    LAYERED_ROW(dhkem_derive, id), LAYERED_ROW(dhkem_encap, id),                                   \
        LAYERED_ROW(dhkem_auth_encap, id), LAYERED_ROW(dhkem_decap, id),                           \
        LAYERED_ROW(dhkem_auth_decap, id)
#define HPKE_ROWS                                                                                  \
    KDF(ECC_SHA256), KDF(ECC_SHA384), KDF(ECC_SHA512),                                             \
    DHKEM(ECC_X25519), DHKEM(ECC_X448),                                                            \
    DHKEM(ECC_ECDH_P256), DHKEM(ECC_ECDH_P384),                                                    \
    DHKEM(ECC_ECDH_P521)
/* clang-format on */

#endif
