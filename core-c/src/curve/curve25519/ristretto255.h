/* The ristretto255 group (RFC 9496, section 4), with that document's names. */
#ifndef ECC_CURVE_CURVE25519_RISTRETTO255_H
#define ECC_CURVE_CURVE25519_RISTRETTO255_H

#include "curve/curve25519/edwards25519.h"
#include "curve/edwards/group.h"

static void element_map(jacobi_point *points, const fe *t, int count) {
    fe r[TANDEM];
    fe u[TANDEM];
    fe v[TANDEM];
    fe s[TANDEM];
    vmask was_square[TANDEM];
    fe one;
    fe minus_one;
    fe d;
    fe scratch;
    fe_small(&one, 1);
    fe_neg(&minus_one, &one);
    fe_constant(&d, &EDWARDS_D);
    for (int k = 0; k < count; k++) {
        fe_sqr(&r[k], &t[k]);
        fe_mul_constant(&r[k], &r[k], &SQRT_MINUS_ONE);
        fe_add(&u[k], &r[k], &one);
        fe_mul_constant(&u[k], &u[k], &ONE_MINUS_D_SQUARED);
        fe_mul(&v[k], &r[k], &d);
        fe_sub(&v[k], &minus_one, &v[k]);
        fe_add(&scratch, &r[k], &d);
        fe_mul(&v[k], &v[k], &scratch);
    }
    fe_sqrt_ratio(s, was_square, u, v, count);
    for (int k = 0; k < count; k++) {
        /* A square gives the even root; otherwise s is the odd one of s t and -s t. */
        fe_mul(&scratch, &s[k], &t[k]);
        fe_select(&s[k], was_square[k], &s[k], &scratch);
        fe_with_parity(&s[k], &s[k], vmask_not(was_square[k]));

        fe n;
        fe_select(&n, was_square[k], &minus_one, &r[k]);
        fe_sub(&scratch, &r[k], &one);
        fe_mul(&n, &n, &scratch);
        fe_mul_constant(&n, &n, &D_MINUS_ONE_SQUARED);
        fe_sub(&n, &n, &v[k]);

        /* The point is (w0 / w1, w2 / w3). Where v is zero so is s, and any v gives the identity.
         */
        fe c[4];
        fe_select(&v[k], fe_is_zero(&v[k]), &n, &v[k]);
        fe_add(&c[JACOBI_E], &s[k], &s[k]);
        fe_mul(&c[JACOBI_E], &c[JACOBI_E], &v[k]);
        fe_mul_constant(&c[JACOBI_G], &n, &SQRT_AD_MINUS_ONE);
        fe_mul_constant(&v[k], &v[k], &SQRT_AD_MINUS_ONE);
        fe_sqr(&scratch, &s[k]);
        fe_mul(&scratch, &scratch, &v[k]);
        fe_sub(&c[JACOBI_H], &v[k], &scratch);
        fe_add(&c[JACOBI_F], &v[k], &scratch);
        jacobi_pack(&points[k], c);
    }
}

/* On the inner curve u1 = (a - d) (E G)^2, so the root of u1 u2^2 is sqrt(a - d) E G u2. */
NOINLINE void ristretto_terms(fe c[4], fe *eg, fe *u2, const jacobi_point *p) {
    edwards_point inner;
    quad_unpack(1, c, p, 2);
    fe_mul(eg, &c[JACOBI_E], &c[JACOBI_G]);
    jacobi_to_inner(&inner, p);
    quad_unpack(1, c, &inner, 4);
    fe_mul(u2, &c[COORDINATE_X], &c[COORDINATE_Y]);
}

static void element_denominator(fe *r, const jacobi_point *p) {
    fe c[4];
    fe u2;
    ristretto_terms(c, r, &u2, p);
    fe_mul(r, r, &u2);
}

/* The sign of the root cancels. */
static void element_encode(fe *s, const jacobi_point *p, const fe *inverse) {
    fe c[4];
    fe den1;
    fe den2;
    fe z_inverse;
    fe x;
    fe y;
    fe scratch;
    ristretto_terms(c, &den1, &den2, p);
    fe_sqr(&den1, &den1);
    fe_mul_constant(&den1, &den1, &A_MINUS_D);
    fe_mul_constant(&scratch, inverse, &INVERSE_SQRT_A_MINUS_D);
    fe_mul(&den1, &den1, &scratch);
    fe_mul(&den2, &den2, &scratch);
    fe_mul(&z_inverse, &den1, &den2);
    fe_mul(&z_inverse, &z_inverse, &c[COORDINATE_T]);
    fe_mul(&scratch, &c[COORDINATE_T], &z_inverse);
    const vmask rotate = fe_is_odd(&scratch);

    fe_mul_constant(&x, &c[COORDINATE_Y], &SQRT_MINUS_ONE);
    fe_mul_constant(&y, &c[COORDINATE_X], &SQRT_MINUS_ONE);
    fe_mul_constant(&den1, &den1, &INVERSE_SQRT_A_MINUS_D);
    fe_select(&x, rotate, &x, &c[COORDINATE_X]);
    fe_select(&y, rotate, &y, &c[COORDINATE_Y]);
    fe_select(&den2, rotate, &den1, &den2);

    fe_mul(&scratch, &x, &z_inverse);
    fe_negate_if(&y, fe_is_odd(&scratch), &y);
    fe_sub(s, &c[COORDINATE_Z], &y);
    fe_mul(s, s, &den2);
    fe_abs(s, s);
}

static void element_decode(edwards_point *points, vmask *valid, const fe *s, int count) {
    fe u1[TANDEM];
    fe u2[TANDEM];
    fe v[TANDEM];
    fe ones[TANDEM];
    fe product[TANDEM];
    fe inverse_root[TANDEM];
    for (int k = 0; k < count; k++) {
        fe_small(&ones[k], 1);
        fe_sqr(&u2[k], &s[k]);
        fe_sub(&u1[k], &ones[k], &u2[k]);
        fe_add(&u2[k], &ones[k], &u2[k]);
        fe_sqr(&product[k], &u2[k]);
        fe_sqr(&v[k], &u1[k]);
        fe_mul_constant(&v[k], &v[k], &EDWARDS_D);
        fe_add(&v[k], &v[k], &product[k]);
        fe_neg(&v[k], &v[k]);
        fe_mul(&product[k], &product[k], &v[k]);
    }
    fe_sqrt_ratio(inverse_root, valid, ones, product, count);
    for (int k = 0; k < count; k++) {
        fe x;
        fe y;
        fe t;
        fe_mul(&x, &inverse_root[k], &u2[k]);
        fe_mul(&y, &inverse_root[k], &x);
        fe_mul(&y, &y, &v[k]);
        fe_mul(&y, &y, &u1[k]);
        fe_mul(&x, &x, &s[k]);
        fe_add(&x, &x, &x);
        fe_abs(&x, &x);
        fe_mul(&t, &x, &y);
        valid[k] = vmask_and(valid[k], vmask_not(vmask_or(fe_is_odd(&t), fe_is_zero(&y))));
        edwards_from_affine(1, &points[k], &x, &y);
    }
}

#endif
