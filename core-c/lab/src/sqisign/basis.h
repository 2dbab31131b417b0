/* The basis of the points of order 2^n that a hint names, and combinations of its two points. */
#ifndef ECC_LAB_SQISIGN_BASIS_H
#define ECC_LAB_SQISIGN_BASIS_H

#include "generated/sqisign.h"
#include "sqisign/curve.h"

#define ENTRY_BITS (RESPONSE_BITS + 2)
#define ENTRY_BYTES ((ENTRY_BITS + 7) / 8)

/* A hint without a number asks for a search from here on. On some curves no number serves, so it
 * is bounded. An honest curve fails that with a chance of 2^-256, or for a square A (3/4)^1024. */
#define SEARCH_START 128
#define SEARCH_TRIES 256
#define SEARCH_TRIES_IF_SQUARE 1024

enum { BASIS_P, BASIS_Q, BASIS_DIFFERENCE, BASIS_POINTS };

/* x = -A / (1 + n i) in the lanes where A is said to be a square, and n A in the others. */
NOINLINE void hinted_point(xz_point *r, const curve *e, vmask square, vec n) {
    fe multiple;
    fe_gaussian(&multiple, n, vec_zero());
    fe_mul(&multiple, &multiple, &e->a);
    fe_negate(&r->x, &e->a);
    fe_select(&r->x, square, &r->x, &multiple);
    fe_gaussian(&r->z, vec_splat(1), vec_select(square, n, vec_zero()));
}

/* With w = x^2 + A x z + z^2, n A serves if x w is a square: it is then on the curve.
 * -A / (1 + n i) serves if neither z nor w is one. */
NOINLINE vmask number_serves(const curve *e, vmask square, uint64_t n) {
    xz_point p;
    fe w;
    fe term;
    hinted_point(&p, e, square, vec_splat(n));
    fe_mul(&w, &e->a, &p.z);
    fe_add(&w, &w, &p.x);
    fe_mul(&w, &w, &p.x);
    fe_sqr(&term, &p.z);
    fe_add(&w, &w, &term);
    fe_mul(&term, &w, &p.x);
    fe_select(&w, square, &w, &term);
    const vmask by_w = vmask_xor(fe_is_square(&w), square);
    if (!vmask_bits(vmask_and(by_w, square))) {
        return by_w;
    }
    return vmask_and(by_w, vmask_not(vmask_and(square, fe_is_square(&p.z))));
}

/* Gives the lanes in `open` the first number that serves, and refuses those that have none. */
NOINLINE vec search_numbers(verdicts *lanes, const curve *e, vmask square, vec n, vmask open) {
    for (uint64_t tries = 1; vmask_bits(vmask_and(open, lanes->alive)); tries++) {
        const uint64_t candidate = SEARCH_START + tries - 1;
        n = vec_select(open, vec_splat(candidate), n);
        open = vmask_and(open, vmask_not(number_serves(e, square, candidate)));
        if (tries == SEARCH_TRIES) {
            require(lanes, vmask_or(vmask_not(open), square));
        } else if (tries == SEARCH_TRIES_IF_SQUARE) {
            require(lanes, vmask_not(open));
        }
    }
    return n;
}

/* Montgomery's ladder, from (P, 2P). */
NOINLINE void times_cofactor(xz_point *p, const curve *e) {
    xz_point pair[2] = {*p};
    curve_double(&pair[1], p, e);
    for (int i = 30 - __builtin_clz(COFACTOR); i >= 0; i--) {
        const int bit = (COFACTOR >> i) & 1;
        add_over(&pair[!bit], &pair[0], &pair[1], p);
        curve_double(&pair[bit], &pair[bit], e);
    }
    *p = pair[0];
}

/* The x of P + Q and of P - Q are the roots of c x^2 - 2 b x + a. This is the one that the scheme
 * calls the difference. With c made real, the sign of the square root is the same however the two
 * points are scaled. */
NOINLINE void choose_difference(xz_point *r, const xz_point *p, const xz_point *q, const curve *e) {
    xz_point straight;
    xz_point crossed;
    fe a;
    fe b;
    fe *c = &r->z;
    fe term;
    fe_mul(&straight.x, &p->x, &q->x);
    fe_mul(&straight.z, &p->z, &q->z);
    fe_mul(&crossed.x, &p->x, &q->z);
    fe_mul(&crossed.z, &p->z, &q->x);
    fe_mul(&term, &crossed.x, &crossed.z);
    fe_mul(&term, &term, &e->a);
    straight = xz_mixed(&straight);
    crossed = xz_mixed(&crossed);
    fe_sqr(&a, &straight.z);
    fe_mul(&b, &straight.x, &crossed.x);
    fe_add(&b, &b, &term);
    fe_add(&b, &b, &term);
    fe_sqr(c, &crossed.z);

    fe_conjugate(&term, c);
    fe_mul(&a, &a, &term);
    fe_mul(&b, &b, &term);
    fe_mul(c, c, &term);
    fe_mul(&a, &a, c);
    fe_sqr(&term, &b);
    fe_sub(&term, &term, &a);
    fe_root(&term, &term);
    fe_sub(&r->x, &b, &term);
}

NOINLINE void load_constant_point(xz_point *r, const uint8_t *x) {
    const uint8_t *rows[VEC_LANES];
    for (size_t lane = 0; lane < VEC_LANES; lane++) {
        rows[lane] = x;
    }
    fe_load(&r->x, VEC_LANES, rows);
    fe_small(&r->z, 1);
}

