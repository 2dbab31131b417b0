/* The isogeny of degree 3 that brings a hashed point to a curve with a = 0 (RFC 9380, 6.6.3). The
 * includer defines the other curve's ISOGENOUS_MINUS_A and ISOGENOUS_B, the KERNEL_X of its points
 * of order 3, and their VELU_T and VELU_U. */
#ifndef ECC_CURVE_WEIERSTRASS_ISOGENY_H
#define ECC_CURVE_WEIERSTRASS_ISOGENY_H

#include "curve/weierstrass/point.h"

INLINE void isogenous_times_minus_a(fe *r, const fe *a) {
    fe_mul_constant(r, a, &ISOGENOUS_MINUS_A);
}

NOINLINE void isogenous_polynomial(fe *r, const fe *x, const fe *z) {
    cubic(r, x, z, isogenous_times_minus_a, &ISOGENOUS_B);
}

/* With d = x - KERNEL_X, the image is ((x + t / d + u / d^2) / 9, y (1 - t / d^2 - 2 u / d^3) /
 * 27). d is never zero: the kernel's y is not in the field. */
NOINLINE void point_from_isogenous(point *p) {
    fe d;
    fe dd;
    fe zz;
    fe u;   /* u z^3 */
    fe sum; /* t d z^2 + u z^3 */
    fe_mul_constant(&d, &p->z, &KERNEL_X);
    fe_sub(&d, &p->x, &d);
    fe_sqr(&dd, &d);
    fe_sqr(&zz, &p->z);
    fe_mul_constant(&u, &p->z, &VELU_U);
    fe_mul(&u, &u, &zz);
    fe_mul_constant(&sum, &d, &VELU_T);
    fe_mul(&sum, &sum, &zz);
    fe_add(&sum, &sum, &u);

    fe_mul(&p->x, &p->x, &dd);
    fe_add(&p->x, &p->x, &sum);
    fe_mul(&p->x, &p->x, &d);
    fe_triple(&p->x, &p->x);
    fe_mul(&d, &d, &dd);
    fe_mul(&p->z, &p->z, &d);
    fe_mul_constant(&p->z, &p->z, &(const scalar){{27}});
    fe_sub_both(&d, &sum, &u);
    fe_mul(&p->y, &p->y, &d);
}

#endif
