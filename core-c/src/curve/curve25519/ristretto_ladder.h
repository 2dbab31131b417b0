/* Multiples of ristretto255's elements by the Montgomery ladder. With one slot a job it takes fewer
 * instructions than windows do, as it has no table to build or to scan. */
#ifndef ECC_CURVE_CURVE25519_RISTRETTO_LADDER_H
#define ECC_CURVE_CURVE25519_RISTRETTO_LADDER_H

#include "curve/edwards/elements.h"
#include "curve/montgomery/ladder.h"

/* The addition law, solved for the x of q = k p, given the y of q and of r = q + p:
 *
 *   x_q = (y_r - y_p y_q) / (x_p (1 + d y_p y_q y_r))
 *
 * The last factor is never zero, as then so is the top, and -1 / d is no square. Where x_p is zero,
 * p stands for the group's identity and so q is (0, 1). */
NOINLINE void recover_product(edwards_point *q, const fe c[3], const fe u_top[2],
                              const fe u_bottom[2]) {
    fe y[2];
    fe z[2];
    for (int i = 0; i < 2; i++) {
        fe_sub(&y[i], &u_top[i], &u_bottom[i]);
        fe_add(&z[i], &u_top[i], &u_bottom[i]);
    }
    fe yy;
    fe zz;
    fe top;
    fe bottom;
    fe t;
    fe_mul(&yy, &c[COORDINATE_Y], &y[0]);
    fe_mul(&zz, &c[COORDINATE_Z], &z[0]);
    fe_mul(&top, &zz, &y[1]);
    fe_mul(&t, &yy, &z[1]);
    fe_sub(&top, &top, &t);
    fe_mul(&top, &top, &c[COORDINATE_Z]);
    fe_mul(&bottom, &zz, &z[1]);
    fe_mul(&t, &yy, &y[1]);
    fe_mul_constant(&t, &t, &EDWARDS_D);
    fe_add(&bottom, &bottom, &t);
    fe_mul(&bottom, &bottom, &c[COORDINATE_X]);

    const vmask identity = fe_is_zero(&c[COORDINATE_X]);
    fe_small(&t, 1);
    fe_select(&top, identity, &c[COORDINATE_X], &top);
    fe_select(&bottom, identity, &t, &bottom);
    fe_select(&y[0], identity, &t, &y[0]);
    fe_select(&z[0], identity, &t, &z[0]);
    edwards_from_fractions(1, q, &top, &bottom, &y[0], &z[0]);
}

/* The ladders share an inversion for their u-coordinates. */
NOINLINE void multiply_by_ladders(chunk_shape shape, const scalar *scalars, point_list points) {
    fe top[CHUNK_GROUPS];
    fe bottom[CHUNK_GROUPS];
    fe c[3];
    for (size_t g = 0; g < group_count(shape); g++) {
        load_coordinate(&c[COORDINATE_Y], group_at(shape, g), points, COORDINATE_Y);
        load_coordinate(&c[COORDINATE_Z], group_at(shape, g), points, COORDINATE_Z);
        montgomery_u_from(&top[g], &bottom[g], c);
    }
    fe_invert_all(bottom, group_count(shape), 0);
    for (size_t g = 0; g < group_count(shape); g++) {
        const group jobs = group_at(shape, g);
        vec k[ORDER_WORDS];
        fe u;
        fe u_top[2];
        fe u_bottom[2];
        load_halved_scalars(k, jobs, scalars, 1);
        fe_mul(&u, &top[g], &bottom[g]);
        montgomery_ladder(1, u_top, u_bottom, &u, k, EDWARDS_ORDER_BITS);
        for (int i = 0; i < 3; i++) {
            load_coordinate(&c[i], jobs, points, i);
        }
        edwards_point product;
        recover_product(&product, c, u_top, u_bottom);
        store_point(points, jobs, &product);
    }
}

static void multiply_elements(chunk_shape shape, const scalar *scalars, point_list points) {
    (slot_bits_of(shape) == 0 ? multiply_by_ladders : multiply_by_windows)(shape, scalars, points);
}

#endif
