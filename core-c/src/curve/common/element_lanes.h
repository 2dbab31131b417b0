/* Exports a group as this variant's table ELEMENTS_SYMBOL, and moves its points in and out of the
 * lanes. The includer defines that name, ELEMENTS_ORDER and the functions declared here. */
#ifndef ECC_CURVE_COMMON_ELEMENT_LANES_H
#define ECC_CURVE_COMMON_ELEMENT_LANES_H

#if !defined(ELEMENTS_SYMBOL) || !defined(ELEMENTS_ORDER)
#error "define ELEMENTS_SYMBOL and ELEMENTS_ORDER first"
#endif

#include "curve/ops/element_ops.h"

static void decode_elements(chunk_shape shape, const ecc_bytes *encoded, point_list elements,
                            bool *valid);
static void hash_to_elements(chunk_shape shape, const uint8_t *uniform, point_list elements);
static void multiply_elements(chunk_shape shape, const scalar *scalars, point_list points);
static void multiply_generator(chunk_shape shape, const scalar *scalars, point_list products);
static void add_products(chunk_shape shape, point_list sums, point_list terms);
static void encode_products(chunk_shape shape, point_list products, uint8_t *const *rows);

INLINE void coordinate_rows(uint8_t **rows, group jobs, point_list points, int c) {
    for (size_t job = 0; job < jobs.jobs; job++) {
        rows[job] = (uint8_t *)points[jobs.first + job]->coordinate[c].word;
    }
}

NOINLINE void load_coordinate(fe *r, group jobs, point_list points, int c) {
    uint8_t *rows[VEC_LANES];
    coordinate_rows(rows, jobs, points, c);
    fe_load(r, group_alone(jobs), (const uint8_t *const *)rows);
}

NOINLINE void store_coordinate(point_list points, int c, group jobs, const fe *a) {
    uint8_t *rows[VEC_LANES];
    coordinate_rows(rows, jobs, points, c);
    fe_store(rows, 0, group_alone(jobs), a);
}

/* As scalar_mul_add, with one copy of the product's code. */
static void mul_add_modulo_order(scalar *out, const scalar *a, const scalar *b, const scalar *c) {
    const scalar *const factors[2] = {b, &ELEMENTS_ORDER.r_squared};
    scalar product = *a;
    for (size_t i = 0; i < COUNT_OF(factors); i++) {
        HIDE(i);
        scalar_montgomery_mul(&ELEMENTS_ORDER, &product, &product, factors[i]);
    }
    scalar_add(&ELEMENTS_ORDER, out, &product, c);
}

const element_ops ELEMENTS_SYMBOL = {
    .order = &ELEMENTS_ORDER,
    .mul_add = mul_add_modulo_order,
    .decode = decode_elements,
    .hash = hash_to_elements,
    .multiply = multiply_elements,
    .multiply_base = multiply_generator,
    .add = add_products,
    .encode = encode_products,
};

#endif
