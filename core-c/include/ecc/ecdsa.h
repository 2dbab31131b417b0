/* ECDSA (FIPS 186-5) with the deterministic nonces of RFC 6979.
 *
 * Keys are those of ecc_dh_keygen on the same curve: a big-endian scalar of fixed width, and a
 * SEC 1 point, compressed or not. A signature is r, then s, each as wide as a private key.
 *
 * secp256k1 follows libsecp256k1: nonces come from SHA-256 whatever the hash, and s is in the lower
 * half of its range. A recovery byte, 0 or 1, follows s; the first 64 bytes are the plain
 * signature. Verification takes both lengths. With the byte, it must be right and s must be low. */
#ifndef ECC_ECDSA_H
#define ECC_ECDSA_H

#include "hash.h"

#define ECC_ECDSA_MAX_SIGNATURE_BYTES 132

typedef enum {
    ECC_ECDSA_P256,
    ECC_ECDSA_P384,
    ECC_ECDSA_P521,
    ECC_ECDSA_SECP256K1,
} ecc_ecdsa_id;

/* 0 for an unknown curve. */
size_t ecc_ecdsa_signature_bytes(ecc_ecdsa_id curve);

typedef struct {
    ecc_bytes message;
    ecc_hash_id hash; /* SHA-2, or on secp256k1 also Keccak-256 */
    bool is_digest;   /* `message` is already the digest, and has its length */
} ecc_ecdsa_input;

typedef struct {
    ecc_bytes private_key;
    ecc_ecdsa_input input;
    uint8_t *signature;
    ecc_status status;
} ecc_ecdsa_sign_job;

/* On the NIST curves, s is not moved to the lower half of its range. */
void ecc_ecdsa_sign(ecc_engine *engine, ecc_ecdsa_id curve, ecc_ecdsa_sign_job *jobs, size_t n);

typedef struct {
    ecc_bytes public_key;
    ecc_ecdsa_input input;
    ecc_bytes signature;
    ecc_status status; /* ECC_OK, ECC_INVALID_SIGNATURE, or a fault of the key or the input */
    const void *table; /* the key's; read by ecc_ecdsa_verify_fixed alone */
} ecc_ecdsa_verify_job;

/* Variable time: every input is public. */
void ecc_ecdsa_verify(ecc_engine *engine, ecc_ecdsa_id curve, ecc_ecdsa_verify_job *jobs, size_t n);

#endif
