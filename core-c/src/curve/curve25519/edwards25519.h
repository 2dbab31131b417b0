/* edwards25519, which is its own inner curve. */
#ifndef ECC_CURVE_CURVE25519_EDWARDS25519_H
#define ECC_CURVE_CURVE25519_EDWARDS25519_H

#include "field/p25519/sqrt.h"

#define EDWARDS_ORDER ORDER25519
#define EDWARDS_ORDER_BITS 253
#define BASE_SCALAR_BITS 256
#define STANDARD_D EDWARDS_D
#define ROUND_TRIP_DOUBLINGS 0

#include "curve/edwards/verify.h"

static void edwards_from_standard(int spread, edwards_point *r, const fe *x, const fe *y) {
    edwards_from_affine(spread, r, x, y);
}

static void edwards_to_standard(projective_chunk *points, size_t g, const edwards_point *p) {
    fe c[3];
    quad_unpack(1, c, p, 3);
    points->x[g] = c[COORDINATE_X];
    points->y[g] = c[COORDINATE_Y];
    points->z[g] = c[COORDINATE_Z];
}

/* u = (1 + y) / (1 - y) */
INLINE void montgomery_u_from(fe *top, fe *bottom, const fe c[3]) {
    fe_add(top, &c[COORDINATE_Z], &c[COORDINATE_Y]);
    fe_sub(bottom, &c[COORDINATE_Z], &c[COORDINATE_Y]);
}

static void montgomery_u_of(fe *top, fe *bottom, const edwards_point *p) {
    fe c[3];
    quad_unpack(1, c, p, 3);
    montgomery_u_from(top, bottom, c);
}

/* OpenSSL takes any encoding of any point. */
static vmask key_is_acceptable(const fe *x, const fe *y, const vec given[POINT_WORDS]) {
    (void)x;
    (void)y;
    (void)given;
    return vmask_not(vmask_from_bits(0));
}

/* It compares R as bytes, which only the canonical encoding passes. */
static vmask commitment_is_acceptable(const fe *x, const fe *y, const vec given[POINT_WORDS]) {
    return edwards_encodes_to(x, y, given);
}

#endif
