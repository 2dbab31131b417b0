/* The field of a tiny prime P, in one limb, with the interface of the real ones. */
#ifndef ECC_TESTS_EXHAUSTIVE_FIELD_H
#define ECC_TESTS_EXHAUSTIVE_FIELD_H

#include "tiny.h"

#define FE_LIMBS 1
#define FE_MODULUS PRIME
#define FE_FREE_WEIGHT 8
#define FE_FULL_WORDS /* no sum is left uncarried */
#define TOP_LIMB 0
#define TOP_LIMB_MAX P

#include "field/limbs.h"

#define SET_LANES(r, value)                                                                        \
    for (int i = 0; i < VEC_LANES; i++) {                                                          \
        (r)->limb[0].lane[i] = (value) % P;                                                        \
    }
#define LANE(a) ((a)->limb[0].lane[i])

INLINE void loose_add(fe_loose *r, const fe_loose *a,
                      const fe_loose *b){SET_LANES(r, LANE(a) + LANE(b))}

INLINE void loose_sub(fe_loose *r, const fe_loose *a,
                      const fe_loose *b){SET_LANES(r, LANE(a) + (LANE(b) * (P - 1)))}

INLINE void loose_negate(fe_loose *r, const fe_loose *a){SET_LANES(r, LANE(a) * (P - 1))}

INLINE void loose_scale(fe_loose *r, const fe_loose *a, int bits){SET_LANES(r, LANE(a) << bits)}

INLINE void loose_mul(fe_loose *r, const fe_loose *a,
                      const fe_loose *b){SET_LANES(r, LANE(a) * LANE(b))}

INLINE void limbs_carry(fe_loose *r, const fe_loose *a){SET_LANES(r, LANE(a))}

#define loose_sqr(r, a) loose_mul(r, a, a)
#define limbs_settle limbs_carry
#define limbs_freeze limbs_carry
#define settle_factor(a) ((void)(a))
#define settle_product(a) ((void)(a))
#define settle_product_factor(a) ((void)(a))

#include "field/settled.h"

/* In place of field/sqrt_3mod4.h, whose chain needs a prime with 32 leading ones. */
#define ECC_FIELD_SQRT_3MOD4_H
NOINLINE void fe_power_p34(fe *r, const fe *a, int count) {
    for (int k = 0; k < count; k++) {
        fe_small(&r[k], 1);
        for (int bit = FE_BITS - 1; bit >= 2; bit--) {
            fe_sqr(&r[k], &r[k]);
            if ((P >> bit) & 1) {
                fe_mul(&r[k], &r[k], &a[k]);
            }
        }
    }
}

#endif
