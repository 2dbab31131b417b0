/* P-256, built once for each back end. */
#include "generated/p256.h"
#include "field/nist/nist.h"
#include "field/sqrt_3mod4.h"

#define CURVE_SYMBOL VARIANT_SYMBOL(p256)
#define ELEMENTS_SYMBOL VARIANT_SYMBOL(p256_elements)

#include "curve/weierstrass/lanes.h"
#include "curve/weierstrass/elements.h"
#include "curve/nist/squared_p256.h"

const uniform_ops VARIANT_SYMBOL(p256_squared) = {squared_lift, squared_attempt, squared_decode};
