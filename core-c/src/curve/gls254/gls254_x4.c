/* GLS254 on VPCLMULQDQ: four jobs in two 256-bit registers. */
#include "curve/ops/gls254.h"

#ifdef GLS254_CLMUL
#define CLMUL_BITS 256
#define CLMUL_LANES 4
#define GLS254_SYMBOL ecc_gls254_x4
#include "curve/gls254/gls254_ops.h"
#endif
