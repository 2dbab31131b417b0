#define CLMUL_BITS 0
#define CLMUL_LANES 1
#define GLS254_SYMBOL ecc_lab_gls254_portable
#include "gls254/forms.h"
