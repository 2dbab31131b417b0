/* Binary Elligator Squared (Aranha, Fouque, Qian, Tibouchi and Zapalowicz): a point is
 * f(w1) + f(w2), where f is the map of Shallue and van de Woestijne. Only the verdict on a
 * candidate is public. curve/gls254/README.md says where this departs from the paper, and why. */
#ifndef ECC_CURVE_GLS254_GLS254_SQUARED_H
#define ECC_CURVE_GLS254_GLS254_SQUARED_H

#include "curve/ops/gls254.h"
#include "curve/gls254/gls254_keys.h"

CLMUL_BEGIN

/* w^2 + w + u, which has the trace 1 and so is never 0. */
INLINE gf map_c(gf w) {
    return gf_add(gf_add(gf_square(w), w), gf_constant(&GF_U));
}

/* Algorithm 4: the first of the x = t_j c that is on the curve. The t_j add up to 1 and their
 * inverses to 0, so the three h add up to c + u. */
NOINLINE void map_to_curve(affine *p, const gf *c, const gf *c_inverse) {
    const gf over_cc = gf_square(*c_inverse);
    const gf x1 = gf_scale(*c, &T1);
    const gf x2 = gf_scale(*c, &T2);
    const gf x3 = gf_add(gf_add(x1, x2), *c);
    const gf h1 = curve_h(x1, gf_scale(over_cc, &B_OVER_T1_SQUARED));
    const gf h2 = curve_h(x2, gf_scale(over_cc, &B_OVER_T2_SQUARED));
    const gf h3 = curve_h(*c, gf_add(h1, h2));
    *p = affine_with_even_root(gf_select(gf_trace(h1), gf_select(gf_trace(h2), x3, x2), x1),
                               gf_select(gf_trace(h1), gf_select(gf_trace(h2), h3, h2), h1));
}

/* f of the first `each` elements in every row; element i of group g goes to g * each + i. There
 * is room for CHUNK_GROUPS in all. */
NOINLINE void map_rows(affine *points, size_t n, const uint8_t *const *rows, size_t each) {
    gf c[CHUNK_GROUPS];
    gf inverses[CHUNK_GROUPS];
    size_t count = 0;
    for (size_t g = 0; g < group_count(n); g++) {
        for (size_t i = 0; i < each; i++) {
            gf w = gf_load(group_at(n, g), rows, i * GF_BYTES);
            gf_take_spare_bits(&w);
            c[count++] = map_c(w);
        }
    }
    gf_invert_all(inverses, c, count);
    for (size_t i = 0; i < count; i++) {
        map_to_curve(&points[i], &c[i], &inverses[i]);
    }
}

/* Algorithm 5, for one preimage: whether f maps the two w that have this *c to q.
 *
 * Such w exist where c = x / t_j has the trace 1, which holds for two of the three j or for none.
 * `second` picks one of the two. Past j = 1, f must also have passed over t_1 c. */
NOINLINE pack find_preimages(gf *c, const affine *q, pack second) {
    const gf c1 = gf_scale(q->x, &T1_INVERSE);
    const gf c2 = gf_scale(q->x, &T2_INVERSE);
    const gf c3 = gf_add(c1, c2);
    const pack is_1 = pack_and(pack_not(second), gf_trace(c1));
    const pack is_3 = pack_and(second, gf_trace(c3));
    *c = gf_select(is_1, c1, gf_select(is_3, c3, c2));

    const gf root = gf_add(q->lambda, q->x);
    const gf b_over_xx = curve_h(q->x, gf_add(gf_square(root), root));
    const gf ratio =
        gf_select(is_3, gf_constant(&T3_OVER_T1_SQUARED), gf_constant(&T2_OVER_T1_SQUARED));
    const gf h1 = curve_h(gf_scale(*c, &T1), gf_mul(b_over_xx, ratio));
    const pack reached = pack_and(gf_trace(*c), pack_or(is_1, gf_trace(h1)));
    return pack_and(reached, pack_not(has_odd_root(*q)));
}