/* A wrong hint gives points of another order, which the isogenies refuse. The hinted point x and
 * -A - x give P and P - Q. For A = 0 they would be (0, 0), so there P and Q are constants. */
NOINLINE void basis_from_hints(xz_point basis[BASIS_POINTS], verdicts *lanes, const curve *e,
                               const uint8_t *hints, int bits) {
    uint64_t widened[VEC_LANES] = {0};
    for (size_t job = 0; job < lanes->jobs; job++) {
        widened[job] = hints[job];
    }
    const vec hint = vec_load(widened);
    const vmask square = vec_bit_set(hint, 0);
    const vmask constant = fe_is_zero(&e->a);
    const vmask open = vmask_and(vec_equal(hint >> 1, vec_zero()), vmask_not(constant));
    xz_point pair[2];
    xz_point other;
    hinted_point(&pair[0], e, square, search_numbers(lanes, e, square, hint >> 1, open));
    pair[1].z = pair[0].z;
    fe_mul(&pair[1].x, &e->a, &pair[0].z);
    fe_add(&pair[1].x, &pair[1].x, &pair[0].x);
    fe_negate(&pair[1].x, &pair[1].x);
    for (int i = 0; i < 2; i++) {
        times_cofactor(&pair[i], e);
        load_constant_point(&other, PASTE(SQISIGN_BASIS_, LEVEL)[i]);
        xz_select(&pair[i], constant, &other, &pair[i]);
        for (int order = TWOS; order > bits; order--) {
            curve_double(&pair[i], &pair[i], e);
        }
    }
    choose_difference(&other, &pair[0], &pair[1], e);
    basis[BASIS_P] = pair[0];
    xz_select(&basis[BASIS_Q], constant, &pair[1], &other);
    xz_select(&basis[BASIS_DIFFERENCE], constant, &other, &pair[1]);
}

/* The x of P, Q, P - Q and P + Q. */
typedef struct {
    fe x[4];
} differences;

NOINLINE void differences_of(differences *r, verdicts *lanes, const xz_point basis[BASIS_POINTS]) {
    xz_point points[4] = {basis[BASIS_P], basis[BASIS_Q], basis[BASIS_DIFFERENCE]};
    add_over(&points[3], &points[0], &points[1], &points[2]);
    to_affine(r->x, points, 4);
    for (int i = 0; i < 3; i++) {
        require_nonzero(lanes, &r->x[i]);
    }
}

INLINE vmask entry_bit(const vec *words, int i) {
    return vec_bit_set(vec_bit_field(words, WORDS_IN(ENTRY_BYTES), i, 1), 0);
}

/* corners[k] in the lanes where k of the two masks are set. */
NOINLINE void pick_corner(xz_point *r, const xz_point corners[3], vmask first, vmask second) {
    xz_select(r, vmask_and(first, second), &corners[2], &corners[0]);
    xz_select(r, vmask_xor(first, second), &corners[1], r);
}

/* a P + b Q with a doubling and two additions a bit, the same in every lane (after Bernstein's
 * binary chain).
 *
 * The leading bits (a', b') span a unit square up to (a' + 1, b' + 1). The ladder keeps three of
 * its corners: corner k has k odd coefficients. In the next square, corner 0 is the double of one
 * of them, corner 2 the sum of the diagonal, and corner 1 the sum of an edge. Which edge is needed
 * follows from the later bits, so that is worked out first, from the last bit up. */
NOINLINE void combine(xz_point *r, const differences *basis, const curve *e, const vec *a,
                      const vec *b) {
    vmask odd_in_p[ENTRY_BITS + 1]; /* of corner 1 */
    vmask a_turns[ENTRY_BITS];      /* whether the doubled corner is odd in P */
    vmask b_turns[ENTRY_BITS];
    odd_in_p[0] = entry_bit(a, 0);
    for (int i = 0; i < ENTRY_BITS; i++) {
        a_turns[i] = vmask_xor(entry_bit(a, i), entry_bit(a, i + 1));
        b_turns[i] = vmask_xor(entry_bit(b, i), entry_bit(b, i + 1));
        odd_in_p[i + 1] = vmask_or(vmask_and(odd_in_p[i], vmask_not(b_turns[i])),
                                   vmask_and(vmask_not(odd_in_p[i]), a_turns[i]));
    }

    xz_point corners[3];
    xz_point doubled;
    xz_point end;
    fe difference;
    xz_identity(&corners[0]);
    fe_select(&difference, odd_in_p[ENTRY_BITS], &basis->x[0], &basis->x[1]);
    xz_from_affine(&corners[1], &difference);
    xz_from_affine(&corners[2], &basis->x[3]);
    for (int i = ENTRY_BITS - 1; i >= 0; i--) {
        pick_corner(&doubled, corners, a_turns[i], b_turns[i]);
        xz_select(&end, vmask_xor(odd_in_p[i], odd_in_p[i + 1]), &corners[2], &corners[0]);
        fe_select(&difference, odd_in_p[i], &basis->x[0], &basis->x[1]);
        add_over_affine(&corners[1], &corners[1], &end, &difference);
        fe_select(&difference, vmask_xor(entry_bit(a, i + 1), entry_bit(b, i + 1)), &basis->x[2],
                  &basis->x[3]);
        add_over_affine(&corners[2], &corners[2], &corners[0], &difference);
        curve_double(&corners[0], &doubled, e);
    }
    pick_corner(r, corners, entry_bit(a, 0), entry_bit(b, 0));
}

#endif
