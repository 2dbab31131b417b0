/* What BIP-340 asks of its curve beyond weierstrass_ops. Integers in bytes are big-endian, and a
 * point is its x-coordinate. */
#ifndef ECC_CURVE_OPS_SCHNORR_OPS_H
#define ECC_CURVE_OPS_SCHNORR_OPS_H

#include "curve/ops/weierstrass.h"

typedef struct {
    const uint8_t *const *public_keys; /* below p */
    const uint8_t *const *signatures;  /* r, then s */
    const uint8_t *challenges;         /* each job's digest in turn */
    ecc_status *verdicts; /* ECC_OK, ECC_INVALID_SIGNATURE or, for the key, ECC_INVALID_POINT */
    const void *const *tables; /* of the keys, for the fixed form alone */
} schnorr_verify_chunk;

typedef struct {
    /* Writes each multiple of the generator, and negates the scalars that gave an odd y. */
    void (*even_multiples)(chunk_shape shape, scalar *scalars, uint8_t *const *xs);
    /* s = nonce + challenge key, modulo the order. */
    void (*respond)(uint8_t *s, const scalar *nonce, const uint8_t *challenge, const uint8_t *key);
    void (*verify_vartime)(chunk_shape shape, const schnorr_verify_chunk *chunk);
    void (*verify_fixed_vartime)(chunk_shape shape, const schnorr_verify_chunk *chunk);
    table_ops table;
} schnorr_ops;

DECLARE_VARIANTS(schnorr_ops, bip340)

#endif
