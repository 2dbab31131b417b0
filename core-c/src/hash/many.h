/* Hashing many messages at once, for the schemes. Nothing here reports lanes or wipes: the calling
 * kernel does, and allows HASH_STACK_BYTES for these functions. */
#ifndef ECC_HASH_MANY_H
#define ECC_HASH_MANY_H

#include "base/kernel.h"
#include "ecc/hash.h"

#define HASH_STACK_BYTES (24 * KIB)

/* The most that a suite asks of expand_message: two elements for P-521. */
#define MAX_UNIFORM_BYTES 196

typedef enum {
    HASH_SHA256 = ECC_SHA256,
    HASH_SHA384 = ECC_SHA384,
    HASH_SHA512 = ECC_SHA512,
    HASH_SHA3_256 = ECC_SHA3_256,
    HASH_SHA3_384 = ECC_SHA3_384,
    HASH_SHA3_512 = ECC_SHA3_512,
    HASH_KECCAK_256 = ECC_KECCAK_256,
    HASH_SHAKE128,
    HASH_SHAKE256,
} hash_kind;

/* Message i is the concatenation of parts[i * parts_each ...], `parts_each` of them; its first
 * `out_bytes` of output go to out + i * out_bytes. Any n. Only lengths are public. */
void ecc_hash_many(const ecc_engine *engine, hash_kind kind, size_t n, const ecc_bytes *parts,
                   size_t parts_each, uint8_t *out, size_t out_bytes);

/* expand_message_xmd or _xof (RFC 9380, 5.3) of at most CHUNK_JOBS messages, each under its own
 * non-empty DST; one over 255 bytes is hashed down. Message i is made of `parts_each` parts, at
 * most 4, and its output goes to out + i * out_bytes. */
void ecc_expand_message(const ecc_engine *engine, hash_kind kind, size_t n, const ecc_bytes *parts,
                        size_t parts_each, const ecc_bytes *dsts, uint8_t *out, size_t out_bytes);

#endif
