/* secp256k1's prime in limbs with room to spare. FOLD_DIGITS are the limbs of 2^256 modulo p, and
 * WRAP_DIGITS those of 2^(FE_RADIX FE_LIMBS). */
#ifndef ECC_FIELD_SECP256K1_LIMBS_H
#define ECC_FIELD_SECP256K1_LIMBS_H

#define FE_FREE_WEIGHT 1
#define TOP_LIMB_BITS LIMB_BITS(TOP_LIMB)
#define TOP_LIMB_MAX ((uint64_t)2 << TOP_LIMB_BITS)

#include "field/limbs.h"

/* These define the products and carries, and add_folded(limb, i, excess), which adds to limb i its
 * share of excess 2^256. */
#ifdef VEC_MADD52
#include "field/secp256k1/madd52.h"
#else
#include "field/secp256k1/wide.h"
#endif

INLINE uint64_t limbs_bias(int i) {
    return (uint64_t)BIAS_LIMBS[i];
}

/* A carried value is below 2 p, and at least p exactly when adding c carries out of bit 255. */
INLINE void limbs_freeze(fe_loose *r, const fe_loose *a) {
    vec excess = vec_zero();
    FOR_LIMBS (i) {
        const vec sum = vec_add(a->limb[i], vec_splat((uint64_t)FOLD_DIGITS[i]));
        excess = vec_shr(vec_add(sum, excess), LIMB_BITS(i));
    }
    vec carry = vec_zero();
    FOR_LIMBS (i) {
        const vec sum = vec_add(add_folded(a->limb[i], i, excess), carry);
        r->limb[i] = vec_low_bits(sum, LIMB_BITS(i));
        carry = vec_shr(sum, LIMB_BITS(i));
    }
}

#endif
