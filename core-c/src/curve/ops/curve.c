#include "curve/ops/curve.h"

const rfc7748_curve ecc_curve25519 = {
    .variants = VARIANTS_OF(curve25519),
    .field_bytes = 32,
    .scalar_bits = 255,
    .cofactor_bits = 3,
    .stack_bytes = 40 * KIB,
};

const rfc7748_curve ecc_curve448 = {
    .variants = VARIANTS_OF(curve448),
    .field_bytes = 56,
    .scalar_bits = 448,
    .cofactor_bits = 2,
    .stack_bytes = 86 * KIB,
};
