/* Exports GLS254, on the layer that the includer has chosen, as the table GLS254_SYMBOL. */
#ifndef ECC_CURVE_GLS254_GLS254_OPS_H
#define ECC_CURVE_GLS254_GLS254_OPS_H

#include "curve/gls254/gls254_multiply.h"
#include "curve/gls254/gls254_squared.h"

const gls254_ops GLS254_SYMBOL = {multiply_base, multiply, validate, lift, try_candidates, decode};

#endif
