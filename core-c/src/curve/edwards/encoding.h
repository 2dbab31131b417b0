/* The encoding of points of RFC 8032, on the standard curve a x^2 + y^2 = 1 + d x^2 y^2. The
 * includer defines STANDARD_A, STANDARD_D and fe_sqrt_ratio. */
#ifndef ECC_CURVE_EDWARDS_ENCODING_H
#define ECC_CURVE_EDWARDS_ENCODING_H

#ifndef ECC_FIELD_FE_H
#error "include a field first"
#endif

#include "field/fe_invert.h"

#define POINT_BYTES ((FE_BITS / 8) + 1)
#define POINT_WORDS WORDS_IN(POINT_BYTES)
#define SIGN_BIT (((8 * POINT_BYTES) - 1) & 63) /* of the last word */

/* The points of a chunk before their shared inversion: (x, y) / z, for either curve model. */
typedef struct {
    fe x[CHUNK_GROUPS];
    fe y[CHUNK_GROUPS];
    fe z[CHUNK_GROUPS];
} projective_chunk;

NOINLINE void projective_to_affine(projective_chunk *points, chunk_shape shape) {
    fe_invert_all(points->z, group_count(shape), slot_bits_of(shape));
    for (size_t g = 0; g < group_count(shape); g++) {
        fe_mul(&points->x[g], &points->x[g], &points->z[g]);
        fe_mul(&points->y[g], &points->y[g], &points->z[g]);
    }
}

INLINE void edwards_encode(vec words[POINT_WORDS], const fe *x, const fe *y) {
    words[POINT_WORDS - 1] = vec_zero();
    fe_to_words(words, y);
    const vec sign = vec_select(fe_is_odd(x), vec_splat((uint64_t)1 << SIGN_BIT), vec_zero());
    words[POINT_WORDS - 1] = vec_or(words[POINT_WORDS - 1], sign);
}

NOINLINE void edwards_store_chunk(uint8_t *const *rows, chunk_shape shape,
                                  projective_chunk *points) {
    projective_to_affine(points, shape);
    for (size_t g = 0; g < group_count(shape); g++) {
        vec words[POINT_WORDS];
        edwards_encode(words, &points->x[g], &points->y[g]);
        group_store(rows, 0, group_at(shape, g), words, POINT_BYTES);
    }
}

NOINLINE void edwards_load_words(vec words[POINT_WORDS], group jobs, const uint8_t *const *rows) {
    group_load(words, jobs, rows, POINT_BYTES);
}

/* Whether `given` is the one canonical encoding of (x, y). */
NOINLINE vmask edwards_encodes_to(const fe *x, const fe *y, const vec given[POINT_WORDS]) {
    vec words[POINT_WORDS];
    edwards_encode(words, x, y);
    return vec_words_equal(words, given, POINT_WORDS);
}

typedef struct {
    vec word[POINT_WORDS];
} point_words;

/* Decodes 1 or TANDEM points. It accepts a y that is not reduced, spare bits, and x = 0 with the
 * sign bit set. */
NOINLINE void edwards_decode(fe *x, fe *y, vmask *on_curve, const point_words *given, int count) {
    fe one;
    fe a;
    fe top[TANDEM];
    fe bottom[TANDEM];
    vmask odd[TANDEM];
    fe_small(&one, 1);
    fe_constant(&a, &STANDARD_A);
    for (int k = 0; k < count; k++) {
        fe_from_bits(&y[k], given[k].word, POINT_WORDS, 0);
        odd[k] = vec_bit_set(given[k].word[POINT_WORDS - 1], SIGN_BIT);
        /* x^2 = (y^2 - 1) / (d y^2 - a) */
        fe_sqr(&top[k], &y[k]);
        fe_mul_constant(&bottom[k], &top[k], &STANDARD_D);
        fe_sub(&top[k], &top[k], &one);
        fe_sub(&bottom[k], &bottom[k], &a);
    }
    fe_sqrt_ratio(x, on_curve, top, bottom, count);
    for (int k = 0; k < count; k++) {
        fe_with_parity(&x[k], &x[k], odd[k]);
    }
}

#endif
