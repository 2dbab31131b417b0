/* GLS254 on VPCLMULQDQ: two jobs in a 256-bit register. */
#include "curve/ops/gls254.h"

#ifdef GLS254_CLMUL
#define CLMUL_BITS 256
#define CLMUL_LANES 2
#define GLS254_SYMBOL ecc_gls254_x2
#include "curve/gls254/gls254_ops.h"
#endif
