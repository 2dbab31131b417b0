/* Montgomery curves y^2 = x^3 + A x^2 + x and their points without y, a different one in each
 * lane. Results may alias operands. */
#ifndef ECC_LAB_SQISIGN_CURVE_H
#define ECC_LAB_SQISIGN_CURVE_H

#include "sqisign/field.h"

#include "isogeny/formulas.h"

typedef struct {
    fe a;
    fe a24; /* (A - 2) / 4 */
} curve;

/* The lanes whose signatures may still be valid. The others go on with meaningless values. */
typedef struct {
    size_t jobs;
    vmask alive;
} verdicts;

INLINE void require(verdicts *lanes, vmask holds) {
    lanes->alive = vmask_and(lanes->alive, holds);
}

INLINE void require_nonzero(verdicts *lanes, const fe *a) {
    require(lanes, vmask_not(fe_is_zero(a)));
}

/* A may not be 2 or -2. */
NOINLINE void curve_load(curve *e, verdicts *lanes, const uint8_t *const *rows) {
    fp quarter = {.limb[LIMBS - 1] = vec_splat(TOP / 4)}; /* (p + 1) / 4 */
    fe two;
    fe_load(&e->a, lanes->jobs, rows);
    fe_small(&two, 2);
    require(lanes, vmask_not(fe_products_equal(&e->a, &e->a, &two, &two)));
    fp_to_montgomery(&quarter);
    fe_sub(&e->a24, &e->a, &two);
    fe_scale(&e->a24, &e->a24, &quarter);
}

/* One product fewer than xz_double, as the coefficient is no fraction. */
NOINLINE void curve_double(xz_point *r, const xz_point *p, const curve *e) {
    fe aa;
    fe bb;
    fe_add(&aa, &p->x, &p->z);
    fe_sub(&bb, &p->x, &p->z);
    fe_sqr(&aa, &aa);
    fe_sqr(&bb, &bb);
    fe_mul(&r->x, &aa, &bb);
    fe_sub(&bb, &aa, &bb);
    fe_mul(&r->z, &bb, &e->a24);
    fe_add(&r->z, &r->z, &aa);
    fe_mul(&r->z, &r->z, &bb);
}

/* P + Q, from the x of P - Q. */
NOINLINE void add_over_affine(xz_point *r, const xz_point *p, const xz_point *q,
                              const fe *difference) {
    const xz_point mixed = xz_mixed(q);
    xz_sum_times_difference(r, p, &mixed);
    fe_mul(&r->z, &r->z, difference);
}

/* r may not alias the difference. */
NOINLINE void add_over(xz_point *r, const xz_point *p, const xz_point *q,
                       const xz_point *difference) {
    add_over_affine(r, p, q, &difference->x);
    fe_mul(&r->x, &r->x, &difference->z);
}

/* The x of up to MOST_INVERSES points. */
NOINLINE void to_affine(fe *xs, const xz_point *points, int count) {
    for (int i = 0; i < count; i++) {
        xs[i] = points[i].z;
    }
    fe_invert_all(xs, count);
    for (int i = 0; i < count; i++) {
        fe_mul(&xs[i], &xs[i], &points[i].x);
    }
}

INLINE void xz_identity(xz_point *r) {
    fe_small(&r->x, 1);
    r->z = (fe){0};
}

/* A chain of isogenies keeps multiples of its generator, each with its height: the steps after
 * which it is in the kernel. This is how far below `height` the next one lies. The golden section
 * is the cheapest if going down a step costs twice as much as passing through an isogeny, as it
 * about does in both chains. From any greater height it leads through 2. */
INLINE int descent(int height) {
    return ((382 * height) + 500) / 1000;
}

#define MOST_PENDING 14 /* from a height of 400 */

/* (x^4 + z^4 : x^4 - z^4) */
NOINLINE void fourth_powers(xz_point *r, const xz_point *p) {
    xz_point powers = *p;
    for (int i = 0; i < 2; i++) {
        fe_sqr(&powers.x, &powers.x);
        fe_sqr(&powers.z, &powers.z);
    }
    *r = xz_mixed(&powers);
}

INLINE bool is_greater(const uint8_t *a, const uint8_t *b) {
    int i = ELEMENT_BYTES - 1;
    while (i > 0 && a[i] == b[i]) {
        i--;
    }
    return a[i] > b[i];
}

/* A curve has six coefficients A, and the scheme takes the one whose bytes are the greatest
 * little-endian integer. They are +-2 (x^4 + z^4) / (x^4 - z^4) for a theta null point (x : z) of
 * the curve, and for (x + z : x - z) and (x + i z : x - i z). */
NOINLINE void store_canonical_curve(uint8_t *const *rows, verdicts *lanes, const xz_point *null) {
    uint8_t bytes[VEC_LANES][ELEMENT_BYTES];
    uint8_t *candidates[VEC_LANES];
    xz_point fractions[3] = {*null, xz_mixed(null), *null};
    fe halves[3];
    fe a;
    fe_gaussian(&a, vec_zero(), vec_splat(1));
    fe_mul(&fractions[2].z, &null->z, &a);
    fractions[2] = xz_mixed(&fractions[2]);
    for (int i = 0; i < 3; i++) {
        fourth_powers(&fractions[i], &fractions[i]);
        require_nonzero(lanes, &fractions[i].z);
    }
    to_affine(halves, fractions, 3);
    for (size_t job = 0; job < lanes->jobs; job++) {
        candidates[job] = bytes[job];
        memset(rows[job], 0, ELEMENT_BYTES);
    }
    for (int i = 0; i < 6; i++) {
        fe_negate(&halves[i / 2], &halves[i / 2]);
        fe_add(&a, &halves[i / 2], &halves[i / 2]);
        fe_store(candidates, lanes->jobs, &a);
        for (size_t job = 0; job < lanes->jobs; job++) {
            if (is_greater(bytes[job], rows[job])) {
                memcpy(rows[job], bytes[job], ELEMENT_BYTES);
            }
        }
    }
}

#endif
