/* HPKE (RFC 9180) up to the AEAD: DHKEM, the key schedule and exports. */
#ifndef ECC_HPKE_H
#define ECC_HPKE_H

#include "dh.h"
#include "hash.h"

#define ECC_HPKE_MAX_KEY_BYTES 32
#define ECC_HPKE_NONCE_BYTES 12

/* The length of the KEM's shared secret; `enc` is a public key of the curve. */
size_t ecc_dhkem_secret_bytes(ecc_dh_id curve);

typedef struct {
    ecc_bytes seed; /* at least as long as a private key */
    uint8_t *private_key;
    uint8_t *public_key;
    ecc_status status;
} ecc_dhkem_derive_job;

/* DeriveKeyPair. */
void ecc_dhkem_derive(ecc_engine *engine, ecc_dh_id curve, ecc_dhkem_derive_job *jobs, size_t n);

/* A private key with the public key that ecc_dh_keygen gave for it. */
typedef struct {
    ecc_bytes private_key;
    ecc_bytes public_key;
} ecc_dhkem_key_pair;

typedef struct {
    ecc_bytes ephemeral_private_key; /* fresh and random for every job */
    ecc_bytes recipient_public_key;
    ecc_dhkem_key_pair sender; /* read by ecc_dhkem_auth_encap alone */
    uint8_t *enc;
    uint8_t *shared_secret;
    ecc_status status;
    const void *table; /* the recipient's; read by the _fixed kernels alone */
} ecc_dhkem_encap_job;

void ecc_dhkem_encap(ecc_engine *engine, ecc_dh_id curve, ecc_dhkem_encap_job *jobs, size_t n);
void ecc_dhkem_auth_encap(ecc_engine *engine, ecc_dh_id curve, ecc_dhkem_encap_job *jobs, size_t n);

typedef struct {
    ecc_dhkem_key_pair recipient;
    ecc_bytes enc;
    ecc_bytes sender_public_key; /* read by ecc_dhkem_auth_decap alone */
    uint8_t *shared_secret;
    ecc_status status;
} ecc_dhkem_decap_job;

void ecc_dhkem_decap(ecc_engine *engine, ecc_dh_id curve, ecc_dhkem_decap_job *jobs, size_t n);
void ecc_dhkem_auth_decap(ecc_engine *engine, ecc_dh_id curve, ecc_dhkem_decap_job *jobs, size_t n);

/* The registered identifiers of a suite's KEM and AEAD. The KDF is a kernel's argument. */
typedef struct {
    uint16_t kem_id;
    uint16_t aead_id;
} ecc_hpke_suite;

typedef struct {
    ecc_hpke_suite suite;
    uint8_t mode; /* 0 base, 1 psk, 2 auth, 3 auth_psk */
    ecc_bytes shared_secret;
    ecc_bytes info;
    ecc_bytes psk;
    ecc_bytes psk_id;
    size_t key_bytes;         /* 0 for export-only: no key and no nonce are written */
    uint8_t *key;             /* key_bytes, at most ECC_HPKE_MAX_KEY_BYTES */
    uint8_t *base_nonce;      /* ECC_HPKE_NONCE_BYTES */
    uint8_t *exporter_secret; /* ecc_digest_bytes; null when not wanted */
    ecc_status status;
} ecc_hpke_schedule_job;

void ecc_hpke_schedule(ecc_engine *engine, ecc_hash_id kdf, ecc_hpke_schedule_job *jobs, size_t n);

typedef struct {
    ecc_hpke_suite suite;
    ecc_bytes exporter_secret;
    ecc_bytes context;
    size_t length; /* at most 255 digests */
    uint8_t *exported;
    ecc_status status;
} ecc_hpke_export_job;

void ecc_hpke_export(ecc_engine *engine, ecc_hash_id kdf, ecc_hpke_export_job *jobs, size_t n);

#endif
