/* The three-point ladder for the lab. */
#ifndef ECC_SCHEME_LADDER_LADDER_H
#define ECC_SCHEME_LADDER_LADDER_H

#include "curve/ops/ladder_ops.h"
#include "ecc/ladder.h"

/* ecc_three_point and ecc_three_point_fixed are the complete forms of this. */
void ecc_three_point_in_form(ecc_engine *engine, ecc_montgomery_id curve, ladder_form form,
                             ecc_three_point_job *jobs, size_t n);

#endif
