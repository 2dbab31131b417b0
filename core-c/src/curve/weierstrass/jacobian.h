/* The faster, incomplete formulas that the inner loops use. Each caller shows that it meets their
 * conditions. Comments give bounds in multiples of p for P-256, which has the least room. */
#ifndef ECC_CURVE_WEIERSTRASS_JACOBIAN_H
#define ECC_CURVE_WEIERSTRASS_JACOBIAN_H

#include "curve/weierstrass/point.h"
#include "field/fe_invert.h"

/* (x / z^2, y / z^3), never the identity. */
typedef struct {
    fe x;
    fe y;
    fe z;
} jacobian_point;

INLINE void jacobian_from_affine(jacobian_point *r, const affine_point *p) {
    r->x = p->x;
    r->y = p->y;
    fe_small(&r->z, 1);
}

NOINLINE void jacobian_from_point(bool paired, jacobian_point *r, const point *p) {
    fe zz;
    fe_mul_pair(paired, &r->x, &p->x, &p->z, &zz, &p->z, &p->z);
    fe_mul(&r->y, &p->y, &zz);
    r->z = p->z;
}

NOINLINE void point_from_jacobian(bool paired, point *r, const jacobian_point *p) {
    fe zz;
    fe_mul_pair(paired, &r->x, &p->x, &p->z, &zz, &p->z, &p->z);
    fe_mul(&r->z, &p->z, &zz);
    r->y = p->y;
}

/* r = a - 8 b, carried. */
INLINE void carry_less_eight_times(fe_loose *r, const fe_loose *a, const fe_loose *b) {
    fe_loose t;
    loose_negate(&t, b);
    loose_scale(&t, &t, 3);
    loose_add(&t, &t, a);
    limbs_carry(r, &t);
}

INLINE void jacobian_double_once(bool paired, fe_loose *x, fe_loose *y, fe_loose *z) {
    fe_loose yy;
    fe_loose slope; /* 3 x^2 + a z^4 */
    fe_loose xyy;
    fe_loose yz;
    fe_loose s;
    fe_loose t;
    if (CURVE_A == 0) {
        loose_sqr_pair(paired, &slope, x, &yy, y);
        settle_product_factor(&yy);
        loose_mul_pair(paired, &yz, y, z, &xyy, x, &yy);
    } else {
        fe_loose zz;
        loose_sqr_pair(paired, &zz, z, &yy, y);
        settle_product_factor(&yy);
        loose_sub(&s, x, &zz);
        loose_add(&t, x, &zz);
        settle_factor(&s); /* below 5.1 */
        settle_factor(&t); /* below 3.5 */
        loose_mul_pair(paired, &slope, &s, &t, &xyy, x, &yy);
    }
    loose_triple(&slope, &slope);
    settle_factor(&slope); /* below 6.4 */
    loose_sqr_pair(paired, &s, &slope, &yy, &yy);
    carry_less_eight_times(x, &s, &xyy);
    loose_scale(&t, &xyy, 2);
    loose_sub(&t, &t, x);
    settle_factor(&t); /* below 7.8 */
    if (CURVE_A == 0) {
        loose_mul(&t, &slope, &t);
    } else {
        loose_mul_pair(paired, &yz, y, z, &t, &slope, &t);
    }
    loose_scale(&yz, &yz, 1);
    limbs_settle(z, &yz); /* below 2.7 */
    carry_less_eight_times(y, &t, &yy);
}

INLINE void jacobian_double_at(bool paired, jacobian_point *p, int times) {
    for (int i = 0; i < times; i++) {
        jacobian_double_once(paired, &p->x.ready, &p->y.ready, &p->z.ready);
    }
}

/* p = 2^times p. The order is odd, so there is no exception. */
NOINLINE void jacobian_double(bool paired, jacobian_point *p, int times) {
    WITH_PAIRING(paired, jacobian_double_at, p, times);
}