/* A lifted point is its three coordinates. */
NOINLINE void lift(size_t n, const lift_chunk *chunk) {
    _Static_assert(3 * GF_BYTES <= LIFTED_POINT_BYTES, "a lifted point must fit");
    affine points[CHUNK_GROUPS];
    read_keys(points, n, chunk->points, chunk->valid);
    for (size_t g = 0; g < group_count(n); g++) {
        const group jobs = group_at(n, g);
        pack_words moved;
        for (size_t lane = 0; lane < CLMUL_LANES; lane++) {
            moved.word[lane][0] = mask_from_bit(chunk->choices[job_in(jobs, lane)] & 1);
            moved.word[lane][1] = moved.word[lane][0];
        }
        point p = point_from(points[g]);
        point_add_torsion_if(moved.whole, &p);
        gf_store(chunk->lifted, 0, jobs, p.x);
        gf_store(chunk->lifted, GF_BYTES, jobs, p.lambda);
        gf_store(chunk->lifted, 2 * GF_BYTES, jobs, p.z);
    }
}

/* One round of Algorithm 3. The random string is w1, and its spare bits pick one of four places
 * for a preimage of P - f(w1). */
NOINLINE void try_candidates(size_t n, const attempt_chunk *chunk) {
    const spare_bits zeros = {pack_zero(), pack_zero()};
    point_chunk rests;
    map_rows(rests.tops, n, chunk->random, 1);
    for (size_t g = 0; g < group_count(n); g++) {
        const group jobs = group_at(n, g);
        const affine drawn = affine_negate_if(pack_not(pack_zero()), rests.tops[g]);
        point rest = {gf_load(jobs, chunk->lifted, 0), gf_load(jobs, chunk->lifted, GF_BYTES),
                      gf_load(jobs, chunk->lifted, 2 * GF_BYTES)};
        point_add(&rest, &drawn);
        chunk_set(&rests, g, &rest);
    }
    make_affine(rests.tops, rests.z, group_count(n));
    for (size_t g = 0; g < group_count(n); g++) {
        const group jobs = group_at(n, g);
        gf w1 = gf_load(jobs, chunk->random, 0);
        const spare_bits place = gf_take_spare_bits(&w1);
        gf c;
        const pack found = find_preimages(&c, &rests.tops[g], place.middle);
        /* z = 0 for the identity and T, which f does not give, and for f(w1) = -P, which is passed
         * over. Public: a refused candidate is thrown away. */
        if (reveal_mask(chunk->accepted, jobs, pack_and(found, pack_not(gf_is_zero(rests.z[g]))))) {
            const gf even = gf_solve_quadratic(gf_add(c, gf_constant(&GF_U)));
            const gf w2 = gf_add_one_if(place.last, even);
            gf_store(chunk->representatives, 0, jobs, w1);
            gf_store(chunk->representatives, GF_BYTES, jobs, gf_with_spare_bits(w2, zeros));
        }
    }
}

/* The part of f(w1) + f(w2) in the subgroup, which is refused if it is the identity. */
NOINLINE void decode(size_t n, const uint8_t *const *representatives, uint8_t *const *public_keys,
                     bool *valid) {
    point_chunk sums;
    map_rows(sums.tops, n, representatives, 2);
    for (size_t g = 0; g < group_count(n); g++) {
        const affine *terms = &sums.tops[2 * g];
        point sum = point_from(terms[0]);
        point_add_any(&sum, &terms[1]);
        point_add_torsion_if(pack_xor(in_subgroup(terms[0].x), in_subgroup(terms[1].x)), &sum);
        /* Public: the job fails. */
        reveal_mask(valid, group_at(n, g), pack_not(gf_is_zero(sum.z)));
        chunk_set(&sums, g, &sum);
    }
    write_keys(public_keys, n, &sums);
}

CLMUL_END

#endif
