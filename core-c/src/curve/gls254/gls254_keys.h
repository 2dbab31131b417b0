/* GLS254's public keys: x, with the last spare bit set if y / x is odd. */
#ifndef ECC_CURVE_GLS254_GLS254_KEYS_H
#define ECC_CURVE_GLS254_GLS254_KEYS_H

#include "curve/gls254/gls254_point.h"
#include "field/gf254/bytes.h"

CLMUL_BEGIN

/* y / x is a root of s^2 + s = h, so x is on the curve if h has the trace 0. */
INLINE gf curve_h(gf x, gf b_over_xx) {
    return gf_add(gf_add(x, gf_constant(&GF_U)), b_over_xx);
}

INLINE affine affine_with_even_root(gf x, gf h) {
    return (affine){x, gf_add(x, gf_solve_quadratic(h))};
}

INLINE pack has_odd_root(affine p) {
    return gf_is_odd(gf_add(p.lambda, p.x));
}

/* A valid key has the middle spare bit clear, and is of prime order: that rules out x = 0. */
NOINLINE void read_keys(affine *points, size_t n, const ecc_bytes *keys, bool *valid) {
    const uint8_t *rows[CHUNK_GROUPS * CLMUL_LANES];
    for (size_t i = 0; i < n; i++) {
        rows[i] = keys[i].data;
    }
    gf x[CHUNK_GROUPS];
    gf inverses[CHUNK_GROUPS];
    spare_bits spare[CHUNK_GROUPS];
    for (size_t g = 0; g < group_count(n); g++) {
        x[g] = gf_load(group_at(n, g), rows, 0);
        spare[g] = gf_take_spare_bits(&x[g]);
    }
    gf_invert_all(inverses, x, group_count(n));
    for (size_t g = 0; g < group_count(n); g++) {
        const gf h = curve_h(x[g], gf_scale(gf_square(inverses[g]), &GLS_B));
        const pack flawed = pack_or(spare[g].middle, gf_trace(h));
        /* Public, as the key is. */
        reveal_mask(valid, group_at(n, g), pack_and(pack_not(flawed), in_subgroup(x[g])));
        points[g] = affine_negate_if(spare[g].last, affine_with_even_root(x[g], h));
    }
}

NOINLINE void write_keys(uint8_t *const *keys, size_t n, point_chunk *points) {
    make_affine(points->tops, points->z, group_count(n));
    for (size_t g = 0; g < group_count(n); g++) {
        const affine p = points->tops[g];
        const spare_bits spare = {pack_zero(), has_odd_root(p)};
        gf_store(keys, 0, group_at(n, g), gf_with_spare_bits(p.x, spare));
    }
}

NOINLINE void validate(size_t n, const ecc_bytes *public_keys, bool *valid) {
    affine points[CHUNK_GROUPS];
    read_keys(points, n, public_keys, valid);
}

CLMUL_END

#endif
