/* Multi-buffer SHA-2 and SHA-3 over messages of unequal length. */
#ifndef ECC_HASH_H
#define ECC_HASH_H

#include "engine.h"

#define ECC_MAX_DIGEST_BYTES 64

typedef enum {
    ECC_SHA256,
    ECC_SHA384,
    ECC_SHA512,
    ECC_SHA3_256,
    ECC_SHA3_384,
    ECC_SHA3_512,
    ECC_KECCAK_256, /* SHA3-256 with Keccak's own padding, as in Ethereum */
} ecc_hash_id;

/* 0 for an unknown hash. */
size_t ecc_digest_bytes(ecc_hash_id hash);

typedef struct {
    ecc_bytes message;
    uint8_t *digest; /* ecc_digest_bytes */
    ecc_status status;
} ecc_hash_job;

void ecc_hash(ecc_engine *engine, ecc_hash_id hash, ecc_hash_job *jobs, size_t n);

#endif
