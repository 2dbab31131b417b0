/* P-521, built once for each back end. */
#define FE_BITS 521

#include "curve/weierstrass/lanes.h"
