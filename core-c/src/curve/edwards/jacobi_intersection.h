/* The Jacobi intersection H^2 = F^2 + (1 + d) E^2, G^2 = F^2 + d E^2, which covers half of the
 * inner curve by (x, y) = (E / G, H / F). Doubles and the maps of RFC 9496 pass through it, and its
 * points can be encoded without a square root. The includer defines A_MINUS_D, which is -1 - d. */
#ifndef ECC_CURVE_EDWARDS_JACOBI_INTERSECTION_H
#define ECC_CURVE_EDWARDS_JACOBI_INTERSECTION_H

#include "curve/edwards/kernels.h"

/* At spread 1. Neither F nor G is ever zero, as -d is not a square. */
typedef quad_loose jacobi_point;

enum { JACOBI_E, JACOBI_G, JACOBI_H, JACOBI_F };

NOINLINE void jacobi_pack(jacobi_point *r, const fe c[4]) {
    FOR_RANGE (i, 4) {
        loose_copy(&r->vector[i], &c[i].ready);
    }
}

NOINLINE void jacobi_to_inner(edwards_point *r, const jacobi_point *p) {
    fe c[4];
    quad_unpack(1, c, p, 4);
    edwards_from_fractions(1, r, &c[JACOBI_E], &c[JACOBI_G], &c[JACOBI_H], &c[JACOBI_F]);
}

/* A point above twice the inner point (X, Y, Z). */
NOINLINE void jacobi_of_double(jacobi_point *r, const fe half[3]) {
    isogeny_terms terms;
    isogeny_terms_of(&terms, &half[COORDINATE_X], &half[COORDINATE_Y], &half[COORDINATE_Z]);
    fe c[4] = {[JACOBI_E] = terms.twice_xy, [JACOBI_G] = terms.difference, [JACOBI_H] = terms.sum};
    fe_sub(&c[JACOBI_F], &terms.twice_zz, &terms.difference);
    jacobi_pack(r, c);
}

/* p = p + q, by the addition laws of sn, dn and cn. The new F is F1^2 F2^2 - d (1 + d) E1^2 E2^2,
 * and d (1 + d) is not a square, so they have no exception. They give q + p the same coordinates.
 */
NOINLINE void jacobi_add(jacobi_point *p, const jacobi_point *q) {
    fe a[4];
    fe b[4];
    fe cross[4]; /* each coordinate of p, times that of q which shares its fraction */
    fe sum[4];
    fe t;
    fe u;
    quad_unpack(1, a, p, 4);
    quad_unpack(1, b, q, 4);
    for (int i = 0; i < 4; i++) {
        fe_mul(&cross[i], &a[i], &b[i ^ 1]);
    }
    fe_mul(&t, &cross[JACOBI_F], &cross[JACOBI_E]);
    fe_mul(&u, &cross[JACOBI_G], &cross[JACOBI_H]);
    fe_add(&sum[JACOBI_E], &t, &u);

    fe scaled;
    fe_mul_constant(&scaled, &cross[JACOBI_G], &A_MINUS_D);
    fe_mul(&t, &cross[JACOBI_F], &cross[JACOBI_H]);
    fe_mul(&u, &scaled, &cross[JACOBI_E]);
    fe_sub(&sum[JACOBI_H], &t, &u);
    fe_sqr(&t, &cross[JACOBI_F]);
    fe_mul(&u, &scaled, &cross[JACOBI_G]);
    fe_add(&sum[JACOBI_F], &t, &u);

    /* F1 G1 F2 G2 + d E1 H1 E2 H2 */
    for (int i = 0; i < 4; i++) {
        fe_mul(&a[i], &a[i], &b[i]);
    }
    fe_mul(&t, &a[JACOBI_F], &a[JACOBI_G]);
    fe_mul(&u, &a[JACOBI_E], &a[JACOBI_H]);
    fe_sub(&t, &t, &u);
    fe_mul_constant(&u, &u, &A_MINUS_D);
    fe_sub(&sum[JACOBI_G], &t, &u);
    jacobi_pack(p, sum);
}

#endif
