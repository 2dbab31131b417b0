/* The simplified Shallue-van de Woestijne-Ulas map (RFC 9380, 6.6.2). The two maps of a random
 * oracle run in tandem, as edwards/tandem.h describes. The includer has what `sswu` in
 * tools/weierstrass.py writes. */
#ifndef ECC_CURVE_WEIERSTRASS_SSWU_H
#define ECC_CURVE_WEIERSTRASS_SSWU_H

#ifndef SSWU_ELEMENT_BYTES
#error "define SSWU_ELEMENT_BYTES first"
#endif

#include "curve/weierstrass/sec1.h"

/* The map needs a curve whose a is not zero. */
#if CURVE_A == 0
#include "curve/weierstrass/isogeny.h"
#define SSWU_B ISOGENOUS_B
#define sswu_times_minus_a isogenous_times_minus_a
#define sswu_polynomial isogenous_polynomial
#else
#define SSWU_B CURVE_B
#define sswu_times_minus_a fe_triple
#define sswu_polynomial curve_polynomial
#endif

/* Maps 1 or TANDEM vectors. With t = Z u^2, the candidates are x1 = b (t^2 + t + 1) / -a (t^2 + t)
 * and x2 = t x1, and g(x2) = t^3 g(x1). Where t^2 + t is zero, -Z takes its place below the line.
 */
NOINLINE void sswu(point *images, const fe *u, int count) {
    fe t[TANDEM];
    fe g_top[TANDEM];
    fe g_bottom[TANDEM];
    fe root[TANDEM];
    vmask is_square[TANDEM];
    fe one;
    fe z;
    fe minus_z;
    fe scratch;
    fe_small(&one, 1);
    fe_constant(&z, &SSWU_Z);
    fe_neg(&minus_z, &z);
    for (int k = 0; k < count; k++) {
        fe *top = &images[k].x;
        fe *bottom = &images[k].z;
        fe_sqr(&t[k], &u[k]);
        fe_mul(&t[k], &t[k], &z);
        fe_sqr(bottom, &t[k]);
        fe_add(bottom, bottom, &t[k]);
        fe_add(top, bottom, &one);
        fe_mul_constant(top, top, &SSWU_B);
        fe_select(bottom, fe_is_zero(bottom), &minus_z, bottom);
        sswu_times_minus_a(bottom, bottom);
        sswu_polynomial(&g_top[k], top, bottom);
        fe_sqr(&g_bottom[k], bottom);
        fe_mul(&g_bottom[k], &g_bottom[k], bottom);
    }
    fe_sqrt_ratio(root, is_square, g_top, g_bottom, count);
    for (int k = 0; k < count; k++) {
        point *image = &images[k];
        fe_mul(&scratch, &image->x, &t[k]);
        fe_select(&image->x, is_square[k], &image->x, &scratch);
        fe_mul_constant(&scratch, &root[k], &SQRT_MINUS_Z);
        fe_mul(&scratch, &scratch, &t[k]);
        fe_mul(&scratch, &scratch, &u[k]);
        fe_select(&scratch, is_square[k], &root[k], &scratch);
        fe_with_parity(&scratch, &scratch, fe_is_odd(&u[k]));
        fe_mul(&image->y, &scratch, &image->z);
#if CURVE_A == 0
        point_from_isogenous(image);
#endif
    }
}

/* hash_to_field's big-endian integer, modulo p, from rows that lie `stride` apart. */
NOINLINE void load_hashed_element(fe *element, group jobs, const uint8_t *rows, size_t stride) {
    enum { HALF_BYTES = SSWU_ELEMENT_BYTES / 2 };
    fe halves[2];
    for (size_t half = 0; half < 2; half++) {
        scalar integers[VEC_LANES];
        for (size_t job = 0; job < jobs.jobs; job++) {
            const uint8_t *row = rows + ((jobs.first + job) * stride);
            integers[job] = (scalar){{0}};
            scalar_from_big_endian(&integers[job], row + (half * HALF_BYTES), HALF_BYTES);
        }
        fe_load_integers(&halves[half], group_alone(jobs), integers);
    }
    fe_mul_constant(element, &halves[0], &HALF_ELEMENT_WEIGHT);
    fe_add(element, element, &halves[1]);
}

/* The sum of the images of each job's 1 or 2 elements of expand_message's output. */
NOINLINE void point_from_uniform(point *r, group jobs, const uint8_t *uniform, int elements) {
    const size_t stride = (size_t)SSWU_ELEMENT_BYTES * elements;
    fe u[TANDEM];
    for (int k = 0; k < elements; k++) {
        load_hashed_element(&u[k], jobs, uniform + ((size_t)k * SSWU_ELEMENT_BYTES), stride);
    }
    if (elements == 1) {
        sswu(r, u, 1);
    } else if (is_paired(jobs)) {
        pair_join(&u[0].ready, &u[0].ready, &u[1].ready);
        sswu(r, u, 1);
        point_add_across(r, 1);
    } else {
        point images[TANDEM];
        sswu(images, u, TANDEM);
        *r = images[0];
        point_add(false, r, &images[1]);
    }
}

#endif
