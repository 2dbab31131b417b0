/* A NIST prime in limbs with room to spare.
 *
 * Each prime is -1 modulo 2^32, and p + 1 has at most five non-zero digits in a signed radix, so
 * Montgomery's reduction takes that many products a limb: for 2^521 - 1, it is a rotation.
 *
 * Limbs are never negative. A term -c x, where x is at most M, is added as c (M - x), and a
 * constant offset takes the c M away again modulo p.
 *
 * A value is ready when its limbs fit the radix. R is at least 16 p, so factors below j p and k p
 * give a product below about (1 + j k / 16) p. Weight 1 means below 3 p. */
#ifndef ECC_FIELD_NIST_LIMBS_H
#define ECC_FIELD_NIST_LIMBS_H

#define FE_FREE_WEIGHT 1
#define TOP_LIMB_BITS (FE_BITS - LIMB_START(TOP_LIMB))
#define TOP_LIMB_MAX ((uint64_t)2 << TOP_LIMB_BITS) /* of a product */

#include "field/limbs.h"

INLINE vec digit_magnitude(int64_t digit) {
    return vec_splat((uint64_t)(digit < 0 ? -digit : digit));
}

/* What to multiply by the magnitude of `digit`, for x of at most `max`. */
INLINE vec digit_factor(int64_t digit, vec x, uint64_t max) {
    return digit < 0 ? vec_sub(vec_splat(max), x) : x;
}

/* Makes a value below R ready, and no smaller. */
INLINE void limbs_settle(fe_loose *r, const fe_loose *a) {
    vec sum = a->limb[0];
    FOR_RANGE (i, TOP_LIMB) {
        const vec next = vec_add(a->limb[i + 1], vec_shr(sum, FE_RADIX));
        r->limb[i] = vec_low_bits(sum, FE_RADIX);
        sum = next;
    }
    r->limb[TOP_LIMB] = sum;
}

/* These define loose_mul and loose_sqr, whose results have weight 1 where j k is at most 30;
 * settle_product, which makes such a result ready; add_small_product; and settle_factor and
 * settle_product_factor, which are cheaper forms for a value that will only be multiplied. */
#ifdef VEC_MADD52
#include "field/nist/madd52.h"
#else
#include "field/nist/wide.h"
#endif

INLINE uint64_t limbs_bias(int i) {
    return (uint64_t)BIAS_LIMBS[i];
}

/* Folds the bits from FE_BITS up, which may come to FOLD_MAX, and leaves little more than 2 p. */
INLINE void limbs_carry(fe_loose *r, const fe_loose *a) {
    const vec excess = vec_shr(a->limb[TOP_LIMB], TOP_LIMB_BITS);
    fe_loose folded;
    FOR_LIMBS (i) {
        const int64_t digit = FOLD_DIGITS[i];
        vec limb = i == TOP_LIMB ? vec_low_bits(a->limb[i], TOP_LIMB_BITS) : a->limb[i];
        limb = vec_add(limb, vec_splat((uint64_t)FOLD_OFFSET[i]));
        if (digit == 1) {
            limb = vec_add(limb, excess);
        } else if (digit != 0) {
            limb = add_small_product(limb, digit_factor(digit, excess, FOLD_MAX),
                                     digit_magnitude(digit));
        }
        folded.limb[i] = limb;
    }
    limbs_settle(r, &folded);
}

/* A ready value below 2 p is at least p exactly when adding R - p carries out. */
INLINE void limbs_least(fe_loose *r, const fe_loose *a) {
    fe_loose less;
    vec carry = vec_splat(1);
    FOR_LIMBS (i) {
        const vec complement = vec_splat(LIMB_MAX(i) - limb_of(&PRIME.value, i));
        const vec sum = vec_add(vec_add(a->limb[i], complement), carry);
        less.limb[i] = vec_low_bits(sum, FE_RADIX);
        carry = vec_shr(sum, FE_RADIX);
    }
    const vmask reduce = vec_bit_set(carry, 0);
    FOR_LIMBS (i) {
        r->limb[i] = vec_select(reduce, less.limb[i], a->limb[i]);
    }
}

#endif
