/* Exports the curve that the includer has chosen, as this variant's table CURVE_SYMBOL. */
#ifndef ECC_CURVE_WEIERSTRASS_LANES_H
#define ECC_CURVE_WEIERSTRASS_LANES_H

#ifndef CURVE_SYMBOL
#error "define CURVE_SYMBOL first"
#endif

#include "curve/weierstrass/comb.h"
#include "curve/weierstrass/ecdsa.h"
#include "curve/weierstrass/sswu.h"

static void uncompress(chunk_shape shape, const ecc_bytes *encoded, uint8_t *const *uncompressed,
                       ecc_status *statuses) {
    for (size_t g = 0; g < group_count(shape); g++) {
        point p;
        point_load(&p, statuses, group_at(shape, g), encoded);
        affine_store(&(point_rows){.uncompressed = uncompressed}, group_at(shape, g), &p.x, &p.y);
    }
}

static void multiply_points(chunk_shape shape, const scalar *scalars, const ecc_bytes *encoded,
                            const point_rows *products, ecc_status *statuses) {
    point_chunk points;
    for (size_t g = 0; g < group_count(shape); g++) {
        point p;
        point_load(&p, statuses, group_at(shape, g), encoded);
        point_multiply(&p, group_at(shape, g), scalars);
        point_chunk_set(&points, g, &p);
    }
    point_store_chunk(products, shape, &points);
}

static void map_to_curve(chunk_shape shape, const map_chunk *chunk) {
    point_chunk points;
    for (size_t g = 0; g < group_count(shape); g++) {
        point p;
        point_from_uniform(&p, group_at(shape, g), chunk->uniform, chunk->elements);
        point_chunk_set(&points, g, &p);
    }
    const point_rows rows = {.compressed = chunk->compressed, .uncompressed = chunk->uncompressed};
    point_store_chunk(&rows, shape, &points);
}

static void ecdsa_verify_fixed_vartime(chunk_shape shape, const ecdsa_verify_chunk *chunk) {
    ecdsa_verify_with_vartime(shape, chunk, sum_with_tables_vartime);
}

const weierstrass_ops CURVE_SYMBOL = {
    .read_scalar = read_scalar,
    .reduce_bytes = reduce_bytes,
    .check_encoding = check_encoding,
    .multiply_base = multiply_base,
    .uncompress = uncompress,
    .multiply = multiply_points,
    .ecdsa_sign = ecdsa_sign,
    .ecdsa_verify_vartime = ecdsa_verify_vartime,
    .map = map_to_curve,
    .ecdsa_verify_fixed_vartime = ecdsa_verify_fixed_vartime,
    .multiply_fixed = multiply_fixed,
    .verifying_table = {PUBLIC_TABLE_BYTES, verifying_table_vartime},
    .sealing_table = {SECRET_TABLE_BYTES, sealing_table_vartime},
};

#endif
