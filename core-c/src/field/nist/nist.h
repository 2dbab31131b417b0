/* The field of the NIST prime whose generated header the includer has. A value a is held as a R,
 * with R = 2^(FE_RADIX FE_LIMBS), in limbs of FE_RADIX bits. */
#ifndef ECC_FIELD_NIST_NIST_H
#define ECC_FIELD_NIST_NIST_H

#ifndef FOLD_MAX
#error "include generated/p256.h, p384.h or p521.h first"
#endif

#define FE_MODULUS PRIME
#define FE_MONTGOMERY
#define LIMB_START(i) (FE_RADIX * (i))
#define TOP_LIMB (FE_LIMBS - 1)

#if FE_RADIX == 64
#include "field/nist/p256_words.h"
#else
#include "field/nist/limbs.h"
#endif

NOINLINE void limbs_mul_integer(fe_loose *r, const fe_loose *a, const scalar *integer) {
    fe_loose factor;
    FOR_LIMBS (i) {
        factor.limb[i] = vec_splat(limb_of(integer, i));
    }
    loose_mul(r, a, &factor);
    settle_product(r);
}

INLINE void limbs_from_integer(fe_loose *a) {
    limbs_mul_integer(a, a, &FE_R_SQUARED);
}

/* Gives a plain integer. Dividing by R leaves less than 2 p. */
INLINE void limbs_freeze(fe_loose *r, const fe_loose *a) {
    static const scalar ONE = {{1}};
    fe_loose plain;
    limbs_mul_integer(&plain, a, &ONE);
    limbs_least(r, &plain);
}

#include "field/settled.h"

#endif
