/* What each variant exports: the core's map to edwards25519, and the same with one element after
 * the other. The core picks a variant by speed; here each can be asked for. */
#ifndef ECC_LAB_TANDEM_MAPS_H
#define ECC_LAB_TANDEM_MAPS_H

#include "curve/ops/curve_ops.h"

/* Each takes one job with two elements, and writes the compressed point. */
typedef struct {
    map_function *in_sequence;
    map_function *in_tandem;
} tandem_maps;

DECLARE_VARIANTS(tandem_maps, lab_tandem)

#endif
