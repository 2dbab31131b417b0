/* The decaf448 group (RFC 9496, section 5), on the inner curve. The includer has edwards448.h, or
 * another curve of that shape.
 *
 * An element is a point (s, t) of the Jacobi quartic t^2 = s^4 + (2 - 4d) s^2 + 1, up to points of
 * order two. Its encoding is the s of the one for which s and 2 sqrt(-d) s / t are both even. The
 * RFC carries that point to edwards448; here it goes to the inner curve (Hamburg, "Decaf"). */
#ifndef ECC_CURVE_EDWARDS_DECAF_H
#define ECC_CURVE_EDWARDS_DECAF_H

#include "curve/edwards/group.h"

/* On the inner curve it is (2 s / (1 - s^2), (1 + s^2) / t). No point has s^2 = 1 or t = 0. */
NOINLINE void quartic_to_jacobi(jacobi_point *r, const fe *s, const fe *t) {
    fe one;
    fe ss;
    fe c[4] = {[JACOBI_F] = *t};
    fe_small(&one, 1);
    fe_sqr(&ss, s);
    fe_add(&c[JACOBI_E], s, s);
    fe_sub(&c[JACOBI_G], &one, &ss);
    fe_add(&c[JACOBI_H], &one, &ss);
    jacobi_pack(r, c);
}

/* With the RFC's names; its point comes from (|s|, -w3) on the quartic. */
static void element_map(jacobi_point *points, const fe *t, int count) {
    fe r[TANDEM];
    fe top[TANDEM];
    fe bottom[TANDEM];
    fe v[TANDEM];
    vmask was_square[TANDEM];
    fe one;
    fe scratch;
    fe_small(&one, 1);
    for (int k = 0; k < count; k++) {
        fe u0;
        fe_sqr(&r[k], &t[k]);
        fe_neg(&r[k], &r[k]);
        fe_sub(&u0, &r[k], &one);
        fe_mul_constant(&u0, &u0, &STANDARD_D);
        fe_add(&bottom[k], &u0, &one);
        fe_sub(&scratch, &u0, &r[k]);
        fe_mul(&bottom[k], &bottom[k], &scratch);
        fe_add(&scratch, &r[k], &one);
        fe_mul(&bottom[k], &bottom[k], &scratch);
        fe_constant(&top[k], &ONE_MINUS_TWO_D);
    }
    fe_sqrt_ratio(v, was_square, top, bottom, count);
    for (int k = 0; k < count; k++) {
        fe s;
        fe minus_w3;
        fe_mul(&scratch, &t[k], &v[k]);
        fe_select(&v[k], was_square[k], &v[k], &scratch);
        fe_add(&s, &r[k], &one);
        fe_mul(&s, &s, &v[k]);
        fe_sub(&minus_w3, &one, &r[k]);
        fe_mul(&minus_w3, &minus_w3, &v[k]);
        fe_mul(&minus_w3, &minus_w3, &s);
        fe_mul(&minus_w3, &minus_w3, &top[k]);
        fe_negate_if(&scratch, was_square[k], &one);
        fe_add(&minus_w3, &minus_w3, &scratch);
        fe_abs(&s, &s);
        quartic_to_jacobi(&points[k], &s, &minus_w3);
    }
}

/* Whether the point of the quartic with this 2 s / t is the wrong one to encode. */
INLINE vmask is_negative_ratio(const fe *ratio) {
    fe scaled;
    fe_mul_constant(&scaled, ratio, &SQRT_MINUS_D);
    return fe_is_odd(&scaled);
}

static void element_decode(edwards_point *points, vmask *valid, const fe *s, int count) {
    fe ones[TANDEM];
    fe tt[TANDEM];
    fe over_t[TANDEM];
    for (int k = 0; k < count; k++) {
        fe ss;
        fe_small(&ones[k], 1);
        fe_constant(&tt[k], &QUARTIC_COEFFICIENT);
        fe_sqr(&ss, &s[k]);
        fe_add(&tt[k], &tt[k], &ss);
        fe_mul(&tt[k], &tt[k], &ss);
        fe_add(&tt[k], &tt[k], &ones[k]);
    }
    fe_sqrt_ratio(over_t, valid, ones, tt, count);
    for (int k = 0; k < count; k++) {
        fe t;
        fe ratio;
        fe_mul(&t, &tt[k], &over_t[k]);
        fe_add(&ratio, &s[k], &s[k]);
        fe_mul(&ratio, &ratio, &over_t[k]);
        fe_negate_if(&t, is_negative_ratio(&ratio), &t);
        jacobi_point above;
        quartic_to_jacobi(&above, &s[k], &t);
        jacobi_to_inner(&points[k], &above);
    }
}

static void element_denominator(fe *r, const jacobi_point *p) {
    fe c[4];
    quad_unpack(1, c, p, 4);
    fe_mul(r, &c[JACOBI_E], &c[JACOBI_F]);
}

/* One candidate has s = (H - G) / E and 2 s / t = E / F. The other has (H + G) / E, which is 1 / s.
 */
static void element_encode(fe *s, const jacobi_point *p, const fe *inverse) {
    fe c[4];
    fe ratio;
    quad_unpack(1, c, p, 4);
    fe_sqr(&ratio, &c[JACOBI_E]);
    fe_mul(&ratio, &ratio, inverse);
    fe_negate_if(s, is_negative_ratio(&ratio), &c[JACOBI_G]);
    fe_sub(s, &c[JACOBI_H], s);
    fe_mul(s, s, &c[JACOBI_F]);
    fe_mul(s, s, inverse);
    fe_abs(s, s);
}

#endif
