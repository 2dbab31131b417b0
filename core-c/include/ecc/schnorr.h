/* Schnorr signatures on secp256k1 (BIP-340), of messages of any length. Taproot's tweaks and key
 * derivation are not offered.
 *
 * A private key is a big-endian scalar from 1 to the order less 1, and a public key the
 * x-coordinate of a point. */
#ifndef ECC_SCHNORR_H
#define ECC_SCHNORR_H

#include "engine.h"

#define ECC_SCHNORR_KEY_BYTES 32
#define ECC_SCHNORR_SIGNATURE_BYTES 64

typedef enum {
    ECC_BIP340,
} ecc_schnorr_id;

/* An expanded private key. Only ecc_schnorr_keygen may fill one: a signature under a public key
 * that does not belong to the scalar is not valid. */
typedef struct {
    uint8_t scalar[ECC_SCHNORR_KEY_BYTES]; /* of the point with an even y */
    uint8_t public_key[ECC_SCHNORR_KEY_BYTES];
} ecc_schnorr_key;

typedef struct {
    ecc_bytes private_key;
    ecc_schnorr_key *key;
    ecc_status status;
} ecc_schnorr_keygen_job;

void ecc_schnorr_keygen(ecc_engine *engine, ecc_schnorr_id scheme, ecc_schnorr_keygen_job *jobs,
                        size_t n);

typedef struct {
    const ecc_schnorr_key *key;
    ecc_bytes message; /* read twice: it must not change during the call */
    ecc_bytes aux;     /* 32 bytes, best fresh and random; else ECC_SEED_LENGTH */
    uint8_t *signature;
    ecc_status status;
} ecc_schnorr_sign_job;

void ecc_schnorr_sign(ecc_engine *engine, ecc_schnorr_id scheme, ecc_schnorr_sign_job *jobs,
                      size_t n);

typedef struct {
    ecc_bytes public_key;
    ecc_bytes message;
    ecc_bytes signature;
    ecc_status status; /* ECC_OK, ECC_INVALID_SIGNATURE, or a fault of the key */
    const void *table; /* the key's; read by ecc_schnorr_verify_fixed alone */
} ecc_schnorr_verify_job;

/* Variable time: every input is public. */
void ecc_schnorr_verify(ecc_engine *engine, ecc_schnorr_id scheme, ecc_schnorr_verify_job *jobs,
                        size_t n);

#endif
