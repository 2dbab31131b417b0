/* Curve25519, edwards25519 and ristretto255, built once for each back end. */
#include "curve/elligator25519.h"
#include "curve/qdsa25519.h"
#include "curve/ristretto255.h"
#include "curve/squared25519.h"

#define MONTGOMERY_A24 121665
#define CURVE_SYMBOL VARIANT_SYMBOL(curve25519)
#define ELEMENTS_SYMBOL VARIANT_SYMBOL(ristretto255_elements)

#include "curve/curve_lanes.h"
#include "curve/ladder_kernels.h"
#include "curve/ristretto_ladder.h"

const ladder_ops VARIANT_SYMBOL(curve25519_ladder) = LADDER_OPS;
const qdsa_ops VARIANT_SYMBOL(qdsa25519) = {qdsa_signed_base, qdsa_verify_vartime};
const uniform_ops VARIANT_SYMBOL(curve25519_elligator2) = ELLIGATOR2_OPS;
const uniform_ops VARIANT_SYMBOL(curve25519_squared) = {montgomery_lift, squared_attempt,
                                                        squared_decode};
