/* The decaf448 group (RFC 9496, section 5). */
#ifndef ECC_CURVE_CURVE448_DECAF448_H
#define ECC_CURVE_CURVE448_DECAF448_H

#include "curve/curve448/edwards448.h"

#include "curve/edwards/decaf.h"

#endif
