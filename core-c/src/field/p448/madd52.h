/* 2^448 - 2^224 - 1 for a 52-bit multiplier: each half in four limbs of 45 bits and one of 44.
 *
 * Nine limbs would hold the number, but take 81 limb products where these take 75, and would fold
 * in the middle of a limb. The seven spare bits let any sum be multiplied as it is. The high half
 * of a limb product weighs 2^7 limbs, and the sixth column of a half product 2^225, twice phi. */
#ifndef ECC_FIELD_P448_MADD52_H
#define ECC_FIELD_P448_MADD52_H

#define SPARE_BITS 7
/* p 2^13 covers what a limb subtracts. */
#define COLUMN_BIAS_BITS 13

/* The columns of a half product that lie below phi, or from there up. */
enum { LOWER = 0, UPPER = HALF };

/* The loops take one step of each sum in turn, as a sum alone would wait for the multiplier. */
INLINE void add_lows(vec sums[HALF], half_product factors, int first) {
    FOR_RANGE (i, HALF) {
        KEEP_ORDER();
        FOR_RANGE (k, HALF) {
            if (has_term(factors, first + k, i)) {
                sums[k] =
                    vec_madd52_low(sums[k], factors.left[i], partner_limb(factors, first + k, i));
            }
        }
    }
}

INLINE vec add_high(vec sum, half_product factors, int column, int i) {
    return has_term(factors, column, i)
               ? vec_madd52_high(sum, factors.left[i], partner_limb(factors, column, i))
               : sum;
}

INLINE void add_highs(vec sums[HALF], half_product factors, int first) {
    FOR_RANGE (i, HALF) {
        KEEP_ORDER();
        FOR_RANGE (k, HALF - 1) {
            sums[k + 1] = add_high(sums[k + 1], factors, first + k, i);
        }
    }
}

/* The high halves of the last lower column, in units of phi 2^SPARE_BITS. They must come from the
 * very products whose low halves are used, so add_highs leaves them out. */
INLINE vec crossing(half_product factors) {
    vec sum = vec_zero();
    FOR_RANGE (i, HALF) {
        sum = add_high(sum, factors, HALF - 1, i);
    }
    return vec_double(sum);
}

INLINE void scale_highs(vec sums[HALF]) {
    FOR_RANGE (k, HALF) {
        sums[k] = vec_scale(sums[k], SPARE_BITS);
    }
}

/* sums 2^SPARE_BITS, plus the lower columns of one half product and the upper ones of another. */
INLINE void add_wrapped(vec sums[HALF], half_product lower, half_product upper) {
    add_highs(sums, lower, LOWER);
    add_highs(sums, upper, UPPER);
    scale_highs(sums);
    add_lows(sums, lower, LOWER);
    add_lows(sums, upper, UPPER);
}

INLINE vec column_bias(int i) {
    return vec_splat(limb_of(&P448.value, i) << (COLUMN_BIAS_BITS - SPARE_BITS));
}

INLINE void double_half(vec twice[HALF], const vec half[HALF]) {
    FOR_RANGE (i, HALF) {
        twice[i] = vec_double(half[i]);
    }
}

/* Hamburg's three sums, each of one product's lower columns and another's upper ones:
 *
 *   Z = a0 b0, 2 a0 b1    X = a1 b1, 2 a1 (b0 + b1)    Y = M, 2 (a0 + a1)(b0 + 2 b1)
 *
 * The product is (X + Z) + (Y - Z) phi. */
