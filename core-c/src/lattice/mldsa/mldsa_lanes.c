#include "base/variant.h"
#include "lattice/mldsa/keys.h"
#include "lattice/mldsa/sign.h"
#include "lattice/mldsa/verify.h"

const mldsa_ops VARIANT_SYMBOL(mldsa) = {
    .keygen = generate_keys,
    .expand = expand_public_keys,
    .sign = sign_all,
    .sign_scratch_bytes = sign_scratch_bytes,
    .verify = verify_all,
};
