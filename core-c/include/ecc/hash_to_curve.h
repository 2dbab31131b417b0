/* Hashing to curves (RFC 9380), in constant time for messages of a given length. */
#ifndef ECC_HASH_TO_CURVE_H
#define ECC_HASH_TO_CURVE_H

#include "engine.h"

#define ECC_MAX_POINT_BYTES 133

typedef enum {
    ECC_EDWARDS25519_RO,
    ECC_EDWARDS25519_NU,
    ECC_CURVE25519_RO,
    ECC_CURVE25519_NU,
    ECC_RISTRETTO255_RO,
    ECC_EDWARDS448_RO,
    ECC_EDWARDS448_NU,
    ECC_CURVE448_RO,
    ECC_CURVE448_NU,
    ECC_DECAF448_RO,
    ECC_P256_RO,
    ECC_P256_NU,
    ECC_P384_RO,
    ECC_P384_NU,
    ECC_P521_RO,
    ECC_P521_NU,
    ECC_SECP256K1_RO,
    ECC_SECP256K1_NU,
} ecc_suite_id;

/* Compressed points are RFC 8032 strings on Edwards curves, the u-coordinate on Montgomery curves
 * and RFC 9496 strings in groups. Uncompressed ones are both coordinates, x then y or u then v,
 * each little-endian. The NIST curves and secp256k1 use SEC 1 for both. 0 where the suite has no
 * such form. */
size_t ecc_suite_point_bytes(ecc_suite_id suite, bool uncompressed);

typedef struct {
    ecc_bytes message;
    ecc_bytes dst;
    bool uncompressed;
    uint8_t *point; /* ecc_suite_point_bytes */
    ecc_status status;
} ecc_hash_to_curve_job;

void ecc_hash_to_curve(ecc_engine *engine, ecc_suite_id suite, ecc_hash_to_curve_job *jobs,
                       size_t n);

#endif
