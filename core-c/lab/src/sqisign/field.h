/* GF(p^2) with i^2 = -1, in lanes. It has the names of the core's fields, so that the core's
 * formulas run on it. Results may alias operands. */
#ifndef ECC_LAB_SQISIGN_FIELD_H
#define ECC_LAB_SQISIGN_FIELD_H

#include "sqisign/prime_field.h"

#define ELEMENT_BYTES (2 * PART_BYTES)
#define MOST_INVERSES 4

enum { REAL, IMAGINARY, PARTS };

typedef struct {
    fp part[PARTS];
} fe_loose;

typedef struct {
    fe_loose ready;
} fe;

#define PART(a, which) (&(a)->ready.part[which])

NOINLINE void loose_add(fe_loose *r, const fe_loose *a, const fe_loose *b) {
    for (int i = 0; i < PARTS; i++) {
        fp_add(&r->part[i], &a->part[i], &b->part[i]);
    }
}

NOINLINE void loose_sub(fe_loose *r, const fe_loose *a, const fe_loose *b) {
    for (int i = 0; i < PARTS; i++) {
        fp_sub(&r->part[i], &a->part[i], &b->part[i]);
    }
}

INLINE void loose_select(fe_loose *r, vmask mask, const fe_loose *if_set,
                         const fe_loose *if_clear) {
    FOR_RANGE (i, PARTS) {
        fp_select(&r->part[i], mask, &if_set->part[i], &if_clear->part[i]);
    }
}

/* (a + b i) (c + d i) = (t + (c - d) a) + (t + (c + d) b) i with t = (a - b) d: three products and
 * two reductions, and no column is negative. */
NOINLINE void fp2_mul(fe_loose *r, const fe_loose *x, const fe_loose *y) {
    column t[COLUMNS];
    fp factors[PARTS];
    fp_factor(&factors[0], &x->part[REAL], -1, &x->part[IMAGINARY]);
    fp_product(t, NO_COLUMNS, &factors[0], &y->part[IMAGINARY]);
    fp_factor(&factors[REAL], &y->part[REAL], -1, &y->part[IMAGINARY]);
    fp_factor(&factors[IMAGINARY], &y->part[REAL], 1, &y->part[IMAGINARY]);
    FOR_RANGE (i, PARTS) {
        fp_mul_add(&r->part[i], t, &factors[i], &x->part[i]);
    }
}

/* (a + b) (a - b) + 2 a b i */
NOINLINE void fp2_sqr(fe_loose *r, const fe_loose *x) {
    const fp *a = &x->part[REAL];
    const fp *b = &x->part[IMAGINARY];
    fp factors[3];
    fp_factor(&factors[0], b, 1, b);
    fp_factor(&factors[1], a, 1, b);
    fp_factor(&factors[2], a, -1, b);
    fp_mul_add(&r->part[IMAGINARY], NO_COLUMNS, &factors[0], a);
    fp_mul_add(&r->part[REAL], NO_COLUMNS, &factors[1], &factors[2]);
}

#define limbs_mul fp2_mul
#define limbs_sqr fp2_sqr

#include "isogeny/fe_names.h"

/* real + imaginary i, for parts below 2^28. */
NOINLINE void fe_gaussian(fe *r, vec real, vec imaginary) {
    fp_small(PART(r, REAL), real);
    fp_small(PART(r, IMAGINARY), imaginary);
}

INLINE void fe_small(fe *r, uint32_t value) {
    fe_gaussian(r, vec_splat(value), vec_zero());
}

NOINLINE void fe_negate(fe *r, const fe *a) {
    loose_negate(&r->ready, &a->ready);
}

NOINLINE void fe_conjugate(fe *r, const fe *a) {
    *PART(r, REAL) = *PART(a, REAL);
    fp_negate(PART(r, IMAGINARY), PART(a, IMAGINARY));
}

NOINLINE vmask fe_is_zero(const fe *a) {
    return vmask_and(fp_is_zero(PART(a, REAL)), fp_is_zero(PART(a, IMAGINARY)));
}

