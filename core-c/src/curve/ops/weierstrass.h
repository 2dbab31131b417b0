/* A Weierstrass curve of prime order, as the schemes see it. Integers in bytes are big-endian and
 * as long as the field; the order has as many bits as the prime. */
#ifndef ECC_CURVE_OPS_WEIERSTRASS_H
#define ECC_CURVE_OPS_WEIERSTRASS_H

#include "curve/ops/curve_ops.h"

#define WEIERSTRASS_MAX_BYTES 66

/* Where a chunk's points go. An array that is null, or a null row in one, is passed over. */
typedef struct {
    uint8_t *const *x;
    uint8_t *const *compressed;
    uint8_t *const *uncompressed;
} point_rows;

/* Keys and nonces lie between 1 and n - 1, and digests are integers below n. */
typedef struct {
    const uint8_t *const *private_keys;
    const uint8_t *const *digests;
    const scalar *nonces;
    uint8_t *const *signatures; /* r, then s */
    ecc_status *statuses;       /* ECC_INVALID_SIGNATURE where the nonce gave no signature */
    bool recoverable;           /* s is in the lower half, and a recovery byte follows it */
} ecdsa_sign_chunk;

/* The public keys of a chunk: encoded or, for a _fixed function, as their tables. */
typedef struct {
    const ecc_bytes *encoded;
    const void *const *tables;
} key_list;

typedef struct {
    key_list public_keys;
    const uint8_t *const *digests;
    const ecc_bytes *signatures;
    ecc_status *verdicts; /* ECC_OK, ECC_INVALID_SIGNATURE or, for the key, ECC_INVALID_POINT */
    bool recoverable;     /* a recovery byte may follow s, and is then checked, as is a low s */
} ecdsa_verify_chunk;

/* Built for every back end. Encoded points must have passed check_encoding. */
typedef struct {
    /* All ones if the integer lies between 1 and n - 1. */
    uint64_t (*read_scalar)(scalar *out, const uint8_t *bytes);
    /* Reduces an integer below 2 n modulo n, in place. */
    void (*reduce_bytes)(uint8_t *bytes);
    /* All that makes a public SEC 1 string valid but for the curve's equation. */
    ecc_status (*check_encoding)(ecc_bytes encoded);
    void (*multiply_base)(chunk_shape shape, const scalar *scalars, const point_rows *products);
    /* In these two, each status is ECC_OK or ECC_INVALID_POINT. */
    void (*uncompress)(chunk_shape shape, const ecc_bytes *points, uint8_t *const *uncompressed,
                       ecc_status *statuses);
    void (*multiply)(chunk_shape shape, const scalar *scalars, const ecc_bytes *points,
                     const point_rows *products, ecc_status *statuses);
    void (*ecdsa_sign)(chunk_shape shape, const ecdsa_sign_chunk *chunk);
    void (*ecdsa_verify_vartime)(chunk_shape shape, const ecdsa_verify_chunk *chunk);
    map_function *map;
    /* For keys that have these tables. */
    void (*ecdsa_verify_fixed_vartime)(chunk_shape shape, const ecdsa_verify_chunk *chunk);
    void (*multiply_fixed)(chunk_shape shape, const scalar *scalars, const void *const *tables,
                           const point_rows *products);
    table_ops verifying_table;
    table_ops sealing_table;
} weierstrass_ops;

DECLARE_VARIANTS(weierstrass_ops, p256)
DECLARE_VARIANTS(weierstrass_ops, p384)
DECLARE_VARIANTS(weierstrass_ops, p521)
DECLARE_VARIANTS(weierstrass_ops, secp256k1)

typedef struct {
    const weierstrass_ops *variants[VARIANT_COUNT];
    size_t bytes;
    int bits; /* of the order */
    size_t stack_bytes;
} weierstrass_curve;

/* The deepest that a function of weierstrass_ops goes with a secret. */
#define P256_STACK_BYTES (52 * KIB)
#define P384_STACK_BYTES (82 * KIB)
#define P521_STACK_BYTES (114 * KIB)
#define SECP256K1_STACK_BYTES (52 * KIB)

extern const weierstrass_curve ecc_p256;
extern const weierstrass_curve ecc_p384;
extern const weierstrass_curve ecc_p521;
extern const weierstrass_curve ecc_secp256k1;

static inline const weierstrass_ops *weierstrass_ops_of(const weierstrass_curve *curve,
                                                        chunk_shape shape) {
    return curve->variants[ecc_variant_for(shape)];
}

ecc_status ecc_weierstrass_check_private(const weierstrass_curve *curve, ecc_bytes private_key);

static inline ecc_status weierstrass_check_public(const weierstrass_curve *curve,
                                                  ecc_bytes public_key) {
    return curve->variants[VARIANT_portable]->check_encoding(public_key);
}

#endif
