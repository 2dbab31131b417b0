/* The group law of -x^2 + y^2 = 1 + d x^2 y^2 in extended coordinates (Hisil, Wong, Carter and
 * Dawson), over the field that the includer chose. It defines the constant EDWARDS_2D.
 * On edwards25519 the formulas are complete. */
#ifndef ECC_CURVE_EDWARDS_POINT_H
#define ECC_CURVE_EDWARDS_POINT_H

#ifndef ECC_FIELD_FE_H
#error "include a field first"
#endif

#include "field/quad.h"

/* (X, Y, Z, T), each of weight 1, with x = X / Z, y = Y / Z and x y = T / Z. */
typedef quad_loose edwards_point;

/* (Y - X, Y + X, 2 Z, 2 d T), or any multiple of that. An affine addend has 1 in third place. */
typedef quad edwards_addend;

enum { COORDINATE_X, COORDINATE_Y, COORDINATE_Z, COORDINATE_T };

/* From (E, H, G, F): (E F, G H, G F, E H). Only an addition reads T. */
INLINE void edwards_finish(int spread, edwards_point *r, const quad *ehgf, bool with_t) {
    quad_mul(spread, r, ehgf, ehgf, EACH(0, 2, 2, spread > 1 ? 0 : UNUSED), EACH(3, 1, 3, 1));
    if (spread == 1 && with_t) {
        limbs_mul(&r->vector[COORDINATE_T], &ehgf->ready.vector[0], &ehgf->ready.vector[1]);
    }
}

/* Gives (E, H, G, F) for p + q, or for p - q in the lanes of `negative`. */
INLINE void edwards_start_add(int spread, quad *ehgf, const edwards_point *p,
                              const edwards_addend *q, vmask negative, bool affine) {
    quad_loose products;
    quad_loose sum;
    quad signed_q;
    /* -q has its first two entries swapped and its last negated; T takes that sign. */
    quad_pick(spread, &signed_q, q, q, EACH(1, 0, affine ? UNUSED : 2, 3));
    quad_select(spread, &signed_q, negative, &signed_q, q, EACH(1, 1, 0, 0));
    quad_sum(spread, &products, p, p, EACH(1, 0, 2, 3), EACH(MINUS(0), 1, NOTHING, NOTHING));
    quad_negate_if(spread, &products, COORDINATE_T, negative);
    quad_scale(spread, &products, &signed_q, EACH(3, 2, affine ? 0 : 1, 2));
    quad_sum(spread, &sum, &products, &products, EACH(1, 0, 3, 2), EACH(MINUS(0), 1, 2, MINUS(3)));
    quad_ready(spread, ehgf, &sum, EACH(3, 2, 2, 3));
}

INLINE void edwards_add_inline(int spread, edwards_point *p, const edwards_addend *q,
                               vmask negative, bool affine) {
    quad ehgf;
    edwards_start_add(spread, &ehgf, p, q, negative, affine);
    edwards_finish(spread, p, &ehgf, true);
}

/* Gives (E, H, G, F), all negated; reads no T. */
INLINE void edwards_start_double(int spread, quad *ehgf, const edwards_point *p) {
    quad_loose squares;
    quad_loose sum;
    quad_loose partial;
    quad roots;
    quad_sum(spread, &sum, p, p, EACH(0, 1, 2, 0), EACH(NOTHING, NOTHING, NOTHING, 1));
    quad_ready(spread, &roots, &sum, EACH(1, 1, 1, 2));
    quad_mul(spread, &squares, &roots, &roots, EACH(0, 1, 2, 3), EACH(0, 1, 2, 3));
    /* (XX + YY, XX - YY, 2 ZZ, (X + Y)^2) */
    quad_sum(spread, &partial, &squares, &squares, EACH(1, 0, 2, 3), EACH(0, MINUS(1), 2, NOTHING));
    quad_sum(spread, &sum, &partial, &partial, EACH(0, 0, 1, 1),
             EACH(MINUS(3), NOTHING, NOTHING, 2));
    quad_ready(spread, ehgf, &sum, EACH(4, 2, 3, 5));
}

INLINE void edwards_double_at(int spread, edwards_point *p, int times) {
    edwards_point local;
    quad ehgf;
    quad_copy(spread, &local, p);
    for (;;) {
        edwards_start_double(spread, &ehgf, &local);
        if (--times == 0) {
            break;
        }
        edwards_finish(spread, &local, &ehgf, false);
    }
    edwards_finish(spread, p, &ehgf, true);
}

/* p = 2^times p, for times of at least 1. */
NOINLINE void edwards_double(int spread, edwards_point *p, int times) {
    WITH_SPREAD(spread, edwards_double_at, p, times);
}

