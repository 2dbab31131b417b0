/* A prime-order group of RFC 9496, whose elements are classes of points of the inner curve. The
 * includer defines the functions declared here. */
#ifndef ECC_CURVE_EDWARDS_GROUP_H
#define ECC_CURVE_EDWARDS_GROUP_H

#include "curve/edwards/jacobi_intersection.h"
#include "curve/edwards/tandem.h"

/* On 1 or TANDEM groups of points at spread 1. The first is MAP of the element derivation, and
 * the second leaves the checks of s itself to its caller. */
static void element_map(jacobi_point *points, const fe *t, int count);
static void element_decode(edwards_point *points, vmask *valid, const fe *s, int count);

/* The encoding of a point, given the inverse of what the first function gives. That is zero just
 * for the identity. */
static void element_denominator(fe *r, const jacobi_point *p);
static void element_encode(fe *s, const jacobi_point *p, const fe *inverse);

NOINLINE void load_uniform_element(fe *element, group jobs, const uint8_t *rows, size_t stride) {
    vec words[FE_WORDS];
    group_load_strided(words, jobs, rows, stride, FE_BYTES);
    fe_from_bits(element, words, FE_WORDS, 0);
}

NOINLINE void element_derive(jacobi_point *point, group jobs, const map_chunk *chunk) {
    static const curve_map MAP = {FE_BYTES, load_uniform_element, element_map, jacobi_add};
    map_in_tandem(point, &MAP, jobs, chunk);
}

NOINLINE void store_elements(uint8_t *const *rows, chunk_shape shape, const jacobi_point *points) {
    fe inverses[CHUNK_GROUPS];
    for (size_t g = 0; g < group_count(shape); g++) {
        element_denominator(&inverses[g], &points[g]);
    }
    fe_invert_all(inverses, group_count(shape), slot_bits_of(shape));
    for (size_t g = 0; g < group_count(shape); g++) {
        fe s;
        element_encode(&s, &points[g], &inverses[g]);
        fe_store(rows, 0, group_at(shape, g), &s);
    }
}

NOINLINE void map_to_group(chunk_shape shape, const map_chunk *chunk) {
    jacobi_point points[CHUNK_GROUPS];
    for (size_t g = 0; g < group_count(shape); g++) {
        element_derive(&points[g], group_at(shape, g), chunk);
    }
    store_elements(chunk->compressed, shape, points);
}

#endif
