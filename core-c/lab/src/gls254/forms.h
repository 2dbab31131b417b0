/* The paper's addition and half-trace on GLS254 beside the core's, one job at a time, on the
 * instructions that the includer chose. It names its table GLS254_SYMBOL. */
#ifndef ECC_LAB_GLS254_FORMS_H
#define ECC_LAB_GLS254_FORMS_H

#ifndef GLS254_SYMBOL
#error "define GLS254_SYMBOL first"
#endif

#include "curve/gls254/gls254_point.h"
#include "gls254/trials.h"

CLMUL_BEGIN

_Static_assert(sizeof(affine) == sizeof(((gls254_trial *)0)->points[0]), "one lane");

/* Oliveira, López, Aranha and Rodríguez-Henríquez: x first, and then lambda from it. */
static void add_by_two_inversions(affine *sums, const affine *p, const affine *qs, size_t n) {
    gf bottoms[GLS254_SUMS];
    gf inverses[GLS254_SUMS];
    for (size_t i = 0; i < n; i++) {
        bottoms[i] = gf_square(gf_add(p->x, qs[i].x));
    }
    gf_invert_all(inverses, bottoms, n);
    for (size_t i = 0; i < n; i++) {
        const gf top = gf_mul(gf_mul(p->x, qs[i].x), gf_add(p->lambda, qs[i].lambda));
        sums[i].x = gf_mul(top, inverses[i]);
        bottoms[i] = gf_mul(sums[i].x, p->x);
    }
    gf_invert_all(inverses, bottoms, n);
    for (size_t i = 0; i < n; i++) {
        const gf top = gf_mul(qs[i].x, gf_square(gf_add(sums[i].x, p->x)));
        sums[i].lambda = gf_add(gf_mul(top, inverses[i]), gf_add(p->lambda, gf_constant(&GF_ONE)));
    }
}

/* Section 4: both coordinates over a b, with a the sum of the lambdas and b the squared sum of the
 * x. Six products and two squares. */
static void add_by_one_inversion(affine *sums, const affine *p, const affine *qs, size_t n) {
    gf bottoms[GLS254_SUMS];
    gf inverses[GLS254_SUMS];
    for (size_t i = 0; i < n; i++) {
        const gf a = gf_add(p->lambda, qs[i].lambda);
        const gf b = gf_square(gf_add(p->x, qs[i].x));
        const gf xa = gf_mul_inline(qs[i].x, a);
        sums[i] = (affine){gf_mul_inline(gf_mul_inline(p->x, a), xa), gf_square(gf_add(b, xa))};
        bottoms[i] = gf_mul_inline(a, b);
    }
    gf_invert_all(inverses, bottoms, n);
    for (size_t i = 0; i < n; i++) {
        sums[i].x = gf_mul(sums[i].x, inverses[i]);
        sums[i].lambda =
            gf_add(gf_mul(sums[i].lambda, inverses[i]), gf_add(p->lambda, gf_constant(&GF_ONE)));
    }
}

/* As the core's encoder does. */
static void add_projectively(affine *sums, const affine *p, const affine *qs, size_t n) {
    gf z[GLS254_SUMS];
    for (size_t i = 0; i < n; i++) {
        point sum = point_from(*p);
        point_add(&sum, &qs[i]);
        sums[i] = (affine){sum.x, sum.lambda};
        z[i] = sum.z;
    }
    make_affine(sums, z, n);
}

/* The sum of a^(2^(stride i)) for all stride i below 127. */
INLINE gf127 sum_of_powers(gf127 a, int stride) {
    gf127 sum = a;
    for (int power = stride; power < 127; power += stride) {
        FOR_RANGE (i, stride) {
            sum = gf127_square(sum);
        }
        sum = pack_xor(sum, a);
    }
    return sum;
}

/* The root of s^2 + s = c with this first half: s0^2 + s0 + s1 = c0 + c1. */
INLINE gf root_from(gf127 s0, gf c) {
    return gf_of(s0, pack_xor(pack_xor(gf127_square(s0), s0), pack_xor(gf_x0(c), gf_x1(c))));
}

static gf solve_by_two_half_traces(gf c) {
    const gf127 s1 = sum_of_powers(gf_x1(c), 2);
    return root_from(sum_of_powers(pack_xor(pack_xor(gf_x0(c), gf_x1(c)), s1), 2), c);
}

/* Section 4, for a degree of 3 modulo 4: s0 is the sum of (c0 + c0^4 + c1^2 + c1^4)^(16^i). The
 * paper adds the trace of c0 to c0^4, which 32 terms cancel. */
static gf solve_by_merged_half_trace(gf c) {
    const gf127 inner = pack_xor(gf127_square(pack_xor(gf_x0(c), gf_x1(c))), gf_x1(c));
    return root_from(sum_of_powers(pack_xor(gf_x0(c), gf127_square(inner)), 4), c);
}

static gf solve_by_matrices(gf c) {
    return gf_solve_quadratic(c);
}

static void add(void *state) {
    static void (*const WAYS[GLS254_FORMS])(affine *, const affine *, const affine *, size_t) = {
        add_by_two_inversions, add_by_one_inversion, add_projectively};
    gls254_trial *trial = state;
    affine terms[GLS254_SUMS + 1];
    affine sums[GLS254_SUMS];
    memcpy(terms, trial->points, sizeof terms);
    WAYS[trial->form](sums, &terms[0], &terms[1], trial->n);
    for (size_t i = 0; i < trial->n; i++) {
        sums[i] = (affine){gf_canonical(sums[i].x), gf_canonical(sums[i].lambda)};
        memcpy(trial->results[i], &sums[i], sizeof sums[i]);
    }
}

/* For c = s^2 + s, where s is the first point's lambda. Writes the root, and the even one of s and
 * s + 1. The root is the next s, so that one run waits for the last as it does in a map. */
static void solve(void *state) {
    static gf (*const WAYS[GLS254_FORMS])(gf) = {solve_by_two_half_traces,
                                                 solve_by_merged_half_trace, solve_by_matrices};
    gls254_trial *trial = state;
    gf s;
    memcpy(&s, trial->points[0][1], sizeof s);
    const gf root = gf_canonical(WAYS[trial->form](gf_add(gf_square(s), s)));
    const gf expected = gf_canonical(gf_add_one_if(gf_is_odd(s), s));
    memcpy(trial->results[0][0], &root, sizeof root);
    memcpy(trial->results[0][1], &expected, sizeof expected);
    memcpy(trial->points[0][1], &root, sizeof root);
}

CLMUL_END

const gls254_trials GLS254_SYMBOL = {add, solve};

#endif
