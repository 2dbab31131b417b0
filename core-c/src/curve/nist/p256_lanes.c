/* P-256, built once for each back end. */
#define FE_BITS 256

#include "curve/weierstrass/lanes.h"
#include "curve/nist/squared_p256.h"

const uniform_ops VARIANT_SYMBOL(p256_squared) = {squared_lift, squared_attempt, squared_decode};
