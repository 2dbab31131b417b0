/* EdDSA (RFC 8032), and qDSA through the same kernels. */
#ifndef ECC_SIGN_H
#define ECC_SIGN_H

#include "engine.h"

#define ECC_EDDSA_MAX_KEY_BYTES 57
#define ECC_EDDSA_MAX_CONTEXT_BYTES 255
#define ECC_EDDSA_PREHASH_BYTES 64

typedef enum {
    ECC_ED25519,
    ECC_ED448,
    /* qDSA, which has no context and no prehash. Verification accepts both s and -s, except in the
     * strict form, whose public key has its sign in the top bit. */
    ECC_QDSA25519,
    ECC_QDSA25519_STRICT,
} ecc_eddsa_id;

/* The length of a private or public key; a signature is twice as long. 0 for an unknown curve. */
size_t ecc_eddsa_key_bytes(ecc_eddsa_id curve);

/* An expanded private key. Only ecc_eddsa_keygen may fill one: signing with a public key that does
 * not belong to the scalar gives the scalar away. Each field holds ecc_eddsa_key_bytes. */
typedef struct {
    uint8_t scalar[ECC_EDDSA_MAX_KEY_BYTES];
    uint8_t prefix[ECC_EDDSA_MAX_KEY_BYTES];
    uint8_t public_key[ECC_EDDSA_MAX_KEY_BYTES];
} ecc_eddsa_key;

typedef struct {
    ecc_bytes private_key;
    ecc_eddsa_key *key;
    ecc_status status;
} ecc_eddsa_keygen_job;

void ecc_eddsa_keygen(ecc_engine *engine, ecc_eddsa_id curve, ecc_eddsa_keygen_job *jobs, size_t n);

typedef enum {
    ECC_EDDSA_PURE,      /* a non-empty context selects Ed25519ctx */
    ECC_EDDSA_PREHASH,   /* the ph variant, of a message */
    ECC_EDDSA_PREHASHED, /* the ph variant; `message` is already PH(message) */
} ecc_eddsa_mode;

typedef struct {
    ecc_bytes message;
    ecc_bytes context;
    ecc_eddsa_mode mode;
} ecc_eddsa_input;

typedef struct {
    const ecc_eddsa_key *key;
    ecc_eddsa_input input; /* read twice: it must not change during the call */
    uint8_t *signature;
    ecc_status status;
} ecc_eddsa_sign_job;

void ecc_eddsa_sign(ecc_engine *engine, ecc_eddsa_id curve, ecc_eddsa_sign_job *jobs, size_t n);

typedef struct {
    ecc_bytes public_key;
    ecc_eddsa_input input;
    ecc_bytes signature;
    ecc_status status; /* ECC_OK, ECC_INVALID_SIGNATURE, or a fault of the key or the input */
    const void *table; /* the key's; read by ecc_eddsa_verify_fixed alone */
} ecc_eddsa_verify_job;

/* A key of small order fails in every scheme and encoding: with ECC_LOW_ORDER_POINT, or with
 * ECC_INVALID_POINT where the scheme does not decode it. Otherwise EdDSA gives OpenSSL's verdict.
 * Ed25519: cofactorless, R compared as bytes, S below the order, non-canonical keys accepted.
 * Ed448: cofactored, S below the order, the key and R canonical and with x other than 0. Variable
 * time: every input is public. */
void ecc_eddsa_verify(ecc_engine *engine, ecc_eddsa_id curve, ecc_eddsa_verify_job *jobs, size_t n);

#endif
