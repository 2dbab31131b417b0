/* The way between x^2 + y^2 = 1 + d x^2 y^2 and its inner curve, for a prime that is 3 modulo 4.
 * edwards448.h gives the argument. */
#ifndef ECC_CURVE_EDWARDS_ISOGENOUS_H
#define ECC_CURVE_EDWARDS_ISOGENOUS_H

#define ROUND_TRIP_DOUBLINGS 2

#include "curve/edwards/verify.h"

/* (2 x y / (y^2 - x^2), (y^2 + x^2) / (2 - y^2 - x^2)) */
static void edwards_from_standard(int spread, edwards_point *r, const fe *x, const fe *y) {
    fe one;
    fe y_bottom;
    isogeny_terms terms;
    fe_small(&one, 1);
    isogeny_terms_of(&terms, x, y, &one);
    fe_sub(&y_bottom, &terms.twice_zz, &terms.sum);
    edwards_from_fractions(spread, r, &terms.twice_xy, &terms.difference, &terms.sum, &y_bottom);
}

/* (2 x y / (y^2 + x^2), (y^2 - x^2) / (2 - y^2 + x^2)) */
NOINLINE void dual_isogeny(fe *x, fe *y, fe *z, const edwards_point *p) {
    fe c[3];
    fe y_bottom;
    isogeny_terms terms;
    quad_unpack(1, c, p, 3);
    isogeny_terms_of(&terms, &c[COORDINATE_X], &c[COORDINATE_Y], &c[COORDINATE_Z]);
    fe_sub(&y_bottom, &terms.twice_zz, &terms.difference);
    fe_mul(x, &terms.twice_xy, &y_bottom);
    fe_mul(y, &terms.difference, &terms.sum);
    fe_mul(z, &terms.sum, &y_bottom);
}

static void edwards_to_standard(projective_chunk *points, size_t g, const edwards_point *p) {
    dual_isogeny(&points->x[g], &points->y[g], &points->z[g], p);
}

/* u = y^2 / x^2 (RFC 7748, 4.2) */
static void montgomery_u_of(fe *top, fe *bottom, const edwards_point *p) {
    fe z;
    dual_isogeny(bottom, top, &z, p);
    fe_sqr(top, top);
    fe_sqr(bottom, bottom);
}

/* OpenSSL decodes canonical encodings only, and neither of the two points with x = 0. */
static vmask key_is_acceptable(const fe *x, const fe *y, const vec given[POINT_WORDS]) {
    return vmask_and(edwards_encodes_to(x, y, given), vmask_not(fe_is_zero(x)));
}

static vmask commitment_is_acceptable(const fe *x, const fe *y, const vec given[POINT_WORDS]) {
    return key_is_acceptable(x, y, given);
}

#endif