INLINE void edwards_add_at(int spread, edwards_point *p, const edwards_addend *q, vmask negative,
                           bool with_t) {
    quad ehgf;
    edwards_start_add(spread, &ehgf, p, q, negative, false);
    edwards_finish(spread, p, &ehgf, with_t);
}

/* p = p + q, or p - q in the lanes of `negative`. Without T, p is fit only to be doubled. */
NOINLINE void edwards_accumulate(int spread, edwards_point *p, const edwards_addend *q,
                                 vmask negative, bool with_t) {
    WITH_SPREAD(spread, edwards_add_at, p, q, negative, with_t);
}

INLINE void edwards_add_signed(int spread, edwards_point *p, const edwards_addend *q,
                               vmask negative) {
    edwards_accumulate(spread, p, q, negative, true);
}

INLINE void edwards_add(int spread, edwards_point *p, const edwards_addend *q) {
    edwards_add_signed(spread, p, q, vmask_from_bits(0));
}

INLINE void edwards_addend_at(int spread, edwards_addend *r, const edwards_point *p,
                              const quad *factors) {
    quad_loose sum;
    quad_sum(spread, &sum, p, p, EACH(1, 0, 2, 3), EACH(MINUS(0), 1, 2, NOTHING));
    quad_scale(spread, &sum, factors, EACH(0, 0, 0, 3)); /* 3 covers what shares T's vector */
    FOR_VECTORS (j, spread) {
        limbs_carry(&r->ready.vector[j], &sum.vector[j]);
    }
}

/* The result is carried. */
NOINLINE void edwards_addend_of(int spread, edwards_addend *r, const edwards_point *p) {
    fe one;
    fe twice_d;
    quad factors;
    fe_small(&one, 1);
    fe_constant(&twice_d, &EDWARDS_2D);
    quad_pack(spread, &factors, &one, &one, &one, &twice_d);
    WITH_SPREAD(spread, edwards_addend_at, r, p, &factors);
}

/* p = p + q */
INLINE void edwards_add_point(int spread, edwards_point *p, const edwards_point *q) {
    edwards_addend addend;
    edwards_addend_of(spread, &addend, q);
    edwards_add(spread, p, &addend);
}

/* The point (x_top / x_bottom, y_top / y_bottom). */
NOINLINE void edwards_from_fractions(int spread, edwards_point *r, const fe *x_top,
                                     const fe *x_bottom, const fe *y_top, const fe *y_bottom) {
    fe coordinates[4];
    quad packed;
    fe_mul(&coordinates[0], x_top, y_bottom);
    fe_mul(&coordinates[1], y_top, x_bottom);
    fe_mul(&coordinates[2], x_bottom, y_bottom);
    fe_mul(&coordinates[3], x_top, y_top);
    quad_pack(spread, &packed, &coordinates[0], &coordinates[1], &coordinates[2], &coordinates[3]);
    *r = packed.ready;
}

NOINLINE void edwards_from_affine(int spread, edwards_point *r, const fe *x, const fe *y) {
    fe one;
    fe t;
    quad packed;
    fe_small(&one, 1);
    fe_mul(&t, x, y);
    quad_pack(spread, &packed, x, y, &one, &t);
    *r = packed.ready;
}

/* Changes the spread of a point; at spread 1, all slots of a job hold the same one. */
NOINLINE void edwards_respread(edwards_point *p, int from, int to) {
    if (from != to) {
        fe c[4];
        quad packed;
        quad_unpack(from, c, p, 4);
        quad_pack(to, &packed, &c[0], &c[1], &c[2], &c[3]);
        *p = packed.ready;
    }
}

/* At spread 1. */
NOINLINE vmask edwards_is_identity(const edwards_point *p) {
    fe c[3];
    quad_unpack(1, c, p, 3);
    return vmask_and(fe_is_zero(&c[COORDINATE_X]), fe_equal(&c[COORDINATE_Y], &c[COORDINATE_Z]));
}

/* At spread 1: lane i takes lane i ^ distance. */
INLINE void quad_exchange(quad_loose *r, const quad_loose *a, int distance) {
    for (int c = 0; c < 4; c++) {
        loose_exchange(&r->vector[c], &a->vector[c], distance);
    }
}

/* At spread 1: adds to each lane the point in lane i ^ distance. */
NOINLINE void edwards_add_across(edwards_point *p, int distance) {
    edwards_point partner;
    quad_exchange(&partner, p, distance);
    edwards_add_point(1, p, &partner);
    /* The formula is symmetric, so both lanes now hold the same coordinates, modulo p. */
}

#endif
