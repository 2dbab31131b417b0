/* The field of 2^448 - 2^224 - 1. With phi = 2^224, phi^2 = phi + 1, which gives Hamburg's form of
 * Karatsuba's product at no cost in reduction:
 *
 *   (a0 + a1 phi)(b0 + b1 phi) = (L + H) + (M - L) phi
 *
 * for L = a0 b0, H = a1 b1 and M = (a0 + a1)(b0 + b1). Products come out carried. */
#ifndef ECC_FIELD_P448_P448_H
#define ECC_FIELD_P448_P448_H

#include "generated/curve448.h"
#include "simd/vec.h"

#define FE_BITS 448
#define FE_MODULUS P448

#ifdef VEC_MADD52
#define FE_LIMBS 10
#define FE_FREE_WEIGHT 8
#elif VEC_FACTOR_BITS == 32
#define FE_LIMBS 16
#define FE_FREE_WEIGHT 2 /* a column of 39 limb products must fit 64 bits */
#else
#define FE_LIMBS 8
#define FE_FREE_WEIGHT 3 /* the carry from a column of 19 limb products must fit 64 bits */
#endif
#define HALF (FE_LIMBS / 2)

#include "field/limbs.h"

INLINE uint64_t limbs_bias(int i) {
    return 2 * limb_of(&P448.value, i);
}

INLINE void limbs_carry(fe_loose *r, const fe_loose *a) {
    const vec wrapped = vec_shr(a->limb[FE_LIMBS - 1], LIMB_BITS(FE_LIMBS - 1));
    vec carry = wrapped;
    FOR_LIMBS (i) {
        const vec limb = a->limb[i];
        r->limb[i] =
            vec_add(vec_low_bits(limb, LIMB_BITS(i)), i == HALF ? vec_add(carry, wrapped) : carry);
        carry = vec_shr(limb, LIMB_BITS(i));
    }
}

/* A carried value is below 2p, and at least p exactly when adding phi + 1 carries out of bit 447.
 */
INLINE void limbs_freeze(fe_loose *r, const fe_loose *a) {
    vec excess = vec_zero();
    FOR_LIMBS (i) {
        const vec sum = vec_add(vec_add(a->limb[i], vec_splat(i % HALF == 0)), excess);
        excess = vec_shr(sum, LIMB_BITS(i));
    }
    vec carry = vec_zero();
    FOR_LIMBS (i) {
        const vec sum = vec_add(a->limb[i], i % HALF == 0 ? vec_add(carry, excess) : carry);
        r->limb[i] = vec_low_bits(sum, LIMB_BITS(i));
        carry = vec_shr(sum, LIMB_BITS(i));
    }
}

/* Two numbers of HALF limbs to multiply. A square takes each pair of distinct limbs once, with one
 * doubled. */
typedef struct {
    const vec *left;
    const vec *right;
    bool square;
} half_product;

INLINE void add_halves(vec sum[HALF], const vec left[HALF], const vec right[HALF]) {
    FOR_RANGE (i, HALF) {
        sum[i] = vec_add(left[i], right[i]);
    }
}

/* Whether limb i on the left has a term in column k, and then its partner. */
INLINE bool has_term(half_product factors, int k, int i) {
    return k - i >= (factors.square ? i : 0) && k - i < HALF;
}

INLINE vec partner_limb(half_product factors, int k, int i) {
    const vec limb = factors.right[k - i];
    return factors.square && k - i != i ? vec_double(limb) : limb;
}

#ifdef VEC_MADD52
#include "field/p448/madd52.h"
#else
#include "field/p448/wide.h"
#endif

#include "field/fe.h"

#endif