NOINLINE void limbs_mul(fe_loose *r, const fe_loose *a, const fe_loose *b) {
    const vec *a0 = a->limb;
    const vec *a1 = a->limb + HALF;
    const vec *b0 = b->limb;
    const vec *b1 = b->limb + HALF;
    vec a_sum[HALF];
    vec b_sum[HALF];
    vec for_x[HALF];
    vec for_y[HALF];
    vec for_z[HALF];
    add_halves(a_sum, a0, a1);
    add_halves(b_sum, b0, b1);
    double_half(for_z, b1);
    double_half(for_x, b_sum);
    add_halves(for_y, for_x, for_z);
    const half_product l = {a0, b0, false};
    const half_product h = {a1, b1, false};
    const half_product m = {a_sum, b_sum, false};

    fe_loose sums;
    vec z[HALF];
    vec *x = sums.limb;
    vec *y = sums.limb + HALF;
    FOR_RANGE (k, HALF) {
        x[k] = column_bias(k);
        y[k] = column_bias(HALF + k);
        z[k] = vec_zero();
    }
    const vec from_l = crossing(l);
    add_wrapped(z, l, (half_product){a0, for_z, false});
    const vec from_m = crossing(m);
    y[0] = vec_add(y[0], vec_add(from_m, crossing(h)));
    add_wrapped(y, m, (half_product){a_sum, for_y, false});
    x[0] = vec_add(x[0], vec_sub(from_m, from_l));
    add_wrapped(x, h, (half_product){a1, for_x, false});
    FOR_RANGE (k, HALF) {
        x[k] = vec_add(x[k], z[k]);
        y[k] = vec_sub(y[k], z[k]);
    }
    limbs_carry(r, &sums);
}

/* S + T phi, for S = a0^2 + a1^2 and T = a1 (2 a0 + a1). Karatsuba would save ten limb products,
 * and spend more on shifts and sums. */
NOINLINE void limbs_sqr(fe_loose *r, const fe_loose *a) {
    const vec *a0 = a->limb;
    const vec *a1 = a->limb + HALF;
    vec twice_a0[HALF];
    vec twice_a1[HALF];
    vec cofactor[HALF];
    double_half(twice_a0, a0);
    double_half(twice_a1, a1);
    add_halves(cofactor, twice_a0, a1);
    const half_product l = {a0, a0, true};
    const half_product h = {a1, a1, true};
    const half_product t = {a1, cofactor, false};
    const half_product l2 = {twice_a0, a0, true};
    const half_product h2 = {twice_a1, a1, true};
    const half_product t2 = {twice_a1, cofactor, false};

    fe_loose sums;
    vec z[HALF];
    vec *x = sums.limb;
    vec *y = sums.limb + HALF;
    FOR_RANGE (k, HALF) {
        x[k] = y[k] = z[k] = vec_zero();
    }
    z[0] = crossing(t);
    y[0] = vec_add(crossing(l), crossing(h));
    add_highs(y, l2, UPPER);
    add_highs(y, h2, UPPER);
    add_highs(y, t, LOWER);
    add_highs(x, l, LOWER);
    add_highs(x, h, LOWER);
    add_highs(z, t2, UPPER);
    scale_highs(y);
    scale_highs(x);
    scale_highs(z);
    add_lows(y, l2, UPPER);
    add_lows(y, h2, UPPER);
    add_lows(y, t, LOWER);
    add_lows(x, l, LOWER);
    add_lows(x, h, LOWER);
    add_lows(z, t2, UPPER);
    add_halves(x, x, z);
    add_halves(y, y, z);
    limbs_carry(r, &sums);
}

/* Adds what limb i of a, times `small`, carries out. */
INLINE vec add_small_carry(vec sum, const fe_loose *a, int i, uint32_t small) {
    return vec_madd52_high(sum, a->limb[i], vec_splat((uint64_t)small << (52 - LIMB_BITS(i))));
}

INLINE void limbs_mul_small(fe_loose *r, const fe_loose *a, uint32_t small) {
    fe_loose product;
    FOR_LIMBS (i) {
        const vec low = vec_madd52_low(vec_zero(), a->limb[i], vec_splat(small));
        product.limb[i] = add_small_carry(vec_low_bits(low, LIMB_BITS(i)), a,
                                          (i + FE_LIMBS - 1) % FE_LIMBS, small);
    }
    product.limb[HALF] = add_small_carry(product.limb[HALF], a, FE_LIMBS - 1, small);
    *r = product;
}

#endif
