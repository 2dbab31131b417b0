/* edwards448, x^2 + y^2 = 1 + d x^2 y^2, through the 4-isogenous inner curve
 * -x^2 + y^2 = 1 + (d - 1) x^2 y^2, whose additions are cheaper (Hamburg).
 *
 * The inner curve has a cyclic group of order 4 l, and its two points of order 4 lie at infinity.
 * The addition formula fails only where P + Q or P - Q is one of those, so never within the
 * subgroup of order 2 l, and every point that enters is in that subgroup. The isogeny from
 * edwards448 has all four points of small order for its kernel: a key or an R with a small-order
 * part arrives without it, at a point of odd order, which makes the equation cofactored. Hashed
 * points and decaf448 elements come by way of the Jacobi quartic, whose image is that subgroup. */
#ifndef ECC_CURVE_CURVE448_EDWARDS448_H
#define ECC_CURVE_CURVE448_EDWARDS448_H

#include "field/p448/sqrt.h"

#define EDWARDS_ORDER ORDER448
#define EDWARDS_ORDER_BITS 446
#define BASE_SCALAR_BITS 449

#include "curve/edwards/isogenous.h"

#endif
