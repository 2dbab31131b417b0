/* X25519 and X448 (RFC 7748). */
#include "curve/ops/curve.h"
#include "scheme/dh/dh.h"

static ecc_status check_private(const dh_function *dh, ecc_bytes private_key) {
    return private_key.len == dh->sizes.private_key ? ECC_OK : ECC_PRIVATE_KEY_LENGTH;
}

static ecc_status check_public(const dh_function *dh, ecc_bytes public_key) {
    return public_key.len == dh->sizes.public_key ? ECC_OK : ECC_PUBLIC_KEY_LENGTH;
}

static void clamp_all(const dh_function *dh, size_t n, scalar *scalars,
                      const uint8_t *const *private_keys) {
    for (size_t i = 0; i < n; i++) {
        clamp_scalar(dh->curve, &scalars[i], private_keys[i]);
    }
}

static void keygen(const dh_function *dh, chunk_shape shape, const uint8_t *const *private_keys,
                   uint8_t *const *public_keys) {
    scalar scalars[CHUNK_JOBS];
    clamp_all(dh, shape.n, scalars, private_keys);
    ops_of(dh->curve, shape)->montgomery_base(shape, scalars, public_keys);
}

static void refuse_zeros(const dh_function *dh, size_t n, uint8_t *const *secrets,
                         ecc_status *statuses) {
    for (size_t i = 0; i < n; i++) {
        /* Public: the job fails. It takes a peer of low order, or the one X448 key that is a
         * multiple of the order. */
        const bool zero = declassify_mask(mask_if_all_zero(secrets[i], dh->sizes.shared_secret));
        statuses[i] = zero ? ECC_LOW_ORDER_POINT : ECC_OK;
    }
}

static void shared(const dh_function *dh, chunk_shape shape, const uint8_t *const *private_keys,
                   const ecc_bytes *peers, uint8_t *const *secrets, ecc_status *statuses) {
    scalar scalars[CHUNK_JOBS];
    const uint8_t *points[CHUNK_JOBS];
    clamp_all(dh, shape.n, scalars, private_keys);
    for (size_t i = 0; i < shape.n; i++) {
        points[i] = peers[i].data;
    }
    ops_of(dh->curve, shape)->montgomery_multiply(shape, scalars, points, secrets);
    refuse_zeros(dh, shape.n, secrets, statuses);
}

static const curve_ops *own_ops(const dh_function *dh, const ecc_engine *engine) {
    return ((const rfc7748_curve *)dh->curve)->variants[engine->variant];
}

static const table_ops *table(const dh_function *dh, const ecc_engine *engine) {
    return &own_ops(dh, engine)->sealing_table;
}

static void shared_fixed(const dh_function *dh, chunk_shape shape,
                         const uint8_t *const *private_keys, const void *const *tables,
                         uint8_t *const *secrets, ecc_status *statuses) {
    scalar scalars[CHUNK_JOBS];
    clamp_all(dh, shape.n, scalars, private_keys);
    own_ops(dh, shape.engine)->montgomery_multiply_fixed(shape, scalars, tables, secrets);
    refuse_zeros(dh, shape.n, secrets, statuses);
}

const dh_function ecc_x25519 = {
    .sizes = {32, 32, 32},
    .kem_id = 0x0020,
    .kem_hash = ECC_SHA256,
    .stack_bytes = 36 * KIB,
    .curve = &ecc_curve25519,
    .check_private = check_private,
    .check_public = check_public,
    .keygen = keygen,
    .shared = shared,
    .table = table,
    .shared_fixed = shared_fixed,
};

const dh_function ecc_x448 = {
    .sizes = {56, 56, 56},
    .kem_id = 0x0021,
    .kem_hash = ECC_SHA512,
    .stack_bytes = 64 * KIB,
    .curve = &ecc_curve448,
    .check_private = check_private,
    .check_public = check_public,
    .keygen = keygen,
    .shared = shared,
    .table = table,
    .shared_fixed = shared_fixed,
};
