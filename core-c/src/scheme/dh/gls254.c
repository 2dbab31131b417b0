/* ECDH on GLS254. A valid key of each kind never gives the identity. */
#include "curve/ops/gls254.h"

#include "base/secret.h"
#include "scheme/dh/dh.h"

static ecc_status check_private(const dh_function *dh, ecc_bytes private_key) {
    if (private_key.len != dh->sizes.private_key) {
        return ECC_PRIVATE_KEY_LENGTH;
    }
    /* Public: a key out of range is refused or thrown away. */
    const bool in_range = declassify_mask(ecc_gls254_key_in_range(private_key.data));
    return in_range ? ECC_OK : ECC_INVALID_PRIVATE_KEY;
}

static ecc_status check_public(const dh_function *dh, ecc_bytes public_key) {
    return public_key.len == dh->sizes.public_key ? ECC_OK : ECC_PUBLIC_KEY_LENGTH;
}

static void split_keys(gls254_scalar *scalars, size_t n, const uint8_t *const *private_keys) {
    for (size_t i = 0; i < n; i++) {
        ecc_gls254_split(&scalars[i], private_keys[i]);
    }
}

static void set_statuses(ecc_status *statuses, size_t n, const bool *valid) {
    for (size_t i = 0; i < n; i++) {
        statuses[i] = valid[i] ? ECC_OK : ECC_INVALID_POINT;
    }
}

static void keygen(const dh_function *dh, chunk_shape shape, const uint8_t *const *private_keys,
                   uint8_t *const *public_keys) {
    (void)dh;
    gls254_scalar scalars[CHUNK_JOBS];
    split_keys(scalars, shape.n, private_keys);
    ecc_gls254_ops(shape)->multiply_base(shape.n, scalars, public_keys);
}

static void shared(const dh_function *dh, chunk_shape shape, const uint8_t *const *private_keys,
                   const ecc_bytes *peers, uint8_t *const *secrets, ecc_status *statuses) {
    (void)dh;
    gls254_scalar scalars[CHUNK_JOBS];
    bool valid[CHUNK_JOBS];
    split_keys(scalars, shape.n, private_keys);
    ecc_gls254_ops(shape)->multiply(shape.n, scalars, peers, secrets, valid);
    set_statuses(statuses, shape.n, valid);
}

/* A key has one form, which the kernel has copied. */
static void normalize(const dh_function *dh, chunk_shape shape, const ecc_bytes *given,
                      uint8_t *const *public_keys, ecc_status *statuses) {
    (void)dh;
    (void)public_keys;
    bool valid[CHUNK_JOBS];
    ecc_gls254_ops(shape)->validate(shape.n, given, valid);
    set_statuses(statuses, shape.n, valid);
}

const dh_function ecc_ecdh_gls254 = {
    .sizes = {GLS254_BYTES, GLS254_BYTES, GLS254_BYTES},
    .candidate_mask = 0x1f,
    .stack_bytes = 24 * KIB,
    .check_private = check_private,
    .check_public = check_public,
    .keygen = keygen,
    .shared = shared,
    .normalize = normalize,
    .widest = ecc_gls254_widest,
};
