/* What each variant exports: the core's map to edwards25519, but one element after the other. */
#ifndef ECC_LAB_TANDEM_SEQUENCE_H
#define ECC_LAB_TANDEM_SEQUENCE_H

#include "curve/ops/curve_ops.h"

/* Takes one job with two elements, and writes the compressed point. */
typedef struct {
    map_function *map;
} sequence_ops;

DECLARE_VARIANTS(sequence_ops, lab_sequence)

#endif
