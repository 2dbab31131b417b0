/* Hashing to a Montgomery curve and its Edwards form by Elligator 2 (RFC 9380, 6.7.1 and 6.8.2).
 * Images are added on the inner curve. The includer defines MINUS_A, ELLIGATOR_ELEMENT_BYTES,
 * HASHED_HIGH_WEIGHT, which is 256^(FE_BITS / 8), and the functions declared here. */
#ifndef ECC_CURVE_MONTGOMERY_ELLIGATOR_H
#define ECC_CURVE_MONTGOMERY_ELLIGATOR_H

#ifndef ELLIGATOR_ELEMENT_BYTES
#error "define ELLIGATOR_ELEMENT_BYTES first"
#endif

#include "curve/edwards/kernels.h"
#include "curve/edwards/tandem.h"

/* The point (u_top / u_bottom, v) on the Montgomery curve. */
typedef struct {
    fe u_top;
    fe u_bottom;
    fe v;
} elligator_image;

/* t = Z r^2 for the suite's non-square Z. Where that would be -1, t and r both become zero. */
static void elligator_square(fe *t, fe *r);

/* Turns what fe_sqrt_ratio gives for a non-square into a root of Z times that non-square. */
static void elligator_adjust_root(fe *root);

/* To the inner curve at spread 1, and from there to each curve, times the cofactor in all. */
static void image_to_inner(edwards_point *r, const elligator_image *image);
static void cleared_to_edwards(projective_chunk *points, size_t g, edwards_point *p);
static void cleared_to_montgomery(projective_chunk *points, size_t g, edwards_point *p);

/* A root of u^3 + A u^2 + u. Returns the lanes that have one; in the others u is on the twist. */
NOINLINE vmask montgomery_v_of(fe *v, const fe *u) {
    fe one;
    fe square;
    vmask on_curve;
    fe_small(&one, 1);
    fe_constant(&square, &MINUS_A);
    fe_sub(&square, u, &square);
    fe_mul(&square, &square, u);
    fe_add(&square, &square, &one);
    fe_mul(&square, &square, u);
    fe_sqrt_ratio(v, &on_curve, &square, &one, 1);
    return on_curve;
}

/* The candidates are u1 = -A / (1 + t) and u2 = t u1, and g(u2) = t g(u1). */
NOINLINE void elligator2(elligator_image *images, const fe *elements, int count) {
    fe r[TANDEM];
    fe t[TANDEM];
    fe g_top[TANDEM];
    fe g_bottom[TANDEM];
    fe root[TANDEM];
    vmask is_square[TANDEM];
    fe one;
    fe minus_a;
    fe scratch;
    fe_small(&one, 1);
    fe_constant(&minus_a, &MINUS_A);
    for (int k = 0; k < count; k++) {
        fe *bottom = &images[k].u_bottom;
        r[k] = elements[k];
        elligator_square(&t[k], &r[k]);
        fe_add(bottom, &t[k], &one);
        /* g(u1) = -A ((1 + t)^2 - A^2 t) / (1 + t)^3 */
        fe_sqr(&g_top[k], bottom);
        fe_mul(&g_bottom[k], &g_top[k], bottom);
        fe_mul(&t[k], &t[k], &minus_a);
        fe_mul(&scratch, &t[k], &minus_a);
        fe_sub(&g_top[k], &g_top[k], &scratch);
        fe_mul(&g_top[k], &g_top[k], &minus_a);
    }
    fe_sqrt_ratio(root, is_square, g_top, g_bottom, count);
    for (int k = 0; k < count; k++) {
        fe_mul(&scratch, &root[k], &r[k]);
        elligator_adjust_root(&scratch);
        fe_select(&scratch, is_square[k], &root[k], &scratch);
        fe_with_parity(&images[k].v, &scratch, is_square[k]);
        fe_select(&images[k].u_top, is_square[k], &minus_a, &t[k]);
    }
}

NOINLINE void elligator2_to_inner(edwards_point *points, const fe *elements, int count) {
    elligator_image images[TANDEM];
    elligator2(images, elements, count);
    for (int k = 0; k < count; k++) {
        image_to_inner(&points[k], &images[k]);
    }
}

static void add_images(edwards_point *p, const edwards_point *q) {
    edwards_add_point(1, p, q);
}

INLINE void load_big_endian(fe *r, group jobs, const uint8_t *rows, size_t stride, int bytes) {
    scalar integers[VEC_LANES];
    vec words[FE_WORDS];
    for (size_t job = 0; job < jobs.jobs; job++) {
        scalar_from_big_endian(&integers[job], rows + ((jobs.first + job) * stride), bytes);
    }
    group_load_scalars(words, group_alone(jobs), integers, WORDS_IN(bytes));
    fe_from_bits(r, words, WORDS_IN(bytes), 0);
}

/* hash_to_field's big-endian integer, modulo p. */
NOINLINE void load_hashed_element(fe *element, group jobs, const uint8_t *rows, size_t stride) {
    enum { LOW_BYTES = FE_BITS / 8, HIGH_BYTES = ELLIGATOR_ELEMENT_BYTES - LOW_BYTES };
    fe high;
    load_big_endian(&high, jobs, rows, stride, HIGH_BYTES);
    load_big_endian(element, jobs, rows + HIGH_BYTES, stride, LOW_BYTES);
    fe_mul_constant(&high, &high, &HASHED_HIGH_WEIGHT);
    fe_add(element, element, &high);
}

NOINLINE void hash_to_inner(edwards_point *sum, group jobs, const map_chunk *chunk) {
    static const curve_map MAP = {ELLIGATOR_ELEMENT_BYTES, load_hashed_element, elligator2_to_inner,
                                  add_images};
    map_in_tandem(sum, &MAP, jobs, chunk);
}

NOINLINE void store_uncompressed(uint8_t *const *rows, chunk_shape shape,
                                 const projective_chunk *affine) {
    for (size_t g = 0; g < group_count(shape); g++) {
        fe_store(rows, 0, group_at(shape, g), &affine->x[g]);
        fe_store(rows, FE_BYTES, group_at(shape, g), &affine->y[g]);
    }
}

NOINLINE void map_to_edwards(chunk_shape shape, const map_chunk *chunk) {
    projective_chunk points;
    for (size_t g = 0; g < group_count(shape); g++) {
        edwards_point sum;
        hash_to_inner(&sum, group_at(shape, g), chunk);
        cleared_to_edwards(&points, g, &sum);
    }
    edwards_store_chunk(chunk->compressed, shape, &points);
    store_uncompressed(chunk->uncompressed, shape, &points);
}

/* The identity comes out as (0, 0). */
NOINLINE void map_to_montgomery(chunk_shape shape, const map_chunk *chunk) {
    projective_chunk points;
    for (size_t g = 0; g < group_count(shape); g++) {
        edwards_point sum;
        hash_to_inner(&sum, group_at(shape, g), chunk);
        cleared_to_montgomery(&points, g, &sum);
    }
    projective_to_affine(&points, shape);
    for (size_t g = 0; g < group_count(shape); g++) {
        fe_store(chunk->compressed, 0, group_at(shape, g), &points.x[g]);
    }
    store_uncompressed(chunk->uncompressed, shape, &points);
}

#endif
