/* Exports the curve that the includer has put together, as this variant's table CURVE_SYMBOL. */
#ifndef ECC_CURVE_MONTGOMERY_CURVE_LANES_H
#define ECC_CURVE_MONTGOMERY_CURVE_LANES_H

#ifndef CURVE_SYMBOL
#error "define CURVE_SYMBOL first"
#endif

#include "curve/ops/curve_ops.h"
#include "curve/edwards/verify_fixed.h"
#include "curve/montgomery/fixed.h"
#include "curve/montgomery/ladder.h"

const curve_ops CURVE_SYMBOL = {
    .montgomery_multiply = montgomery_multiply,
    .montgomery_base = montgomery_base,
    .edwards_base = edwards_base,
    .edwards_verify_vartime = edwards_verify_vartime,
    .edwards_verify_fixed_vartime = edwards_verify_fixed_vartime,
    .montgomery_multiply_fixed = montgomery_multiply_fixed,
    .verifying_table = {PUBLIC_TABLE_BYTES, edwards_verifying_table_vartime},
    .sealing_table = {SECRET_TABLE_BYTES, montgomery_sealing_table_vartime},
    .map_to_edwards = map_to_edwards,
    .map_to_montgomery = map_to_montgomery,
    .map_to_group = map_to_group,
};

#endif
