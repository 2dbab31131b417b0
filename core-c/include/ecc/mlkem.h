/* ML-KEM (FIPS 203), alone and in the hybrids that HPKE has (draft-ietf-hpke-pq).
 *
 * A private key is a seed: d then z for ML-KEM alone, and 32 bytes for a hybrid. A hybrid's public
 * key and ciphertext are those of ML-KEM, each followed by a point; SEC 1 points are uncompressed.
 */
#ifndef ECC_MLKEM_H
#define ECC_MLKEM_H

#include "engine.h"

#define ECC_MLKEM_SECRET_BYTES 32

typedef enum {
    ECC_MLKEM512,
    ECC_MLKEM768,
    ECC_MLKEM1024,
    ECC_MLKEM768_X25519, /* X-Wing */
    ECC_MLKEM768_P256,
    ECC_MLKEM1024_P384,
} ecc_mlkem_id;

/* An expanded key is all that decapsulation derives from a private key. It begins with FIPS 203's
 * decapsulation key. The rest suits any engine of this version, and is not for storage. */
typedef struct {
    size_t private_key;
    size_t public_key;
    size_t ciphertext;
    size_t randomness;
    size_t decapsulation_key;
    size_t expanded_key;
} ecc_mlkem_sizes;

/* All zero for an unknown KEM. */
ecc_mlkem_sizes ecc_mlkem_sizes_of(ecc_mlkem_id kem);

typedef struct {
    ecc_bytes seed; /* at least as long as a private key */
    uint8_t *private_key;
    ecc_status status;
} ecc_mlkem_derive_job;

/* The private key of HPKE's DeriveKeyPair. */
void ecc_mlkem_derive(ecc_engine *engine, ecc_mlkem_id kem, ecc_mlkem_derive_job *jobs, size_t n);

typedef struct {
    ecc_bytes private_key;
    uint8_t *public_key;
    uint8_t *expanded_key; /* null when not wanted */
    ecc_status status;
} ecc_mlkem_keygen_job;

/* The caller brings the randomness: any string of the right length is a private key. */
void ecc_mlkem_keygen(ecc_engine *engine, ecc_mlkem_id kem, ecc_mlkem_keygen_job *jobs, size_t n);

typedef struct {
    ecc_bytes decapsulation_key;
    uint8_t *expanded_key;
    ecc_status status;
} ecc_mlkem_import_job;

/* Expands keys that come without their seeds; not for the hybrids. A key whose public key fails the
 * modulus check or has another hash gets ECC_INVALID_PRIVATE_KEY. */
void ecc_mlkem_import(ecc_engine *engine, ecc_mlkem_id kem, ecc_mlkem_import_job *jobs, size_t n);

typedef struct {
    ecc_bytes public_key;
    ecc_bytes randomness; /* fresh for every job: ML-KEM's message, then a hybrid's scalar seed */
    uint8_t *ciphertext;
    uint8_t *shared_secret;
    ecc_status status;
} ecc_mlkem_encap_job;

/* A key with a coefficient of 3329 or more gets ECC_INVALID_PUBLIC_KEY. */
void ecc_mlkem_encap(ecc_engine *engine, ecc_mlkem_id kem, ecc_mlkem_encap_job *jobs, size_t n);

typedef struct {
    ecc_bytes key;
    ecc_bytes ciphertext;
    uint8_t *shared_secret;
    ecc_status status;
} ecc_mlkem_decap_job;

/* `key` is a private key for the first, and an expanded key for the second. A ciphertext that was
 * not made for the key gives an unrelated secret; only a wrong length or a bad point fails. */
void ecc_mlkem_decap(ecc_engine *engine, ecc_mlkem_id kem, ecc_mlkem_decap_job *jobs, size_t n);
void ecc_mlkem_decap_expanded(ecc_engine *engine, ecc_mlkem_id kem, ecc_mlkem_decap_job *jobs,
                              size_t n);

#endif
