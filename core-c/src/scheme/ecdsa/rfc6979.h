/* Deterministic ECDSA nonces (RFC 6979, 3.2), in lanes. The calling kernel wipes. */
#ifndef ECC_SCHEME_ECDSA_RFC6979_H
#define ECC_SCHEME_ECDSA_RFC6979_H

#include "curve/ops/weierstrass.h"
#include "hash/hmac.h"

typedef struct {
    const uint8_t *private_key;
    const uint8_t *digest; /* bits2octets(h1) */
    scalar *nonce;
} nonce_request;

#define RFC6979_STACK_BYTES (HMAC_STACK_BYTES + (26 * KIB))

/* At most CHUNK_JOBS requests. */
void ecc_rfc6979_nonces(const ecc_engine *engine, const weierstrass_curve *curve, ecc_hash_id hash,
                        const nonce_request *requests, size_t n);

#endif
