/* Elligator 2 on curve448. Images reach the inner curve by a 4-isogeny, so that its dual clears the
 * cofactor on the way back. The way on to edwards448 is RFC 7748's isogeny times two. */
#ifndef ECC_CURVE_CURVE448_ELLIGATOR448_H
#define ECC_CURVE_CURVE448_ELLIGATOR448_H

#include "curve/curve448/edwards448.h"

#define ELLIGATOR_ELEMENT_BYTES 84

#include "curve/montgomery/elligator.h"

/* Z = -1 */
static void elligator_square(fe *t, fe *r) {
    fe zero;
    fe one;
    fe_small(&zero, 0);
    fe_small(&one, 1);
    fe_sqr(t, r);
    const vmask exceptional = fe_equal(t, &one);
    fe_select(r, exceptional, &zero, r);
    fe_select(t, exceptional, &zero, t);
    fe_neg(t, t);
}

/* fe_sqrt_ratio has the same non-square. */
static void elligator_adjust_root(fe *root) {
    (void)root;
}

/* With w = u^2 - 1: x = 4 v w / (w^2 - 4 v^2), y = u (w^2 + 4 v^2) / (2 v^2 (u^2 + 1) - u w^2).
 * The one exception is (0, 0), which is in the kernel. Below, w and v are scaled by u_bottom^2. */
static void image_to_inner(edwards_point *r, const elligator_image *image) {
    const vmask exceptional = fe_is_zero(&image->v);
    fe one;
    fe top_squared;
    fe bottom_squared;
    fe w;
    fe v;
    fe twice_v;
    fe y_top;
    fe y_bottom;
    fe scratch;
    isogeny_terms terms;
    fe_small(&one, 1);
    fe_sqr(&top_squared, &image->u_top);
    fe_sqr(&bottom_squared, &image->u_bottom);
    fe_sub(&w, &top_squared, &bottom_squared);
    fe_mul(&v, &image->v, &bottom_squared);
    fe_add(&twice_v, &v, &v);
    isogeny_terms_of(&terms, &twice_v, &w, &v);

    fe_mul(&scratch, &image->u_top, &image->u_bottom);
    fe_mul(&y_top, &scratch, &terms.sum);
    fe_mul(&scratch, &scratch, &terms.yy);
    fe_add(&y_bottom, &top_squared, &bottom_squared);
    fe_mul(&y_bottom, &y_bottom, &terms.twice_zz);
    fe_sub(&y_bottom, &y_bottom, &scratch);
    fe_select(&y_top, exceptional, &one, &y_top);
    fe_select(&y_bottom, exceptional, &one, &y_bottom);
    edwards_from_fractions(1, r, &terms.twice_xy, &terms.difference, &y_top, &y_bottom);
}

static void cleared_to_edwards(projective_chunk *points, size_t g, edwards_point *p) {
    edwards_double(1, p, 1);
    edwards_to_standard(points, g, p);
}

/* (u, v) = (y^2 x, (2 - y^2 + x^2) y) / x^3 */
static void cleared_to_montgomery(projective_chunk *points, size_t g, edwards_point *p) {
    fe c[3];
    isogeny_terms terms;
    quad_unpack(1, c, p, 3);
    isogeny_terms_of(&terms, &c[COORDINATE_X], &c[COORDINATE_Y], &c[COORDINATE_Z]);
    fe_mul(&points->x[g], &terms.yy, &c[COORDINATE_X]);
    fe_sub(&points->y[g], &terms.twice_zz, &terms.difference);
    fe_mul(&points->y[g], &points->y[g], &c[COORDINATE_Y]);
    fe_mul(&points->z[g], &terms.xx, &c[COORDINATE_X]);
}

#endif
