/* ECDH on Weierstrass curves (SEC 1, 3.3.1). Their order is prime, so a point on the curve and a
 * key in range never give the identity. */
#include "curve/ops/weierstrass.h"
#include "scheme/dh/dh.h"

#define SCALARS_BYTES ((CHUNK_JOBS * sizeof(scalar)) + KIB)

static ecc_status check_private(const dh_function *dh, ecc_bytes private_key) {
    return ecc_weierstrass_check_private(dh->curve, private_key);
}

static ecc_status check_public(const dh_function *dh, ecc_bytes public_key) {
    return weierstrass_check_public(dh->curve, public_key);
}

static void read_keys(const weierstrass_ops *ops, size_t n, scalar *scalars,
                      const uint8_t *const *private_keys) {
    for (size_t i = 0; i < n; i++) {
        ops->read_scalar(&scalars[i], private_keys[i]);
    }
}

static void keygen(const dh_function *dh, chunk_shape shape, const uint8_t *const *private_keys,
                   uint8_t *const *public_keys) {
    const weierstrass_ops *ops = weierstrass_ops_of(dh->curve, shape);
    scalar scalars[CHUNK_JOBS];
    read_keys(ops, shape.n, scalars, private_keys);
    ops->multiply_base(shape, scalars, &(point_rows){.uncompressed = public_keys});
}

static void shared(const dh_function *dh, chunk_shape shape, const uint8_t *const *private_keys,
                   const ecc_bytes *peers, uint8_t *const *secrets, ecc_status *statuses) {
    const weierstrass_ops *ops = weierstrass_ops_of(dh->curve, shape);
    scalar scalars[CHUNK_JOBS];
    read_keys(ops, shape.n, scalars, private_keys);
    ops->multiply(shape, scalars, peers, &(point_rows){.x = secrets}, statuses);
}

static void normalize(const dh_function *dh, chunk_shape shape, const ecc_bytes *given,
                      uint8_t *const *public_keys, ecc_status *statuses) {
    weierstrass_ops_of(dh->curve, shape)->uncompress(shape, given, public_keys, statuses);
}

static const weierstrass_ops *own_ops(const dh_function *dh, const ecc_engine *engine) {
    return ((const weierstrass_curve *)dh->curve)->variants[engine->variant];
}

static const table_ops *table(const dh_function *dh, const ecc_engine *engine) {
    return &own_ops(dh, engine)->sealing_table;
}

static void shared_fixed(const dh_function *dh, chunk_shape shape,
                         const uint8_t *const *private_keys, const void *const *tables,
                         uint8_t *const *secrets, ecc_status *statuses) {
    const weierstrass_ops *ops = own_ops(dh, shape.engine);
    scalar scalars[CHUNK_JOBS];
    read_keys(ops, shape.n, scalars, private_keys);
    ops->multiply_fixed(shape, scalars, tables, &(point_rows){.x = secrets});
    for (size_t i = 0; i < shape.n; i++) {
        statuses[i] = ECC_OK;
    }
}

#define ECDH_FUNCTIONS                                                                             \
    .check_private = check_private, .check_public = check_public, .keygen = keygen,                \
    .shared = shared, .normalize = normalize, .table = table, .shared_fixed = shared_fixed

const dh_function ecc_ecdh_p256 = {
    .sizes = {32, 65, 32},
    .kem_id = 0x0010,
    .kem_hash = ECC_SHA256,
    .candidate_mask = 0xff,
    .stack_bytes = P256_STACK_BYTES + SCALARS_BYTES,
    .curve = &ecc_p256,
    ECDH_FUNCTIONS,
};

const dh_function ecc_ecdh_p384 = {
    .sizes = {48, 97, 48},
    .kem_id = 0x0011,
    .kem_hash = ECC_SHA384,
    .candidate_mask = 0xff,
    .stack_bytes = P384_STACK_BYTES + SCALARS_BYTES,
    .curve = &ecc_p384,
    ECDH_FUNCTIONS,
};

const dh_function ecc_ecdh_p521 = {
    .sizes = {66, 133, 66},
    .kem_id = 0x0012,
    .kem_hash = ECC_SHA512,
    .candidate_mask = 0x01,
    .stack_bytes = P521_STACK_BYTES + SCALARS_BYTES,
    .curve = &ecc_p521,
    ECDH_FUNCTIONS,
};

const dh_function ecc_ecdh_secp256k1 = {
    .sizes = {32, 65, 32},
    .candidate_mask = 0xff,
    .stack_bytes = SECP256K1_STACK_BYTES + SCALARS_BYTES,
    .curve = &ecc_secp256k1,
    ECDH_FUNCTIONS,
};
