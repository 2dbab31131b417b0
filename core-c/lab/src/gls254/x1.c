#include "gls254/trials.h"

#ifdef GLS254_CLMUL
#define CLMUL_BITS 128
#define CLMUL_LANES 1
#define GLS254_SYMBOL ecc_lab_gls254_x1
#include "gls254/forms.h"
#endif
