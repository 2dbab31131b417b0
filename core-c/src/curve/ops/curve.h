/* A Montgomery curve with its Edwards form, as the schemes see it. */
#ifndef ECC_CURVE_OPS_CURVE_H
#define ECC_CURVE_OPS_CURVE_H

#include "curve/ops/curve_ops.h"

typedef struct {
    const curve_ops *variants[VARIANT_COUNT];
    size_t field_bytes;
    int scalar_bits; /* of a clamped scalar */
    int cofactor_bits;
    size_t stack_bytes; /* the deepest that a function of curve_ops goes with a secret */
} rfc7748_curve;

extern const rfc7748_curve ecc_curve25519;
extern const rfc7748_curve ecc_curve448;

static inline const curve_ops *ops_of(const rfc7748_curve *curve, chunk_shape shape) {
    return curve->variants[ecc_variant_for(shape)];
}

/* RFC 7748, section 5: clears the cofactor bits and fixes the top one. */
static inline void clamp_scalar(const rfc7748_curve *curve, scalar *out, const uint8_t *bytes) {
    const int last = (curve->scalar_bits - 1) >> 6;
    const uint64_t top = (uint64_t)1 << ((curve->scalar_bits - 1) & 63);
    for (int i = 0; i <= last; i++) {
        memcpy(&out->word[i], bytes + ((size_t)8 * i), 8);
    }
    out->word[0] &= UINT64_MAX << curve->cofactor_bits;
    out->word[last] = (out->word[last] & (top - 1)) | top;
}

#endif
