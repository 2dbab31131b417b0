/* P-384, built once for each back end. */
#define FE_BITS 384

#include "curve/weierstrass/lanes.h"
