/* Curve448, edwards448 and decaf448, built once for each back end. */
#include "curve/curve448/decaf448.h"
#include "curve/curve448/elligator448.h"
#include "curve/montgomery/elligator_inverse.h"

#define MONTGOMERY_A24 39081
#define COMB_SECRET_BITS 446 /* of a clamped scalar over the cofactor */
#define CURVE_SYMBOL VARIANT_SYMBOL(curve448)
#define ELEMENTS_SYMBOL VARIANT_SYMBOL(decaf448_elements)

#include "curve/montgomery/curve_lanes.h"
#include "curve/edwards/elements.h"
#include "curve/montgomery/ladder_kernels.h"

static void multiply_elements(chunk_shape shape, const scalar *scalars, point_list points) {
    multiply_by_windows(shape, scalars, points);
}

const ladder_ops VARIANT_SYMBOL(curve448_ladder) = LADDER_OPS;
const uniform_ops VARIANT_SYMBOL(curve448_elligator2) = ELLIGATOR2_OPS;
