/* Elligator 2 on curve25519, which is isomorphic to edwards25519 as a group. */
#ifndef ECC_CURVE_CURVE25519_ELLIGATOR25519_H
#define ECC_CURVE_CURVE25519_ELLIGATOR25519_H

#include "curve/curve25519/edwards25519.h"

#define ELLIGATOR_ELEMENT_BYTES 48
#define COFACTOR_BITS 3

#include "curve/montgomery/elligator.h"

/* Z = 2, and t is never -1, as -1/2 is no square. */
static void elligator_square(fe *t, fe *r) {
    fe_sqr(t, r);
    fe_add(t, t, t);
}

static void elligator_adjust_root(fe *root) {
    fe_mul_constant(root, root, &SQRT_TWO_OVER_I);
}

/* x = sqrt(-486664) u / v and y = (u - 1) / (u + 1). No point has u = -1, so the one exception is
 * v = 0, where u = 0: that goes to the identity. */
static void image_to_inner(edwards_point *r, const elligator_image *image) {
    const vmask exceptional = fe_is_zero(&image->v);
    fe one;
    fe x_top;
    fe x_bottom;
    fe y_top;
    fe y_bottom;
    fe_small(&one, 1);
    fe_mul_constant(&x_top, &image->u_top, &SQRT_MINUS_A_MINUS_TWO);
    fe_mul(&x_bottom, &image->u_bottom, &image->v);
    fe_sub(&y_top, &image->u_top, &image->u_bottom);
    fe_add(&y_bottom, &image->u_top, &image->u_bottom);
    fe_select(&x_bottom, exceptional, &one, &x_bottom);
    fe_select(&y_top, exceptional, &y_bottom, &y_top);
    edwards_from_fractions(1, r, &x_top, &x_bottom, &y_top, &y_bottom);
}

static void cleared_to_edwards(projective_chunk *points, size_t g, edwards_point *p) {
    edwards_double(1, p, COFACTOR_BITS);
    edwards_to_standard(points, g, p);
}

/* (u, v) = (u X, sqrt(-486664) u Z) / X */
NOINLINE void edwards_to_montgomery(projective_chunk *points, size_t g, const edwards_point *p) {
    fe top;
    fe bottom;
    edwards_to_standard(points, g, p);
    montgomery_u_of(&top, &bottom, p);
    fe_mul(&points->y[g], &top, &points->z[g]);
    fe_mul_constant(&points->y[g], &points->y[g], &SQRT_MINUS_A_MINUS_TWO);
    fe_mul(&points->z[g], &bottom, &points->x[g]);
    fe_mul(&points->x[g], &top, &points->x[g]);
}

static void cleared_to_montgomery(projective_chunk *points, size_t g, edwards_point *p) {
    edwards_double(1, p, COFACTOR_BITS);
    edwards_to_montgomery(points, g, p);
}

#endif
