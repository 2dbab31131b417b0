/* A Montgomery ladder from one Decaf encoding to another, which keeps the sign and refuses the
 * twist, for one exponentiation where decoding and encoding take two. The includer defines
 * MONTGOMERY_A24, which is -d.
 *
 * The point (s, t) of the quartic t^2 = s^4 + A s^2 + 1 is (u, v) = (s^2, s t) on
 * v^2 = u^3 + A u^2 + u, up to the point (0, 0), and 2 s / t = 2 u / v. For an odd scalar the last
 * step gives the product as a sum, whose u is a visible square (a / b)^2. The formula of Okeya and
 * Sakurai gives its v, which decides between a / b and b / a. The only root left is the input's t,
 * and the inversion goes along with it. The scalar chooses no branch and no address. */
#ifndef ECC_LAB_GOLDILOCKS_SIGNED_LADDER_H
#define ECC_LAB_GOLDILOCKS_SIGNED_LADDER_H

#include "curve/montgomery/ladder.h"
#include "goldilocks/decaf_basics.h"
#include "wnaf.h"

/* k P has u = (a / b)^2, and (k + 1) P has u = next_x / next_z. */
typedef struct {
    fe a;
    fe b;
    fe next_x;
    fe next_z;
} ladder_end;

/* (x2, z2, x3, z3) */
NOINLINE void ladder_points(fe c[4], const ladder_state *state) {
    fe_carry(&c[0], &state->x.vector[0]);
    fe_carry(&c[1], &state->z.vector[0]);
    fe_carry(&c[2], &state->x.vector[2]);
    fe_carry(&c[3], &state->z.vector[1]);
}

/* r = a b - c d */
NOINLINE void cross_difference(fe *r, const fe *a, const fe *b, const fe *c, const fe *d) {
    fe t;
    fe_mul(&t, c, d);
    fe_mul(r, a, b);
    fe_sub(r, r, &t);
}

NOINLINE void climb(ladder_end *end, const scalar *odd, const fe *s, const fe *u) {
    fe zero;
    fe one;
    fe a24;
    fe c[4];
    quad constants;
    fe_small(&zero, 0);
    fe_small(&one, 1);
    fe_small(&a24, MONTGOMERY_A24);
    quad_pack(1, &constants, &a24, &a24, u, u);
    ladder_state state = {.x.vector = {[0] = one.ready, [2] = u->ready},
                          .z.vector = {zero.ready, one.ready}};
    quad_raise(1, &state.x);
    vmask previous = 0;
    for (int bit = EDWARDS_ORDER_BITS - 1; bit >= 0; bit--) {
        if (bit == 0) {
            ladder_points(c, &state);
            cross_difference(&end->a, &c[0], &c[2], &c[1], &c[3]);
            cross_difference(&end->b, &c[0], &c[3], &c[1], &c[2]);
            fe_mul(&end->b, &end->b, s);
        }
        const vmask current = mask_from_bit((uint64_t)scalar_bit(odd, bit));
        ladder_step(1, &state, &constants, previous ^ current);
        previous = current;
    }
    ladder_points(c, &state);
    end->next_x = c[0];
    end->next_z = c[1];
}

/* The n for which 2 v0 v = n / (z^2 next_z), where P = (u0, v0) and k P = (x / z, v):
 * next_z ((u0 x + z) (u0 z + x + 2 A z) - 2 A z^2) - next_x (u0 z - x)^2. */
NOINLINE void recover_v(fe *n, const fe *u0, const fe *x, const fe *z, const ladder_end *end) {
    fe twice_az;
    fe u0z;
    fe left;
    fe right;
    fe_mul_constant(&twice_az, z, &QUARTIC_COEFFICIENT);
    fe_add(&twice_az, &twice_az, &twice_az);
    fe_mul(&u0z, u0, z);
    fe_mul(&left, u0, x);
    fe_add(&left, &left, z);
    fe_add(&right, &u0z, x);
    fe_add(&right, &right, &twice_az);
    cross_difference(&left, &left, &right, &twice_az, z);
    fe_sub(&right, &u0z, x);
    fe_sqr(&right, &right);
    cross_difference(n, &left, &end->next_z, &right, &end->next_x);
}

/* One exponentiation gives a 1 / t, for t^2 = tt, and 1 / divisor. The mask is clear where tt is
 * not a square or the divisor is zero. */
NOINLINE vmask invert_with_root(fe *over_t, fe *inverse, const fe *tt, const fe *divisor) {
    fe one;
    fe square;
    fe root;
    vmask exists;
    fe_small(&one, 1);
    fe_sqr(&square, divisor);
    fe_mul(&square, &square, tt);
    fe_sqrt_ratio(&root, &exists, &one, &square, 1);
    fe_mul(over_t, &root, divisor);
    fe_mul(inverse, &root, over_t);
    fe_mul(inverse, inverse, tt);
    return exists;
}

/* The odd scalar is at most the order less 2, so (k + 1) P is never the identity; unless k is
 * zero, and then so is a b. */
static bool multiply_by_ladder(uint8_t *product, const scalar *k, const uint8_t *element) {
    fe s;
    if (!load_s(&s, element)) {
        return false;
    }
    scalar odd;
    ladder_end end;
    fe u;
    const vmask negated = odd_up_to_sign(&odd, k);
    fe_sqr(&u, &s);
    climb(&end, &odd, &s, &u);

    fe x;
    fe z;
    fe n;
    fe_sqr(&x, &end.a);
    fe_sqr(&z, &end.b);
    recover_v(&n, &u, &x, &z, &end);

    fe one;
    fe tt;
    fe ab;
    fe divisor;
    fe over_t;
    fe inverse;
    fe_small(&one, 1);
    fe_constant(&tt, &QUARTIC_COEFFICIENT);
    fe_add(&tt, &tt, &u);
    fe_mul(&tt, &tt, &u);
    fe_add(&tt, &tt, &one);
    fe_mul(&ab, &end.a, &end.b);
    fe_mul(&divisor, &ab, &n);
    const vmask valid = invert_with_root(&over_t, &inverse, &tt, &divisor);

    /* 2 s / t of the input, then 2 u / v = 4 v0 x z next_z / n of the product. */
    fe ratio;
    fe_add(&ratio, &s, &s);
    fe_mul(&ratio, &ratio, &over_t);
    fe_negate_if(&ratio, is_negative_ratio(&ratio) ^ negated, &ratio);
    fe_add(&ratio, &ratio, &ratio);
    const fe *const factors[] = {&tt, &x, &z, &end.next_z, &ab, &inverse};
    for (size_t i = 0; i < COUNT_OF(factors); i++) {
        fe_mul(&ratio, &ratio, factors[i]);
    }
    fe_select(&s, is_negative_ratio(&ratio), &z, &x);
    fe_mul(&s, &s, &n);
    fe_mul(&s, &s, &inverse);
    fe_abs(&s, &s);
    store_s(product, &s);
    return declassify_mask(valid); /* the exchange fails */
}

#endif
