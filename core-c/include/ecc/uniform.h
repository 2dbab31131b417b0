/* Encodings of public keys as strings that look random. */
#ifndef ECC_UNIFORM_H
#define ECC_UNIFORM_H

#include "dh.h"

#define ECC_MAX_REPRESENTATIVE_BYTES 96
#define ECC_ENCODING_SEED_BYTES 32

typedef enum {
    ECC_CURVE25519_ELLIGATOR2,
    ECC_CURVE25519_SQUARED,
    ECC_CURVE448_ELLIGATOR2,
    ECC_P256_SQUARED,
    ECC_GLS254_SQUARED,
} ecc_encoding_id;

/* 0 for an unknown encoding. */
size_t ecc_representative_bytes(ecc_encoding_id encoding);

typedef struct {
    ecc_bytes point; /* a public key of the curve's exchange */
    /* ECC_ENCODING_SEED_BYTES, fresh and random. Elligator 2 takes the sign of v from bit 0 of the
     * first byte, and the spare bits from its top bits. */
    const uint8_t *seed;
    /* Adds a random point of small order, which an exchange ignores, to a point of prime order.
     * Without it, an observer who decodes always finds a point of prime order. With it, a point of
     * small order is refused. GLS254 adds one
     * in any case, and its decoding takes it away. */
    bool add_torsion;
    uint8_t *representative;
    ecc_status status; /* ECC_NO_REPRESENTATIVE for half of all points under Elligator 2 */
} ecc_point_encode_job;

void ecc_point_encode(ecc_engine *engine, ecc_encoding_id encoding, ecc_point_encode_job *jobs,
                      size_t n);

typedef struct {
    ecc_bytes representative;
    uint8_t *point;    /* the size of a public key */
    ecc_status status; /* ECC_INVALID_POINT for the identity of P-256 or GLS254 */
} ecc_point_decode_job;

void ecc_point_decode(ecc_engine *engine, ecc_encoding_id encoding, ecc_point_decode_job *jobs,
                      size_t n);

#endif
