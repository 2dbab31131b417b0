/* The element_ops of a curve, as this variant's table ELEMENTS_SYMBOL. Elements and products are
 * both projective points. */
#ifndef ECC_CURVE_WEIERSTRASS_ELEMENTS_H
#define ECC_CURVE_WEIERSTRASS_ELEMENTS_H

#include "curve/weierstrass/sswu.h"
#include "curve/weierstrass/multiply.h"

#define ELEMENTS_ORDER ORDER

#include "curve/common/element_lanes.h"

NOINLINE void load_stored_point(point *r, group jobs, point_list points) {
    load_coordinate(&r->x, jobs, points, 0);
    load_coordinate(&r->y, jobs, points, 1);
    load_coordinate(&r->z, jobs, points, 2);
}

NOINLINE void store_point(point_list points, group jobs, const point *p) {
    store_coordinate(points, 0, jobs, &p->x);
    store_coordinate(points, 1, jobs, &p->y);
    store_coordinate(points, 2, jobs, &p->z);
}

static void decode_elements(chunk_shape shape, const ecc_bytes *encoded, point_list elements,
                            bool *valid) {
    static const uint8_t DUMMY[COMPRESSED_BYTES] = {TAG_EVEN};
    ecc_bytes readable[CHUNK_JOBS];
    ecc_status statuses[CHUNK_JOBS];
    for (size_t i = 0; i < shape.n; i++) {
        valid[i] = check_encoding(encoded[i]) == ECC_OK;
        readable[i] = valid[i] ? encoded[i] : (ecc_bytes){DUMMY, sizeof DUMMY};
    }
    for (size_t g = 0; g < group_count(shape); g++) {
        point p;
        point_load(&p, statuses, group_at(shape, g), readable);
        store_point(elements, group_at(shape, g), &p);
    }
    for (size_t i = 0; i < shape.n; i++) {
        valid[i] &= statuses[i] == ECC_OK;
    }
}

static void hash_to_elements(chunk_shape shape, const uint8_t *uniform, point_list elements) {
    for (size_t g = 0; g < group_count(shape); g++) {
        point p;
        point_from_uniform(&p, group_at(shape, g), uniform, 2);
        store_point(elements, group_at(shape, g), &p);
    }
}

static void multiply_elements(chunk_shape shape, const scalar *scalars, point_list points) {
    for (size_t g = 0; g < group_count(shape); g++) {
        point p;
        load_stored_point(&p, group_at(shape, g), points);
        point_multiply(&p, group_at(shape, g), scalars);
        store_point(points, group_at(shape, g), &p);
    }
}

static void multiply_generator(chunk_shape shape, const scalar *scalars, point_list products) {
    for (size_t g = 0; g < group_count(shape); g++) {
        point p;
        point_multiply_base(&p, group_at(shape, g), scalars);
        store_point(products, group_at(shape, g), &p);
    }
}

static void add_products(chunk_shape shape, point_list sums, point_list terms) {
    for (size_t g = 0; g < group_count(shape); g++) {
        const group jobs = group_at(shape, g);
        point sum;
        point term;
        load_stored_point(&sum, jobs, sums);
        load_stored_point(&term, jobs, terms);
        point_add(is_paired(jobs), &sum, &term);
        store_point(sums, jobs, &sum);
    }
}

static void encode_products(chunk_shape shape, point_list products, uint8_t *const *rows) {
    point_chunk points;
    for (size_t g = 0; g < group_count(shape); g++) {
        point p;
        load_stored_point(&p, group_at(shape, g), products);
        point_chunk_set(&points, g, &p);
    }
    point_store_chunk(&(point_rows){.compressed = rows}, shape, &points);
    for (size_t i = 0; i < shape.n; i++) {
        const uint8_t *z = (const uint8_t *)products[i]->coordinate[2].word;
        rows[i][0] &= (uint8_t)~mask_if_all_zero(z, FE_BYTES);
    }
}

#endif
