/* Curve25519, edwards25519 and ristretto255, built once for each back end. */
#include "curve/curve25519/elligator25519.h"
#include "curve/curve25519/qdsa25519.h"
#include "curve/curve25519/ristretto255.h"
#include "curve/curve25519/squared25519.h"

#define MONTGOMERY_A24 121665
#define COMB_SECRET_BITS 252 /* of a clamped scalar over the cofactor */
#define CURVE_SYMBOL VARIANT_SYMBOL(curve25519)
#define ELEMENTS_SYMBOL VARIANT_SYMBOL(ristretto255_elements)

#include "curve/montgomery/curve_lanes.h"
#include "curve/montgomery/ladder_kernels.h"
#include "curve/curve25519/ristretto_ladder.h"

const ladder_ops VARIANT_SYMBOL(curve25519_ladder) = LADDER_OPS;
const qdsa_ops VARIANT_SYMBOL(qdsa25519) = {qdsa_signed_base, qdsa_verify_vartime};
const uniform_ops VARIANT_SYMBOL(curve25519_elligator2) = ELLIGATOR2_OPS;
const uniform_ops VARIANT_SYMBOL(curve25519_squared) = {montgomery_lift, squared_attempt,
                                                        squared_decode};
