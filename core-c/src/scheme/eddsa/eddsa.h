/* The parameters of an EdDSA instance (RFC 8032, section 3). */
#ifndef ECC_SCHEME_EDDSA_EDDSA_H
#define ECC_SCHEME_EDDSA_EDDSA_H

#include "curve/ops/curve.h"
#include "ecc/sign.h"
#include "hash/many.h"

typedef struct eddsa_scheme eddsa_scheme;

/* Encodings of multiples of the base point. */
typedef void base_function(const eddsa_scheme *scheme, chunk_shape shape, const scalar *scalars,
                           uint8_t *const *products);
typedef void verify_function(const eddsa_scheme *scheme, chunk_shape shape,
                             const verify_chunk *chunk);

struct eddsa_scheme {
    const rfc7748_curve *curve;
    size_t key_bytes; /* H gives twice as many */
    hash_kind hash;
    size_t scalar_offset;   /* in H(private key); the other half is the prefix */
    ecc_bytes domain;       /* empty where there is no context and no prehash */
    bool plain_has_domain;  /* whether dom() is hashed with no context and no prehash */
    bool key_sign_unhashed; /* the public key's top bit is cleared for the challenge */
    const modulus *order;
    /* Modulo the order: a nonce and a challenge from an output of H, and a * b + c for a, c below
     * the order. */
    void (*reduce)(scalar *out, const uint8_t *digest);
    void (*challenge)(scalar *out, const uint8_t *digest);
    void (*mul_add)(scalar *out, const scalar *a, const scalar *b, const scalar *c);
    base_function *public_keys;
    base_function *commitments;
    verify_function *verify_vartime;
};

base_function ecc_edwards_multiples;
verify_function ecc_edwards_verify_vartime;

/* The fields that both instances of RFC 8032 share. */
#define RFC8032_POINTS                                                                             \
    .public_keys = ecc_edwards_multiples, .commitments = ecc_edwards_multiples,                    \
    .verify_vartime = ecc_edwards_verify_vartime

void ecc_ed25519_reduce(scalar *out, const uint8_t *digest);
void ecc_ed25519_mul_add(scalar *out, const scalar *a, const scalar *b, const scalar *c);

/* ecc_eddsa_sign for any instance. The lab has some of its own. */
void ecc_eddsa_sign_as(ecc_engine *engine, const eddsa_scheme *scheme, ecc_eddsa_sign_job *jobs,
                       size_t n);

extern const eddsa_scheme ecc_ed25519;
extern const eddsa_scheme ecc_ed448;
extern const eddsa_scheme ecc_qdsa25519;
extern const eddsa_scheme ecc_qdsa25519_strict;

#endif