/* Whether a b = c d. */
NOINLINE vmask fe_products_equal(const fe *a, const fe *b, const fe *c, const fe *d) {
    fe left;
    fe right;
    fe_mul(&left, a, b);
    fe_mul(&right, c, d);
    fe_sub(&left, &left, &right);
    return fe_is_zero(&left);
}

NOINLINE void fe_norm(fp *r, const fe *a) {
    fe product;
    fe_conjugate(&product, a);
    fe_mul(&product, &product, a);
    *r = *PART(&product, REAL);
}

NOINLINE void fe_scale(fe *r, const fe *a, const fp *factor) {
    FOR_RANGE (i, PARTS) {
        fp_mul(PART(r, i), PART(a, i), factor);
    }
}

/* Up to MOST_INVERSES values with one power. In a lane where one is zero, all become zero. */
NOINLINE void fe_invert_all(fe *values, int count) {
    fe prefixes[MOST_INVERSES] = {values[0]};
    fe inverse;
    fp norm;
    fp power;
    for (int i = 1; i < count; i++) {
        fe_mul(&prefixes[i], &prefixes[i - 1], &values[i]);
    }
    fe_norm(&norm, &prefixes[count - 1]);
    fp_inverse_root(&power, &norm);
    fp_square_then_mul(&power, &power, 2, &norm);
    fe_conjugate(&inverse, &prefixes[count - 1]);
    fe_scale(&inverse, &inverse, &power);
    for (int i = count - 1; i > 0; i--) {
        const fe value = values[i];
        fe_mul(&values[i], &inverse, &prefixes[i - 1]);
        fe_mul(&inverse, &inverse, &value);
    }
    values[0] = inverse;
}

/* root = a^((p + 1) / 4) and inverse = a^((p - 3) / 4). Returns whether a is a square or zero. */
NOINLINE vmask fp_root(fp *root, fp *inverse, const fp *a) {
    fp excess;
    fp_inverse_root(inverse, a);
    fp_mul(root, inverse, a);
    fp_mul(&excess, root, root);
    fp_sub(&excess, &excess, a);
    return fp_is_zero(&excess);
}

NOINLINE vmask fe_is_square(const fe *a) {
    fp norm;
    fp root;
    fp inverse;
    fe_norm(&norm, a);
    return fp_root(&root, &inverse, &norm);
}

/* The root of a square a + b i that the scheme fixes, as bases depend on its sign. With
 * s = a + sqrt(a^2 + b^2), it is (s + b i) / sqrt(2 s); or -i times that, where 2 s is no square.
 */
NOINLINE void fe_root(fe *r, const fe *square) {
    const fp *a = PART(square, REAL);
    fe root = *square;
    fe turned;
    fp *s = PART(&root, REAL);
    fp radicand;
    fp inverse;
    fe_norm(&radicand, square);
    fp_root(s, &inverse, &radicand);
    fp_select(s, fp_is_zero(PART(square, IMAGINARY)), a, s); /* or s could vanish */
    fp_add(s, s, a);
    fp_add(&radicand, s, s);
    const vmask straight = fp_root(PART(&turned, REAL), &inverse, &radicand);
    fe_scale(&root, &root, &inverse);
    *PART(&turned, REAL) = *PART(&root, IMAGINARY);
    fp_negate(PART(&turned, IMAGINARY), PART(&root, REAL));
    fe_select(r, straight, &root, &turned);
}

/* The real part and then the imaginary, each below p. Spare lanes get zero. */
NOINLINE void fe_load(fe *r, size_t jobs, const uint8_t *const *rows) {
    for (size_t i = 0; i < PARTS; i++) {
        fp_load(PART(r, i), jobs, rows, i * PART_BYTES);
    }
}

NOINLINE void fe_store(uint8_t *const *rows, size_t jobs, const fe *a) {
    for (size_t i = 0; i < PARTS; i++) {
        fp_store(rows, i * PART_BYTES, jobs, PART(a, i));
    }
}

#endif
