/* A field element in lanes. A prime's header defines the following, includes this file, defines its
 * arithmetic, and includes fe.h:
 *
 *   FE_BITS, FE_LIMBS   the prime's length, and the limbs that it is cut into
 *   FE_MODULUS          the prime as a `modulus`
 *   FE_FREE_WEIGHT      the heaviest value that can be multiplied without a carry
 *
 *   limbs_mul, limbs_sqr, limbs_mul_small   ready factors; the result has weight 1
 *   limbs_carry                             any weight up to 8; the result is ready, of weight 1
 *   limbs_freeze                            a carried value to its least residue
 *   limbs_bias(i)                           a multiple of p that covers any value of weight 1
 *   limbs_mul_alone                         with FE_HAS_MUL_ALONE: less latency, more instructions
 *   limbs_carry_factor                      with FE_HAS_FACTOR_CARRY: a cheaper carry for a factor
 *   limbs_mul_raised, limbs_sqr_raised      with FE_HAS_RAISED: the product plus the bias, for free
 *   loose_raise, loose_sub_raised           with the same: adds the bias; subtracts without it
 *
 * Weight measures the size of the limbs. A sum weighs as much as its terms together, and a
 * subtracted term, which must have weight 1, counts twice. Results may alias operands. A raised
 * value has no weight: it may be added to and carried, and is never subtracted. So only a field
 * that carries every factor can raise. */
#ifndef ECC_FIELD_LIMBS_H
#define ECC_FIELD_LIMBS_H

#if !defined(FE_BITS) || !defined(FE_LIMBS)
#error "define FE_BITS and FE_LIMBS first"
#endif

#include "simd/group.h"

#define FE_BYTES ((FE_BITS + 7) / 8)
#define FE_WORDS WORDS_IN(FE_BYTES)

#define FOR_LIMBS(i) FOR_RANGE (i, FE_LIMBS)

#ifndef LIMB_START
#define LIMB_START(i) (((FE_BITS * (i)) + FE_LIMBS - 1) / FE_LIMBS)
#endif
#define LIMB_BITS(i) (LIMB_START((i) + 1) - LIMB_START(i))
#define LIMB_MAX(i) (UINT64_MAX >> (64 - LIMB_BITS(i)))

/* A product or a sum, which may be too large to multiply. */
typedef struct {
    vec limb[FE_LIMBS];
} fe_loose;

/* A value that is ready to multiply. */
typedef struct {
    fe_loose ready;
} fe;

/* A field in Montgomery's form defines its own, and leaves that form in limbs_freeze. */
#ifndef FE_MONTGOMERY
INLINE void limbs_from_integer(fe_loose *a) {
    (void)a;
}
#endif

/* Limb i of a constant. */
INLINE uint64_t limb_of(const scalar *value, int i) {
    const int word = LIMB_START(i) >> 6;
    const uint64_t high = word + 1 < SCALAR_MAX_WORDS ? value->word[word + 1] : 0;
    return (uint64_t)((((uint128)high << 64) | value->word[word]) >> (LIMB_START(i) & 63)) &
           LIMB_MAX(i);
}

#endif
