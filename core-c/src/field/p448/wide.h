/* 2^448 - 2^224 - 1 for a multiplier that gives whole products: sixteen limbs of 28 bits, or eight
 * of 56. Each half has its own chain of carries. */
#ifndef ECC_FIELD_P448_WIDE_H
#define ECC_FIELD_P448_WIDE_H

/* Adds column k of a half product. */
INLINE vec_wide add_column(vec_wide sum, half_product factors, int k) {
    FOR_RANGE (i, HALF) {
        if (has_term(factors, k, i)) {
            sum = wide_add(sum, wide_mul(factors.left[i], partner_limb(factors, k, i)));
        }
    }
    return sum;
}

/* Sets limb i, and returns the carry. */
INLINE vec_wide settle_limb(fe_loose *r, int i, vec_wide sum) {
    r->limb[i] = vec_low_bits(wide_low(sum), LIMB_BITS(i));
    return wide_from(wide_shr(sum, LIMB_BITS(i)));
}

/* Takes in what the two chains carried out, which weighs phi and phi + 1. */
INLINE void close_chains(fe_loose *r, fe_loose *settled, vec_wide low, vec_wide high) {
    const vec_wide carries[2] = {high, wide_add(low, high)};
    FOR_RANGE (half, 2) {
        const int i = half * HALF;
        const vec_wide sum = wide_add(carries[half], wide_from(settled->limb[i]));
        settled->limb[i + 1] =
            vec_add(settled->limb[i + 1], wide_low(settle_limb(settled, i, sum)));
    }
    FOR_LIMBS (i) {
        r->limb[i] = settled->limb[i];
    }
}

/* With L = L0 + phi L1 and so on: (L0 + H0 + M1 - L1) + (M0 - L0 + H1 + M1) phi. Each term of L is
 * at most its fellow in M. */
INLINE void golden_product(fe_loose *r, half_product l, half_product h, half_product m) {
    const vec_wide zero = wide_from(vec_zero());
    fe_loose settled;
    vec_wide low = zero;
    vec_wide high = zero;
    FOR_RANGE (k, HALF) {
        const vec_wide l0 = add_column(zero, l, k);
        high = wide_sub_smaller(add_column(high, m, k), l0);
        low = add_column(wide_add(low, l0), h, k);
        const vec_wide m1 = add_column(zero, m, HALF + k);
        high = add_column(wide_add(high, m1), h, HALF + k);
        low = wide_sub_smaller(wide_add(low, m1), add_column(zero, l, HALF + k));
        low = settle_limb(&settled, k, low);
        high = settle_limb(&settled, HALF + k, high);
    }
    close_chains(r, &settled, low, high);
}

INLINE void multiply(fe_loose *r, const fe_loose *a, const fe_loose *b, bool square) {
    vec a_sum[HALF];
    vec b_sum[HALF];
    add_halves(a_sum, a->limb, a->limb + HALF);
    add_halves(b_sum, b->limb, b->limb + HALF);
    golden_product(r, (half_product){a->limb, b->limb, square},
                   (half_product){a->limb + HALF, b->limb + HALF, square},
                   (half_product){a_sum, b_sum, square});
}

NOINLINE void limbs_mul(fe_loose *r, const fe_loose *a, const fe_loose *b) {
    multiply(r, a, b, false);
}

NOINLINE void limbs_sqr(fe_loose *r, const fe_loose *a) {
    multiply(r, a, a, true);
}

INLINE void limbs_mul_small(fe_loose *r, const fe_loose *a, uint32_t small) {
    fe_loose settled;
    vec_wide carries[2] = {wide_from(vec_zero()), wide_from(vec_zero())};
    FOR_LIMBS (i) {
        const vec_wide product = wide_mul(a->limb[i], vec_splat(small));
        carries[i / HALF] = settle_limb(&settled, i, wide_add(carries[i / HALF], product));
    }
    close_chains(r, &settled, carries[0], carries[1]);
}

#endif
