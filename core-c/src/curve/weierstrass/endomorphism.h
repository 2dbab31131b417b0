/* Constant-time multiples of any point where a = 0, with half the doublings (Gallant, Lambert and
 * Vanstone). The map (x, y) -> (BETA x, y) multiplies by a cube root of one, lambda, and a scalar
 * is split as k1 + k2 lambda. The includer has what `endomorphism` in tools/weierstrass.py writes.
 *
 * The pairs that stand for zero form a lattice, with a short basis u, v. */
#ifndef ECC_CURVE_WEIERSTRASS_ENDOMORPHISM_H
#define ECC_CURVE_WEIERSTRASS_ENDOMORPHISM_H

#if CURVE_A != 0 || !defined(SPLIT_WINDOWS)
#error "define SPLIT_WINDOWS first, for a curve with a = 0"
#endif

#include "curve/weierstrass/addends.h"

#define SPLIT_BITS (WINDOW_BITS * SPLIT_WINDOWS)
#define SPLIT_WORDS ((SPLIT_BITS / 64) + 1)

/* sum += a constant, modulo 2^(64 words). */
INLINE void words_add_product(int words, scalar *sum, const uint64_t *a, int a_words,
                              const scalar *constant) {
    column_sum column = {0, 0, 0};
    FOR_RANGE (k, words) {
        column_add_product(&column, sum->word[k], 1);
        FOR_RANGE (i, a_words) {
            if (i <= k && constant->word[k - i] != 0) {
                column_add_product(&column, a[i], constant->word[k - i]);
            }
        }
        sum->word[k] = column.low;
        column = (column_sum){column.middle, column.high, 0};
    }
}

/* (k1, k2) = (k, 0) - c u - d v, each plus 2^SPLIT_BITS, which makes it positive.
 *
 * Over the reals, (k, 0) is k SPLIT_RATIOS / R times the basis. Rounding the ratios and then the
 * products down loses less than 2, and 1 may be added to give c and d the parities that make both
 * k1 and k2 odd. So each is below twice |u| + |v| in its coordinate. */
NOINLINE void split_scalar(scalar *k1, scalar *k2, const scalar *k) {
    const uint64_t odd = mask_from_bit(k->word[0] & 1);
    scalar halves[2] = {*k, {{0}}};
    FOR_RANGE (j, 2) {
        scalar product = {{0}};
        words_add_product(FE_WORDS + SPLIT_WORDS, &product, k->word, FE_WORDS, &SPLIT_RATIOS[j]);
        scalar times;
        memcpy(times.word, product.word + FE_WORDS, sizeof(uint64_t) * SPLIT_WORDS);
        const uint64_t parity = select_word(odd, SPLIT_PARITIES[2 + j], SPLIT_PARITIES[j]);
        words_add_masked(SPLIT_WORDS, &times, &times, &(const scalar){{1}},
                         mask_from_bit((times.word[0] ^ parity) & 1));
        FOR_RANGE (half, 2) {
            words_add_product(SPLIT_WORDS, &halves[half], times.word, SPLIT_WORDS,
                              &SPLIT_STEPS[(2 * j) + half]);
        }
    }
    FOR_RANGE (half, 2) {
        halves[half].word[SPLIT_WORDS - 1] += (uint64_t)1 << (SPLIT_BITS & 63);
    }
    *k1 = halves[0];
    *k2 = halves[1];
}

typedef struct {
    vec half[2][SPLIT_WORDS];
} split_scalars;

NOINLINE void load_split_scalars(split_scalars *k, group jobs, const scalar *scalars) {
    scalar halves[2][VEC_LANES];
    for (size_t job = 0; job < jobs.jobs; job++) {
        split_scalar(&halves[0][job], &halves[1][job], &scalars[jobs.first + job]);
    }
    for (int half = 0; half < 2; half++) {
        group_load_scalars(k->half[half], group_alone(jobs), halves[half], SPLIT_WORDS);
    }
}

/* What the two halves add in one window. Their offset takes the place of the top bit that
 * window_of would set, so no window is the last to it. */
INLINE void select_addends(affine_point q[2], const affine_point *multiples, const split_scalars *k,
                           int window) {
    for (int half = 0; half < 2; half++) {
        select_multiple(&q[half], multiples,
                        window_of(k->half[half], SPLIT_WORDS, WINDOW_BITS, window, 0));
    }
    fe_mul_constant(&q[1].x, &q[1].x, &BETA);
}

/* p = k p, for any point and each job's scalar.
 *
 * The multiples share a z and pass for affine, which saves the inversion: they lie on a curve with
 * another b, and the Jacobian formulas do not use b.
 *
 * An addition meets equal or opposite points only if the sum and the addend together give a pair
 * of the lattice. That pair has an odd coordinate, so it is not (0, 0), and k1^2 - k1 k2 + k2^2 is
 * a multiple of n for any other. The generator checks that no pair is so long before the last
 * window, whose additions are complete. */
NOINLINE void point_multiply(point *p, group jobs, const scalar *scalars) {
    const bool paired = is_paired(jobs);
    split_scalars k;
    load_split_scalars(&k, jobs, scalars);
    affine_point multiples[WINDOW_MULTIPLES];
    fe ratios[WINDOW_MULTIPLES];
    fe shared_z;
    fe factor;
    jacobian_point sum;
    jacobian_from_point(paired, &sum, p);
    chain_odd_multiples(paired, multiples, ratios, &shared_z, WINDOW_MULTIPLES, &sum);
    fe_small(&factor, 1);
    align_chain(paired, multiples, ratios, WINDOW_MULTIPLES, &factor);

    affine_point q[2];
    select_addends(q, multiples, &k, SPLIT_WINDOWS - 1);
    start_sum(&sum, &q[0]);
    jacobian_add(paired, &sum, &q[1]);
    for (int window = SPLIT_WINDOWS - 2; window >= 0; window--) {
        select_addends(q, multiples, &k, window);
        jacobian_double(paired, &sum, WINDOW_BITS);
        if (window > 0) {
            jacobian_add(paired, &sum, &q[0]);
            jacobian_add(paired, &sum, &q[1]);
        }
    }
    point product;
    fe_mul(&sum.z, &sum.z, &shared_z);
    point_from_jacobian(paired, &product, &sum);
    for (int half = 0; half < 2; half++) {
        point addend;
        point_from_jacobian(paired, &addend, &(jacobian_point){q[half].x, q[half].y, shared_z});
        point_add(paired, &product, &addend);
    }
    point_select(p, fe_is_zero(&p->z), p, &product);
}

#endif
