/* secp256k1's prime for a multiplier that gives whole products: nine limbs of 29 bits, or five of
 * 52, with a short top limb. Products come out ready. */
#ifndef ECC_FIELD_SECP256K1_WIDE_H
#define ECC_FIELD_SECP256K1_WIDE_H

INLINE vec add_folded(vec limb, int i, vec excess) {
    const uint64_t digit = (uint64_t)FOLD_DIGITS[i];
    return digit == 0 ? limb : vec_add(limb, vec_mul_low(excess, vec_splat(digit)));
}

/* All limbs carry at once, which leaves each a little past its size. */
INLINE void limbs_carry(fe_loose *r, const fe_loose *a) {
    const vec excess = vec_shr(a->limb[TOP_LIMB], TOP_LIMB_BITS);
    vec carry = vec_zero();
    FOR_LIMBS (i) {
        const vec limb = a->limb[i];
        r->limb[i] = add_folded(vec_add(vec_low_bits(limb, LIMB_BITS(i)), carry), i, excess);
        carry = vec_shr(limb, LIMB_BITS(i));
    }
}

/* Factors of 64 bits have room for the sums of the formulas. */
INLINE void settle_factor(fe_loose *a) {
    if (VEC_FACTOR_BITS == 32) {
        limbs_carry(a, a);
    }
}

#define settle_product(a) ((void)(a))
#define settle_product_factor(a) ((void)(a))

INLINE vec_wide add_multiple(vec_wide sum, vec a, int64_t digit) {
    if (digit == 0) {
        return sum;
    }
    const bool is_shift = (digit & (digit - 1)) == 0;
    return wide_add(sum, is_shift ? wide_from(vec_scale(a, __builtin_ctzll((uint64_t)digit)))
                                  : wide_mul(a, vec_splat((uint64_t)digit)));
}

/* A square takes each pair of distinct limbs once, with b = 2 a. */
INLINE vec_wide product_column(const fe_loose *a, const fe_loose *b, bool square, int k) {
    vec_wide sum = wide_from(vec_zero());
    FOR_LIMBS (i) {
        const int j = k - i;
        if (j >= (square ? i : 0) && j < FE_LIMBS) {
            sum = wide_add(sum, wide_mul(a->limb[i], (square && i == j ? a : b)->limb[j]));
        }
    }
    return sum;
}

/* What the upper limbs of a product add to column k. */
INLINE vec_wide add_upper(vec_wide sum, const vec *upper, int k) {
    sum = add_multiple(sum, upper[k], WRAP_DIGITS[0]);
    return k == 0 ? sum : add_multiple(sum, upper[k - 1], WRAP_DIGITS[1]);
}

/* One chain of carries runs from the column below the top limb to the last, and on from the first.
 * So those two columns are small by the time that the upper half is folded into them, and the top
 * limb's excess is known before the low columns need it. gcc spills less when it does not mix the
 * columns. */
INLINE void multiply(fe_loose *r, const fe_loose *a, const fe_loose *b, bool square) {
    enum { FIRST = TOP_LIMB - 1, LAST = (2 * FE_LIMBS) - 1 };
    vec limb[LAST + 1];
    vec *upper = limb + FE_LIMBS;
    vec carry = vec_zero();
    FOR_RANGE (step, LAST - FIRST) {
        const vec_wide sum = wide_add(product_column(a, b, square, FIRST + step), wide_from(carry));
        limb[FIRST + step] = vec_low_bits(wide_low(sum), FE_RADIX);
        carry = wide_shr(sum, FE_RADIX);
        KEEP_ORDER();
    }
    limb[LAST] = carry;
    upper[0] = wide_low(add_multiple(wide_from(upper[0]), carry, WRAP_DIGITS[1]));
    const vec_wide top = add_upper(wide_from(limb[TOP_LIMB]), upper, TOP_LIMB);
    const vec excess = wide_shr(top, TOP_LIMB_BITS);
    carry = vec_zero();
    FOR_RANGE (k, TOP_LIMB) {
        vec_wide sum = k == FIRST ? wide_from(limb[k]) : product_column(a, b, square, k);
        sum = add_multiple(add_upper(sum, upper, k), excess, FOLD_DIGITS[k]);
        sum = wide_add(sum, wide_from(carry));
        limb[k] = vec_low_bits(wide_low(sum), FE_RADIX);
        carry = wide_shr(sum, FE_RADIX);
        KEEP_ORDER();
    }
    limb[TOP_LIMB] = vec_add(vec_low_bits(wide_low(top), TOP_LIMB_BITS), carry);
    FOR_LIMBS (i) {
        r->limb[i] = limb[i];
    }
}

NOINLINE void loose_mul(fe_loose *r, const fe_loose *a, const fe_loose *b) {
    multiply(r, a, b, false);
}

NOINLINE void loose_sqr(fe_loose *r, const fe_loose *a) {
    fe_loose doubled;
    FOR_LIMBS (i) {
        doubled.limb[i] = vec_double(a->limb[i]);
    }
    multiply(r, a, &doubled, true);
}

#endif
