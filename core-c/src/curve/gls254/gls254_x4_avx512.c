/* GLS254 on VPCLMULQDQ: four jobs in a 512-bit register. */
#include "curve/ops/gls254.h"

#ifdef GLS254_CLMUL
#define CLMUL_BITS 512
#define CLMUL_LANES 4
#define GLS254_SYMBOL ecc_gls254_x4_avx512
#include "curve/gls254/gls254_ops.h"
#endif
