/* 2^255 - 19 in limbs with room to spare. */
#ifndef ECC_FIELD_P25519_LIMBS_H
#define ECC_FIELD_P25519_LIMBS_H

#define BIAS_LIMB(i) (limb_of(&P25519.value, i) << BIAS_BITS)

#ifdef VEC_MADD52
#include "field/p25519/madd52.h"
#else
#include "field/p25519/wide.h"
#endif

INLINE uint64_t limbs_bias(int i) {
    return BIAS_LIMB(i);
}

/* A carried value is below 2p, and at least p exactly when adding 19 carries out of bit 254. */
INLINE void limbs_freeze(fe_loose *r, const fe_loose *a) {
    vec excess = vec_splat(19);
    FOR_LIMBS (i) {
        excess = vec_shr(vec_add(a->limb[i], excess), LIMB_BITS(i));
    }
    vec carry = add_wrapped(vec_zero(), excess);
    FOR_LIMBS (i) {
        const vec sum = vec_add(a->limb[i], carry);
        r->limb[i] = vec_low_bits(sum, LIMB_BITS(i));
        carry = vec_shr(sum, LIMB_BITS(i));
    }
}

#endif