INLINE void jacobian_add_at(bool paired, jacobian_point *p, const affine_point *q) {
    fe_loose *x = &p->x.ready;
    fe_loose *y = &p->y.ready;
    fe_loose *z = &p->z.ready;
    fe_loose zz;
    fe_loose run;
    fe_loose rise;
    loose_sqr_mul_pair(paired, &zz, z, &rise, &q->y.ready, z);
    settle_product_factor(&zz);
    settle_product_factor(&rise);
    loose_mul_pair(paired, &run, &q->x.ready, &zz, &rise, &rise, &zz);
    loose_sub(&run, &run, x);
    loose_sub(&rise, &rise, y);
    settle_factor(&run); /* both below 4.3 */
    settle_factor(&rise);

    fe_loose run2;
    fe_loose run3;
    fe_loose scaled_x;
    fe_loose t;
    loose_sqr_pair(paired, &run2, &run, &t, &rise);
    settle_product_factor(&run2);
    loose_mul_pair(paired, &scaled_x, x, &run2, &run3, &run, &run2);
    settle_product(&run3);
    loose_sub(&t, &t, &run3);
    loose_sub(&t, &t, &scaled_x);
    loose_sub(&t, &t, &scaled_x);
    limbs_carry(x, &t);
    loose_sub(&t, &scaled_x, x);
    settle_factor(&t); /* below 4.3 */
    limbs_mul(z, z, &run);
    loose_mul_pair(paired, &run3, y, &run3, &t, &rise, &t);
    loose_sub(&t, &t, &run3);
    limbs_carry(y, &t);
}

/* p = p + q, where q is neither p nor -p. */
NOINLINE void jacobian_add(bool paired, jacobian_point *p, const affine_point *q) {
    WITH_PAIRING(paired, jacobian_add_at, p, q);
}

/* r = p + q, whatever q is. */
NOINLINE void jacobian_add_complete(bool paired, point *r, const jacobian_point *p,
                                    const affine_point *q) {
    point addend;
    point_from_jacobian(paired, r, p);
    point_from_affine(&addend, q);
    point_add(paired, r, &addend);
}

/* (x, y) = (factor^2 x, factor^3 y) */
NOINLINE void rescale(bool paired, affine_point *p, const fe *factor) {
    fe square;
    fe_mul_pair(paired, &square, factor, factor, &p->y, &p->y, factor);
    fe_mul_pair(paired, &p->x, &p->x, &square, &p->y, &p->y, &square);
}

/* Meloni's addition of two points that share a z and differ in x. It multiplies z by `ratio`, and
 * rescales `step` to match. */
NOINLINE void add_sharing_z(bool paired, affine_point *sum, fe *z, fe *ratio, affine_point *step,
                            const affine_point *p) {
    fe rise;
    fe run2;
    fe scaled_x;
    fe t;
    fe_sub(ratio, &step->x, &p->x);
    fe_sub(&rise, &step->y, &p->y);
    fe_mul_pair(paired, &run2, ratio, ratio, &sum->x, &rise, &rise);
    fe_mul_pair(paired, &step->x, &step->x, &run2, &scaled_x, &p->x, &run2);
    fe_sub_both(&sum->x, &step->x, &scaled_x);
    fe_sub(&scaled_x, &step->x, &scaled_x);
    fe_sub(&t, &step->x, &sum->x);
    fe_mul_pair(paired, &step->y, &step->y, &scaled_x, &t, &t, &rise);
    fe_sub(&sum->y, &t, &step->y);
    fe_mul(z, z, ratio);
}

/* multiples[i] = (2 i + 1) p. The last has the z that is returned, and the z of each is ratios[i]
 * times that of the one before. No small odd multiple is 2 p or -2 p, as the order is a large
 * prime. */
NOINLINE void chain_odd_multiples(bool paired, affine_point *multiples, fe *ratios, fe *z,
                                  int count, const jacobian_point *p) {
    jacobian_point twice = *p;
    jacobian_double(paired, &twice, 1);
    affine_point step = {twice.x, twice.y};
    *z = twice.z;
    multiples[0] = (affine_point){p->x, p->y};
    fe_add(&ratios[0], &p->y, &p->y);
    rescale(paired, &multiples[0], &ratios[0]);
    for (int i = 1; i < count; i++) {
        add_sharing_z(paired, &multiples[i], z, &ratios[i], &step, &multiples[i - 1]);
    }
}

/* Gives all of such a chain the last one's z times `factor`, which is spent. */
NOINLINE void align_chain(bool paired, affine_point *multiples, const fe *ratios, int count,
                          fe *factor) {
    for (int i = count - 1; i >= 0; i--) {
        rescale(paired, &multiples[i], factor);
        fe_mul(factor, factor, &ratios[i]);
    }
}

/* multiples[i] = (2 i + 1) p, for one inversion; `ratios` is scratch of the same length. A lane
 * whose z is zero gets garbage and spoils no other. The 2^slot_bits slots of a job hold the same
 * point. */
NOINLINE void odd_multiples(affine_point *multiples, fe *ratios, int count, const jacobian_point *p,
                            int slot_bits) {
    fe z;
    chain_odd_multiples(slot_bits > 0, multiples, ratios, &z, count, p);
    fe_invert_all(&z, 1, slot_bits);
    align_chain(slot_bits > 0, multiples, ratios, count, &z);
}

#endif
