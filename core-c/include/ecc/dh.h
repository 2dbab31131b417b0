/* Diffie-Hellman key generation and exchange. */
#ifndef ECC_DH_H
#define ECC_DH_H

#include "engine.h"

#define ECC_MAX_PRIVATE_KEY_BYTES 66
#define ECC_MAX_PUBLIC_KEY_BYTES 133
#define ECC_MAX_SHARED_SECRET_BYTES 66

/* On the NIST curves and secp256k1 a private key is a big-endian scalar from 1 to the order less 1.
 * A public key is a SEC 1 point, written uncompressed and read in either form. secp256k1 has no
 * DHKEM.
 *
 * GLS254 is not a standard, and has no DHKEM. Its private keys are such scalars too, and a public
 * key is a compressed point of prime order; see src/curve/gls254/README.md. */
typedef enum {
    ECC_X25519,
    ECC_X448,
    ECC_ECDH_P256,
    ECC_ECDH_P384,
    ECC_ECDH_P521,
    ECC_ECDH_GLS254,
    ECC_ECDH_SECP256K1,
} ecc_dh_id;

typedef struct {
    size_t private_key;
    size_t public_key;
    size_t shared_secret;
} ecc_dh_sizes;

/* All zero for an unknown curve. */
ecc_dh_sizes ecc_dh_sizes_of(ecc_dh_id curve);

/* Turns random bytes into `n` adjacent, uniform private keys, in place. False if any is out of
 * range, which has a chance below 2^-32 a key: draw them all again. */
bool ecc_dh_keys_from_random(ecc_dh_id curve, uint8_t *keys, size_t n);

typedef struct {
    ecc_bytes private_key;
    uint8_t *public_key;
    ecc_status status;
} ecc_dh_keygen_job;

/* Derives the public key of each private key. The caller brings the randomness. */
void ecc_dh_keygen(ecc_engine *engine, ecc_dh_id curve, ecc_dh_keygen_job *jobs, size_t n);

typedef struct {
    ecc_bytes given;
    uint8_t *public_key;
    ecc_status status;
} ecc_dh_normalize_job;

/* Checks that each SEC 1 key is on its curve, and writes it uncompressed. Other keys are copied,
 * those of GLS254 if they are valid. */
void ecc_dh_normalize(ecc_engine *engine, ecc_dh_id curve, ecc_dh_normalize_job *jobs, size_t n);

typedef struct {
    ecc_bytes private_key;
    ecc_bytes peer_public_key;
    uint8_t *shared_secret;
    ecc_status status;
} ecc_dh_shared_job;

void ecc_dh_shared(ecc_engine *engine, ecc_dh_id curve, ecc_dh_shared_job *jobs, size_t n);

#endif
