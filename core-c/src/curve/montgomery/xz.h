/* Doubling and tripling without the v-coordinate, over the field that the includer chose. The
 * curve's coefficient is a fraction, as isogenies give it. Results may alias operands. */
#ifndef ECC_CURVE_MONTGOMERY_XZ_H
#define ECC_CURVE_MONTGOMERY_XZ_H

/* u = x / z, and the identity has z = 0. */
typedef struct {
    fe x;
    fe z;
} xz_point;

/* (A - 2) / 4 = top / bottom */
typedef struct {
    fe top;
    fe bottom;
} xz_curve;

/* The double is (x, e w). */
typedef struct {
    fe aa; /* (X + Z)^2 */
    fe bb; /* (X - Z)^2 */
    fe e;  /* 4 X Z */
    fe w;  /* bottom (X^2 + A X Z + Z^2) */
    fe x;  /* bottom (X^2 - Z^2)^2 */
} doubling_terms;

INLINE void xz_select(xz_point *r, vmask mask, const xz_point *if_set, const xz_point *if_clear) {
    fe_select(&r->x, mask, &if_set->x, &if_clear->x);
    fe_select(&r->z, mask, &if_set->z, &if_clear->z);
}

NOINLINE void xz_doubling_terms(doubling_terms *t, const xz_point *p, const xz_curve *curve) {
    fe_add(&t->aa, &p->x, &p->z);
    fe_sub(&t->bb, &p->x, &p->z);
    fe_sqr(&t->aa, &t->aa);
    fe_sqr(&t->bb, &t->bb);
    fe_sub(&t->e, &t->aa, &t->bb);
    fe_mul(&t->x, &t->aa, &curve->bottom);
    fe_mul(&t->w, &t->e, &curve->top);
    fe_add(&t->w, &t->w, &t->x);
    fe_mul(&t->x, &t->x, &t->bb);
}

NOINLINE void xz_double(xz_point *r, const xz_point *p, const xz_curve *curve) {
    doubling_terms t;
    xz_doubling_terms(&t, p, curve);
    fe_mul(&r->z, &t.e, &t.w);
    r->x = t.x;
}

/* 3P = (X (x - 4 Z^2 w)^2, Z (x - 4 X^2 w)^2), in 7 products and 5 squares (Faz-Hernández, López,
 * Ochoa-Jiménez and Rodríguez-Henríquez, 2018). It holds for every point. */
NOINLINE void xz_triple(xz_point *r, const xz_point *p, const xz_curve *curve) {
    doubling_terms t;
    fe factors[2];
    xz_doubling_terms(&t, p, curve);
    fe_add(&factors[1], &p->x, &p->x);
    fe_sqr(&factors[1], &factors[1]);
    fe_add(&factors[0], &t.aa, &t.bb);
    fe_add(&factors[0], &factors[0], &factors[0]);
    fe_sub(&factors[0], &factors[0], &factors[1]);
    for (int i = 0; i < 2; i++) {
        fe_mul(&factors[i], &factors[i], &t.w);
        fe_sub(&factors[i], &t.x, &factors[i]);
        fe_sqr(&factors[i], &factors[i]);
    }
    fe_mul(&r->x, &p->x, &factors[0]);
    fe_mul(&r->z, &p->z, &factors[1]);
}

/* The one curve on which the points at p and q have their sum or difference at d:
 * 4 p q d (p + q + d + A) = (p q + q d + d p - 1)^2. Its bottom is 0 if one of them is. */
NOINLINE void xz_curve_through(xz_curve *curve, const fe *p, const fe *q, const fe *d) {
    fe one;
    fe sum;
    fe product;
    fe_small(&one, 1);
    fe_add(&sum, p, q);
    fe_mul(&product, p, q);
    fe_mul(&curve->top, &sum, d);
    fe_add(&curve->top, &curve->top, &product);
    fe_sub(&curve->top, &curve->top, &one);
    fe_sqr(&curve->top, &curve->top);

    fe_add(&sum, &sum, d);
    fe_mul(&product, &product, d);
    for (int i = 0; i < 2; i++) {
        fe_add(&sum, &sum, &one);
        fe_add(&product, &product, &product);
    }
    fe_mul(&sum, &sum, &product);
    fe_sub(&curve->top, &curve->top, &sum);
    fe_add(&product, &product, &product);
    fe_add(&curve->bottom, &product, &product);
}

#endif
