#include "curve/ops/weierstrass.h"

const weierstrass_curve ecc_p256 = {VARIANTS_OF(p256), 32, 256, P256_STACK_BYTES};
const weierstrass_curve ecc_p384 = {VARIANTS_OF(p384), 48, 384, P384_STACK_BYTES};
const weierstrass_curve ecc_p521 = {VARIANTS_OF(p521), 66, 521, P521_STACK_BYTES};
const weierstrass_curve ecc_secp256k1 = {VARIANTS_OF(secp256k1), 32, 256, SECP256K1_STACK_BYTES};

ecc_status ecc_weierstrass_check_private(const weierstrass_curve *curve, ecc_bytes private_key) {
    if (private_key.len != curve->bytes) {
        return ECC_PRIVATE_KEY_LENGTH;
    }
    scalar key;
    const uint64_t in_range =
        curve->variants[VARIANT_portable]->read_scalar(&key, private_key.data);
    /* Public: a key out of range is refused or thrown away. */
    return declassify_mask(in_range) ? ECC_OK : ECC_INVALID_PRIVATE_KEY;
}
