/* GLS254 on PCLMULQDQ. */
#include "curve/ops/gls254.h"

#ifdef GLS254_CLMUL
#define CLMUL_BITS 128
#define CLMUL_LANES 1
#define GLS254_SYMBOL ecc_gls254_x1
#include "curve/gls254/gls254_ops.h"
#endif
