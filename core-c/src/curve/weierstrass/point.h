/* The group law of y^2 = x^3 + a x + b, of prime order, by the complete formula of Renes, Costello
 * and Batina. Its products come in pairs, which run side by side for a paired job.
 *
 * The includer has a field that ends in field/settled.h, and what tools/weierstrass.py writes for
 * the curve: CURVE_A, CURVE_B, BASE_X, BASE_Y, PRIME and ORDER. */
#ifndef ECC_CURVE_WEIERSTRASS_POINT_H
#define ECC_CURVE_WEIERSTRASS_POINT_H

#ifndef ECC_FIELD_SETTLED_H
#error "include a field that ends in field/settled.h first"
#endif
#if !defined(CURVE_A) || (CURVE_A != 0 && CURVE_A != -3)
#error "define CURVE_A as 0 or -3 first"
#endif

#include "field/pair.h"

/* (x / z, y / z), or the identity where z is zero. */
typedef struct {
    fe x;
    fe y;
    fe z;
} point;

typedef struct {
    fe x;
    fe y;
} affine_point;

INLINE void point_from_affine(point *r, const affine_point *p) {
    r->x = p->x;
    r->y = p->y;
    fe_small(&r->z, 1);
}

NOINLINE void point_generator(point *r) {
    fe_constant(&r->x, &BASE_X);
    fe_constant(&r->y, &BASE_Y);
    fe_small(&r->z, 1);
}

NOINLINE void point_select(point *r, vmask mask, const point *if_set, const point *if_clear) {
    fe_select(&r->x, mask, &if_set->x, &if_clear->x);
    fe_select(&r->y, mask, &if_set->y, &if_clear->y);
    fe_select(&r->z, mask, &if_set->z, &if_clear->z);
}

/* x^3 + a x z^2 + b z^3, given what multiplies by -a, or null for a = 0. */
INLINE void cubic(fe *r, const fe *x, const fe *z, void (*times_minus_a)(fe *, const fe *),
                  const scalar *b) {
    fe zz;
    fe xx;
    fe t;
    fe_sqr(&zz, z);
    fe_sqr(&xx, x);
    if (times_minus_a) {
        times_minus_a(&t, &zz);
        fe_sub(&xx, &xx, &t);
    }
    fe_mul(&xx, &xx, x);
    fe_mul_constant(&t, z, b);
    fe_mul(&t, &t, &zz);
    fe_add(r, &xx, &t);
}

NOINLINE void curve_polynomial(fe *r, const fe *x, const fe *z) {
    cubic(r, x, z, CURVE_A == 0 ? NULL : fe_triple, &CURVE_B);
}

/* r = r - a - b */
NOINLINE void fe_sub_both(fe *r, const fe *a, const fe *b) {
    fe_loose difference;
    loose_sub(&difference, &r->ready, &a->ready);
    loose_sub(&difference, &difference, &b->ready);
    limbs_carry(&r->ready, &difference);
}

/* (x + y, y + z, x + z) */
NOINLINE void coordinate_sums(fe sums[3], const point *p) {
    fe_add(&sums[0], &p->x, &p->y);
    fe_add(&sums[1], &p->y, &p->z);
    fe_add(&sums[2], &p->x, &p->z);
}

/* p = p + q, for any two points. */
NOINLINE void point_add(bool paired, point *p, const point *q) {
    fe left[3];
    fe right[3];
    fe xx;
    fe yy;
    fe zz;
    fe xy; /* x1 y2 + x2 y1, and so on */
    fe yz;
    fe xz;
    coordinate_sums(left, p);
    coordinate_sums(right, q);
    fe_mul_pair(paired, &xx, &p->x, &q->x, &xy, &left[0], &right[0]);
    fe_mul_pair(paired, &yy, &p->y, &q->y, &yz, &left[1], &right[1]);
    fe_mul_pair(paired, &zz, &p->z, &q->z, &xz, &left[2], &right[2]);
    fe_sub_both(&xy, &xx, &yy);
    fe_sub_both(&yz, &yy, &zz);
    fe_sub_both(&xz, &xx, &zz);

    fe b;
    fe s; /* -a xz - 3 b zz */
    fe t; /* 3 b xz + a xx - a^2 zz */
    fe sum;
    fe difference;
    fe_constant(&b, &CURVE_B);
    fe_mul_pair(paired, &s, &b, &zz, &t, &b, &xz);
    if (CURVE_A == 0) {
        fe_neg(&s, &s);
        fe_triple(&xx, &xx);
    } else {
        fe_sub(&s, &xz, &s);
        fe_triple(&zz, &zz);
        fe_sub_both(&t, &xx, &zz);
        fe_triple(&xx, &xx);
        fe_sub(&xx, &xx, &zz);
    }
    fe_triple(&s, &s);
    fe_triple(&t, &t);
    fe_add(&sum, &yy, &s);
    fe_sub(&difference, &yy, &s);

    fe_mul_pair(paired, &left[0], &xy, &sum, &right[0], &yz, &t);
    fe_mul_pair(paired, &left[1], &sum, &difference, &right[1], &xx, &t);
    fe_mul_pair(paired, &left[2], &yz, &difference, &right[2], &xy, &xx);
    fe_sub(&p->x, &left[0], &right[0]);
    fe_add(&p->y, &left[1], &right[1]);
    fe_add(&p->z, &left[2], &right[2]);
}

/* Adds to each lane the point in lane i ^ distance. The formula is symmetric, so both lanes end
 * with the same coordinates, modulo p. */
NOINLINE void point_add_across(point *p, int distance) {
    point partner;
    loose_exchange(&partner.x.ready, &p->x.ready, distance);
    loose_exchange(&partner.y.ready, &p->y.ready, distance);
    loose_exchange(&partner.z.ready, &p->z.ready, distance);
    point_add(false, p, &partner);
}

#endif
