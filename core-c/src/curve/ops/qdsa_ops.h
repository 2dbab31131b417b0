/* What qDSA asks of Curve25519 beyond curve_ops. Each function runs one chunk. */
#ifndef ECC_CURVE_OPS_QDSA_OPS_H
#define ECC_CURVE_OPS_QDSA_OPS_H

#include "curve/ops/curve_ops.h"

typedef struct {
    /* u-coordinates of multiples of the base point, with the sign of the Edwards x in bit 255. */
    void (*signed_base)(chunk_shape shape, const scalar *scalars, uint8_t *const *products);
    /* Whether R = u(S B + k A). Unless `strict`, A has no sign and either one passes. */
    void (*verify_vartime)(chunk_shape shape, const verify_chunk *chunk, bool strict);
} qdsa_ops;

DECLARE_VARIANTS(qdsa_ops, qdsa25519)

#endif
