/* What SIDH and SQIsign share: the earlier three-point ladder and isogenies of degree 4, over the
 * field that the includer chose. Results may alias operands. */
#ifndef ECC_LAB_ISOGENY_FORMULAS_H
#define ECC_LAB_ISOGENY_FORMULAS_H

#include "curve/montgomery/three_point.h"

/* What evaluating an isogeny needs of the point (x, z) that generates its kernel. */
typedef struct {
    xz_point mixed;
    fe four_zz; /* for degree 4 */
} isogeny;

INLINE void xz_from_affine(xz_point *r, const fe *u) {
    r->x = *u;
    fe_small(&r->z, 1);
}

/* ((x_p x_q - z_p z_q)^2 : (x_p z_q - z_p x_q)^2), which is u(P + Q) u(P - Q). Q is given as
 * (x + z, x - z). */
NOINLINE void xz_sum_times_difference(xz_point *r, const xz_point *p, const xz_point *mixed_q) {
    fe crossed[2];
    fe_sub(&crossed[0], &p->x, &p->z);
    fe_add(&crossed[1], &p->x, &p->z);
    fe_mul(&crossed[0], &crossed[0], &mixed_q->x);
    fe_mul(&crossed[1], &crossed[1], &mixed_q->z);
    fe_add(&r->x, &crossed[0], &crossed[1]);
    fe_sub(&r->z, &crossed[0], &crossed[1]);
    fe_sqr(&r->x, &r->x);
    fe_sqr(&r->z, &r->z);
}

INLINE xz_point xz_mixed(const xz_point *p) {
    xz_point mixed;
    fe_add(&mixed.x, &p->x, &p->z);
    fe_sub(&mixed.z, &p->x, &p->z);
    return mixed;
}

/* P + k Q from the u of P, Q and P - Q. De Feo, Jao and Plût go from the top bit down with m Q, (m
 * + 1) Q and P + m Q. The first two are a Montgomery ladder, and the third takes whichever of them
 * is doubled. */
NOINLINE void old_ladder(xz_point *r, const fe u[3], const fe *a24, const vec *k, int bits) {
    const fe *p = &u[0];
    const fe *q = &u[1];
    fe one;
    quad constants;
    fe_small(&one, 1);
    quad_pack(1, &constants, a24, a24, q, q);
    ladder_state state = {.x.vector = {[0] = one.ready, [2] = q->ready},
                          .z.vector = {[1] = one.ready}};
    quad_raise(1, &state.x);
    vmask previous = vmask_from_bits(0);
    xz_from_affine(r, p);
    for (int bit = bits - 1; bit >= 0; bit--) {
        const vmask swap = swap_before(k, bit, &previous);
        xz_point doubled;
        fe difference;
        loose_select(&doubled.x.ready, swap, &state.x.vector[2], &state.x.vector[0]);
        loose_select(&doubled.z.ready, swap, &state.z.vector[1], &state.z.vector[0]);
        doubled = xz_mixed(&doubled);
        xz_sum_times_difference(r, r, &doubled);
        fe_select(&difference, previous, &u[2], p);
        fe_mul(&r->z, &r->z, &difference);
        ladder_step(1, &state, &constants, swap);
    }
}

NOINLINE void quadruple(xz_point *r, const xz_point *p, const xz_curve *curve) {
    xz_double(r, p, curve);
    xz_double(r, r, curve);
}

/* (A' - 2) / 4 = u^4 - 1. The kernel must not hold (0, 0). */
NOINLINE void four_isogeny(isogeny *map, xz_curve *image, const xz_point *generator) {
    map->mixed = xz_mixed(generator);
    fe_sqr(&image->top, &generator->x);
    fe_sqr(&image->top, &image->top);
    fe_sqr(&image->bottom, &generator->z);
    fe_add(&map->four_zz, &image->bottom, &image->bottom);
    fe_add(&map->four_zz, &map->four_zz, &map->four_zz);
    fe_sqr(&image->bottom, &image->bottom);
    fe_sub(&image->top, &image->top, &image->bottom);
}

/* (a : b) becomes (a (a + t) : b (b - t)), with t = 4 z_K^2 (x^2 - z^2). */
NOINLINE void through_four_isogeny(xz_point *p, const isogeny *map) {
    const xz_point mixed = xz_mixed(p);
    fe t;
    fe factor;
    fe_mul(&t, &mixed.x, &mixed.z);
    fe_mul(&t, &t, &map->four_zz);
    xz_sum_times_difference(p, p, &map->mixed);
    fe_add(&factor, &p->x, &t);
    fe_mul(&p->x, &p->x, &factor);
    fe_sub(&factor, &p->z, &t);
    fe_mul(&p->z, &p->z, &factor);
}

#endif
