/* A sum of affine points with few doublings between them. Keeping z^2 and z^3 in place of z saves a
 * square of jacobian_add, and one round of waiting. The bounds are those of that function. */
#ifndef ECC_CURVE_WEIERSTRASS_XYZZ_H
#define ECC_CURVE_WEIERSTRASS_XYZZ_H

#include "curve/weierstrass/jacobian.h"

/* (x / zz, y / zzz), where zz^3 = zzz^2. */
typedef struct {
    fe x;
    fe y;
    fe zz;
    fe zzz;
} xyzz_point;

/* From an addend, whose y may be as large as 3 p. */
NOINLINE void xyzz_start(xyzz_point *sum, const affine_point *q) {
    sum->x = q->x;
    fe_carry(&sum->y, &q->y.ready);
    fe_small(&sum->zz, 1);
    sum->zzz = sum->zz;
}

/* p = p + q. Where q is p or -p, zz and zzz become zero. */
NOINLINE void xyzz_add(xyzz_point *p, const affine_point *q) {
    fe_loose *x = &p->x.ready;
    fe_loose *y = &p->y.ready;
    fe_loose run;
    fe_loose rise;
    loose_mul(&run, &q->x.ready, &p->zz.ready);
    loose_sub(&run, &run, x);
    settle_factor(&run);
    loose_mul(&rise, &q->y.ready, &p->zzz.ready);
    loose_sub(&rise, &rise, y);
    settle_factor(&rise);

    fe_loose run2;
    fe_loose run3;
    fe_loose scaled_x;
    fe_loose t;
    loose_sqr(&run2, &run);
    settle_product_factor(&run2);
    loose_sqr(&t, &rise);
    limbs_mul(&run3, &run, &run2);
    loose_mul(&scaled_x, x, &run2);
    loose_sub(&t, &t, &run3);
    loose_sub(&t, &t, &scaled_x);
    loose_sub(&t, &t, &scaled_x);
    limbs_carry(x, &t);
    loose_sub(&t, &scaled_x, x);
    settle_factor(&t);
    loose_mul(&run, y, &run3);
    limbs_mul(&p->zz.ready, &p->zz.ready, &run2);
    loose_mul(&t, &rise, &t);
    loose_sub(&t, &t, &run);
    limbs_carry(y, &t);
    limbs_mul(&p->zzz.ready, &p->zzz.ready, &run3);
}

/* Through the Jacobian point whose z is zz. */
NOINLINE void xyzz_double(xyzz_point *p) {
    jacobian_point twice = {.z = p->zz};
    fe_mul(&twice.x, &p->x, &p->zz);
    fe_mul(&twice.y, &p->y, &p->zzz);
    jacobian_double(false, &twice, 1);
    p->x = twice.x;
    p->y = twice.y;
    fe_sqr(&p->zz, &twice.z);
    fe_mul(&p->zzz, &p->zz, &twice.z);
}

NOINLINE void point_from_xyzz(point *r, const xyzz_point *p) {
    fe_mul(&r->x, &p->x, &p->zzz);
    fe_mul(&r->y, &p->y, &p->zz);
    fe_mul(&r->z, &p->zz, &p->zzz);
}

#endif
