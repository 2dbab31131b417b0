/* 2^255 - 19 for a multiplier that gives whole products: ten limbs of 26 and 25 bits in turn, or
 * five of 51. Products come out carried, and light sums are multiplied as they are. */
#ifndef ECC_FIELD_P25519_WIDE_H
#define ECC_FIELD_P25519_WIDE_H

#if VEC_FACTOR_BITS == 32
#define FE_LIMBS 10
#define FE_FREE_WEIGHT 3 /* 19 times a limb must fit 32 bits */
#define CARRY_CHAINS 2
#else
#define FE_LIMBS 5
#define FE_FREE_WEIGHT 5 /* 19 times the last column's carry must fit 64 bits */
#define CARRY_CHAINS 1
#endif
#define BIAS_BITS 1

#include "field/limbs.h"

INLINE vec add_wrapped(vec a, vec carry) {
    return vec_add(vec_add(a, carry), vec_double(vec_add(carry, vec_scale(carry, 3))));
}

INLINE void limbs_carry(fe_loose *r, const fe_loose *a) {
    vec carry[FE_LIMBS];
    FOR_LIMBS (i) {
        carry[i] = vec_shr(a->limb[i], LIMB_BITS(i));
    }
    FOR_LIMBS (i) {
        const vec low = vec_low_bits(a->limb[i], LIMB_BITS(i));
        r->limb[i] = i == 0 ? add_wrapped(low, carry[FE_LIMBS - 1]) : vec_add(low, carry[i - 1]);
    }
}

/* Each chain runs one limb into the next one's, which leaves every limb within a hair of its size.
 */
INLINE void carry_columns(fe_loose *r, vec_wide columns[FE_LIMBS]) {
    FOR_RANGE (step, (FE_LIMBS / CARRY_CHAINS) + 1) {
        FOR_RANGE (chain, CARRY_CHAINS) {
            const int i = (step + (chain * FE_LIMBS / CARRY_CHAINS)) % FE_LIMBS;
            const int next = (i + 1) % FE_LIMBS;
            const vec carry = wide_shr(columns[i], LIMB_BITS(i));
            columns[i] = wide_from(vec_low_bits(wide_low(columns[i]), LIMB_BITS(i)));
            columns[next] = next == 0 ? wide_from(add_wrapped(wide_low(columns[0]), carry))
                                      : wide_add(columns[next], wide_from(carry));
        }
    }
    FOR_LIMBS (i) {
        r->limb[i] = wide_low(columns[i]);
    }
}

/* A square takes each pair of distinct limbs once, doubled. Two 25-bit limbs start half a bit late
 * each, which doubles their product too. */
INLINE void multiply(fe_loose *r, const fe_loose *a, const fe_loose *b, bool square) {
    vec_wide columns[FE_LIMBS];
    vec wrapped[FE_LIMBS];
    FOR_LIMBS (j) {
        wrapped[j] = vec_mul_low(b->limb[j], vec_splat(19));
    }
    FOR_LIMBS (outer) {
        FOR_LIMBS (inner) {
            /* Vectors have the registers to keep all columns; a scalar core, one at a time. */
            const int i = VEC_LANES > 1 ? outer : inner;
            const int k = VEC_LANES > 1 ? inner : outer;
            const int j = (k + FE_LIMBS - i) % FE_LIMBS;
            if (square && j < i) {
                continue;
            }
            const int doublings =
                LIMB_START(i) + LIMB_START(j) - LIMB_START(i + j) + (square && i < j);
            const vec_wide product =
                wide_mul(vec_scale(a->limb[i], doublings), i > k ? wrapped[j] : b->limb[j]);
            columns[k] = i == 0 ? product : wide_add(columns[k], product);
        }
    }
    carry_columns(r, columns);
}

NOINLINE void limbs_mul(fe_loose *r, const fe_loose *a, const fe_loose *b) {
    multiply(r, a, b, false);
}

NOINLINE void limbs_sqr(fe_loose *r, const fe_loose *a) {
    multiply(r, a, a, true);
}

INLINE void limbs_mul_small(fe_loose *r, const fe_loose *a, uint32_t small) {
    vec_wide columns[FE_LIMBS];
    FOR_LIMBS (i) {
        columns[i] = wide_mul(a->limb[i], vec_splat(small));
    }
    carry_columns(r, columns);
}

#endif
