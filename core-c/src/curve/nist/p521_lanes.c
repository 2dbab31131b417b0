/* P-521, built once for each back end. */
#include "generated/p521.h"
#include "field/nist/nist.h"
#include "field/sqrt_3mod4.h"

#define CURVE_SYMBOL VARIANT_SYMBOL(p521)
#define ELEMENTS_SYMBOL VARIANT_SYMBOL(p521_elements)

#include "curve/weierstrass/lanes.h"
#include "curve/weierstrass/elements.h"
