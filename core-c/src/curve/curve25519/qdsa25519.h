/* qDSA's keys and commitments are u-coordinates. Lifting the key to edwards25519 costs one square
 * root, and replaces two ladders by EdDSA's windows and its table. */
#ifndef ECC_CURVE_CURVE25519_QDSA25519_H
#define ECC_CURVE_CURVE25519_QDSA25519_H

#include "curve/curve25519/edwards25519.h"
#include "curve/ops/qdsa_ops.h"

/* The encoder of (x, y) writes u in the place of y: (x, u) = (X (Z - Y), (Z + Y) Z) / (Z (Z - Y)).
 */
NOINLINE void qdsa_signed_base(chunk_shape shape, const scalar *scalars, uint8_t *const *products) {
    projective_chunk points;
    for (size_t g = 0; g < group_count(shape); g++) {
        edwards_point product;
        fe top;
        fe bottom;
        edwards_multiply_base(&product, group_at(shape, g), scalars);
        edwards_to_standard(&points, g, &product);
        montgomery_u_of(&top, &bottom, &product);
        fe_mul(&points.x[g], &points.x[g], &bottom);
        fe_mul(&points.y[g], &points.z[g], &top);
        fe_mul(&points.z[g], &points.z[g], &bottom);
    }
    edwards_store_chunk(products, shape, &points);
}

/* y = (u - 1) / (u + 1) and x^2 = (y^2 - 1) / (d y^2 + 1). Returns where u is on the curve. */
NOINLINE vmask qdsa_load_key(edwards_point *key, vmask *is_small, group jobs,
                             const uint8_t *const *rows) {
    vec words[POINT_WORDS];
    fe one;
    fe y_top;
    fe y_bottom;
    fe top;
    fe bottom;
    fe x;
    vmask on_curve;
    fe_small(&one, 1);
    edwards_load_words(words, jobs, rows);
    fe_from_bits(&x, words, POINT_WORDS, 0);
    fe_sub(&y_top, &x, &one);
    fe_add(&y_bottom, &x, &one);
    fe_sqr(&top, &y_top);
    fe_sqr(&x, &y_bottom);
    fe_mul_constant(&bottom, &top, &EDWARDS_D);
    fe_add(&bottom, &bottom, &x);
    fe_sub(&top, &top, &x);
    fe_sqrt_ratio(&x, &on_curve, &top, &bottom, 1);
    fe_with_parity(&x, &x, vec_bit_set(words[POINT_WORDS - 1], SIGN_BIT));
    edwards_from_fractions(spread_of(jobs), key, &x, &one, &y_top, &y_bottom);
    fe_mul(&x, &x, &y_bottom);
    *is_small = has_small_order(&x, &y_top);
    return on_curve;
}

/* Whether `sum` plus or minus `addend` has this u. The identity has none. */
NOINLINE vmask qdsa_sum_has_u(edwards_point sum, const edwards_addend *addend, bool minus,
                              const fe *u) {
    fe top;
    fe bottom;
    edwards_add_signed(1, &sum, addend, vmask_from_bits(minus ? 0xff : 0));
    montgomery_u_of(&top, &bottom, &sum);
    fe_mul(&bottom, &bottom, u);
    return fe_equal(&top, &bottom);
}

NOINLINE void qdsa_verify_vartime(chunk_shape shape, const verify_chunk *chunk, bool strict) {
    for (size_t g = 0; g < group_count(shape); g++) {
        const group jobs = group_at(shape, g);
        edwards_point key;
        edwards_point from_base;
        edwards_addend from_key;
        fe commitment;
        vmask is_small;
        const vmask on_curve = qdsa_load_key(&key, &is_small, jobs, chunk->public_keys);
        edwards_multiply_halved(&key, jobs, chunk->challenge, 0);
        edwards_addend_of(1, &from_key, &key);
        edwards_multiply_base(&from_base, jobs, chunk->s);
        fe_load(&commitment, jobs, chunk->commitments);
        vmask matches = qdsa_sum_has_u(from_base, &from_key, false, &commitment);
        if (!strict) {
            matches = vmask_or(matches, qdsa_sum_has_u(from_base, &from_key, true, &commitment));
        }
        store_verdicts(chunk, jobs, on_curve, is_small, matches);
    }
}

#endif
