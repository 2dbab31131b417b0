/* secp256k1, built once for each back end. */
#include "field/secp256k1/secp256k1.h"
#include "field/sqrt_3mod4.h"

#define CURVE_SYMBOL VARIANT_SYMBOL(secp256k1)

#include "curve/weierstrass/lanes.h"
#include "curve/weierstrass/schnorr.h"

const schnorr_ops VARIANT_SYMBOL(bip340) = SCHNORR_OPS;
