/* The element_ops of a group of RFC 9496. The includer defines multiply_elements.
 *
 * A product is held as half of itself. Encoding a point takes a square root, but encoding its
 * double only an inversion, which the whole chunk shares. */
#ifndef ECC_CURVE_EDWARDS_ELEMENTS_H
#define ECC_CURVE_EDWARDS_ELEMENTS_H

#ifndef EDWARDS_ORDER
#error "define EDWARDS_ORDER first"
#endif

#include "curve/edwards/group.h"

#define ELEMENTS_ORDER EDWARDS_ORDER

#include "curve/common/element_lanes.h"

NOINLINE void load_point(int spread, edwards_point *r, group jobs, point_list points) {
    fe c[4];
    quad packed;
    for (int i = 0; i < 4; i++) {
        load_coordinate(&c[i], jobs, points, i);
    }
    quad_pack(spread, &packed, &c[0], &c[1], &c[2], &c[3]);
    *r = packed.ready;
}

NOINLINE void store_point(point_list points, group jobs, const edwards_point *p) {
    fe c[4];
    quad_unpack(1, c, p, 4);
    for (int i = 0; i < 4; i++) {
        store_coordinate(points, i, jobs, &c[i]);
    }
}

/* Returns the lanes where s is canonical, even and not the identity's. */
NOINLINE vmask load_encoding(fe *s, group jobs, const ecc_bytes *encoded) {
    const uint8_t *rows[VEC_LANES];
    vec given[FE_WORDS];
    vec canonical[FE_WORDS];
    for (size_t job = 0; job < jobs.jobs; job++) {
        rows[job] = encoded[jobs.first + job].data;
    }
    group_load_rows(given, jobs, rows, FE_BYTES);
    fe_from_bits(s, given, FE_WORDS, 0);
    fe_to_words(canonical, s);
    return vmask_and(vec_words_equal(given, canonical, FE_WORDS),
                     vmask_not(vmask_or(vec_bit_set(given[0], 0), fe_is_zero(s))));
}

static void decode_elements(chunk_shape shape, const ecc_bytes *encoded, point_list elements,
                            bool *valid) {
    for (size_t first = 0; first < group_count(shape); first += TANDEM) {
        const int count = tandem_count(group_count(shape) - first);
        fe s[TANDEM];
        edwards_point points[TANDEM];
        vmask well_formed[TANDEM];
        vmask decoded[TANDEM];
        for (int k = 0; k < count; k++) {
            well_formed[k] = load_encoding(&s[k], group_at(shape, first + k), encoded);
        }
        element_decode(points, decoded, s, count);
        for (int k = 0; k < count; k++) {
            const group jobs = group_at(shape, first + k);
            store_point(elements, jobs, &points[k]);
            for (size_t job = 0; job < jobs.jobs; job++) {
                valid[jobs.first + job] =
                    group_job_mask(jobs, vmask_and(well_formed[k], decoded[k]), job) != 0;
            }
        }
    }
}

static void hash_to_elements(chunk_shape shape, const uint8_t *uniform, point_list elements) {
    const map_chunk chunk = {.elements = 2, .uniform = uniform};
    for (size_t g = 0; g < group_count(shape); g++) {
        jacobi_point above;
        edwards_point point;
        element_derive(&above, group_at(shape, g), &chunk);
        jacobi_to_inner(&point, &above);
        store_point(elements, group_at(shape, g), &point);
    }
}

NOINLINE void multiply_by_windows(chunk_shape shape, const scalar *scalars, point_list points) {
    for (size_t g = 0; g < group_count(shape); g++) {
        const group jobs = group_at(shape, g);
        edwards_point point;
        load_point(spread_of(jobs), &point, jobs, points);
        edwards_multiply_halved(&point, jobs, scalars, 1);
        store_point(points, jobs, &point);
    }
}

static void multiply_generator(chunk_shape shape, const scalar *scalars, point_list products) {
    for (size_t g = 0; g < group_count(shape); g++) {
        const group jobs = group_at(shape, g);
        scalar halved[VEC_LANES];
        edwards_point product;
        halve_scalars(halved, jobs, scalars, 1);
        edwards_multiply_generator(&product, group_alone(jobs), halved);
        store_point(products, jobs, &product);
    }
}

static void add_products(chunk_shape shape, point_list sums, point_list terms) {
    for (size_t g = 0; g < group_count(shape); g++) {
        const group jobs = group_at(shape, g);
        edwards_point sum;
        edwards_point term;
        load_point(1, &sum, jobs, sums);
        load_point(1, &term, jobs, terms);
        edwards_add_point(1, &sum, &term);
        store_point(sums, jobs, &sum);
    }
}

static void encode_products(chunk_shape shape, point_list products, uint8_t *const *rows) {
    jacobi_point doubles[CHUNK_GROUPS];
    for (size_t g = 0; g < group_count(shape); g++) {
        fe half[3];
        for (int i = 0; i < 3; i++) {
            load_coordinate(&half[i], group_at(shape, g), products, i);
        }
        jacobi_of_double(&doubles[g], half);
    }
    store_elements(rows, shape, doubles);
}

#endif
