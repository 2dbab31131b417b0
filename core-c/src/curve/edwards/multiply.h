/* Constant-time multiples of any point, by signed windows. The includer defines EDWARDS_ORDER and
 * EDWARDS_ORDER_BITS. */
#ifndef ECC_CURVE_EDWARDS_MULTIPLY_H
#define ECC_CURVE_EDWARDS_MULTIPLY_H

#if !defined(EDWARDS_ORDER) || !defined(EDWARDS_ORDER_BITS)
#error "define EDWARDS_ORDER and EDWARDS_ORDER_BITS first"
#endif

#include "curve/edwards/point.h"

#define WINDOW_BITS 4
#define WINDOW_MULTIPLES (1 << (WINDOW_BITS - 1))
#define ORDER_WORDS ((EDWARDS_ORDER_BITS + 63) / 64)

/* Booth's recoding: a window, plus the bit below it, less 2^WINDOW_BITS if its top bit is set. */
INLINE vec booth_digit(vmask *negative, const vec *k, int window) {
    const int start = window * WINDOW_BITS;
    const vec bits = vec_bit_field(k, ORDER_WORDS, start, WINDOW_BITS);
    const vec below = window > 0 ? vec_bit_field(k, ORDER_WORDS, start - 1, 1) : vec_zero();
    const vec sum = vec_add(bits, below);
    *negative = vec_bit_set(bits, WINDOW_BITS - 1);
    return vec_select(*negative, vec_sub(vec_splat(1 << WINDOW_BITS), sum), sum);
}

INLINE void select_multiple(int spread, edwards_addend *q, const edwards_addend *multiples,
                            vec magnitude) {
    edwards_addend found;
    FOR_VECTORS (j, spread) {
        fe_loose *out = &found.ready.vector[j];
        loose_copy(out, &multiples[0].ready.vector[j]);
        for (int i = 1; i <= WINDOW_MULTIPLES; i++) {
            loose_select(out, vec_equal(magnitude, vec_splat(i)), &multiples[i].ready.vector[j],
                         out);
        }
    }
    quad_copy(spread, &q->ready, &found.ready);
}

/* Loads each job's entry by its address, and joins them with constant blends. */
INLINE void index_multiple_vartime(int spread, edwards_addend *q, const edwards_addend *multiples,
                                   vec magnitude) {
    uint64_t digits[VEC_LANES];
    vec_store(digits, magnitude);
    FOR_VECTORS (j, spread) {
        fe_loose found;
        loose_copy(&found, &multiples[digits[0]].ready.vector[j]);
        FOR_RANGE (lane, VEC_LANES) {
            if (lane > 0 && lane % spread == 0) {
                blend_parts(VEC_LANES, &found, ((1U << spread) - 1) << lane,
                            &multiples[digits[lane]].ready.vector[j], &found);
            }
        }
        loose_copy(&q->ready.vector[j], &found);
    }
}

typedef void multiple_finder(int spread, edwards_addend *q, const edwards_addend *multiples,
                             const vec *magnitude);

static void find_multiple(int spread, edwards_addend *q, const edwards_addend *multiples,
                          const vec *magnitude) {
    WITH_SPREAD(spread, select_multiple, q, multiples, *magnitude);
}

static void find_multiple_vartime(int spread, edwards_addend *q, const edwards_addend *multiples,
                                  const vec *magnitude) {
#ifdef ECC_CHECK_BOUNDS
    /* The bounds must hold for every entry, not only for those that this run meets. */
    find_multiple(spread, q, multiples, magnitude);
#else
    WITH_SPREAD(spread, index_multiple_vartime, q, multiples, *magnitude);
#endif
}

/* k p, as the multiples of p from 0 up. */
typedef struct {
    edwards_addend multiples[WINDOW_MULTIPLES + 1];
    vec k[ORDER_WORDS];
} edwards_term;

NOINLINE void edwards_identity(int spread, edwards_point *r) {
    fe zero;
    fe one;
    quad packed;
    fe_small(&zero, 0);
    fe_small(&one, 1);
    quad_pack(spread, &packed, &zero, &one, &one, &zero);
    *r = packed.ready;
}

/* Fills in the multiples, and uses p up. */
NOINLINE void edwards_tabulate(int spread, edwards_term *term, edwards_point *p) {
    edwards_addend_of(spread, &term->multiples[1], p);
    for (int i = 2; i <= WINDOW_MULTIPLES; i++) {
        edwards_add(spread, p, &term->multiples[1]);
        edwards_addend_of(spread, &term->multiples[i], p);
    }
    edwards_identity(spread, p);
    edwards_addend_of(spread, &term->multiples[0], p);
}

/* The terms share their doublings. Each k is below 2^bits, and `bits` is public. */
NOINLINE void edwards_sum_terms(int spread, edwards_point *sum, const edwards_term *terms,
                                int count, int bits, multiple_finder *find) {
    edwards_identity(spread, sum);
    /* The top window must end in a zero bit, or its digit would be negative. */
    for (int window = bits / WINDOW_BITS; window >= 0; window--) {
        for (int t = 0; t < count; t++) {
            vmask negative;
            edwards_addend q;
            const vec magnitude = booth_digit(&negative, terms[t].k, window);
            find(spread, &q, terms[t].multiples, &magnitude);
            edwards_accumulate(spread, sum, &q, negative, t + 1 < count || window == 0);
        }
        if (window > 0) {
            edwards_double(spread, sum, WINDOW_BITS);
        }
    }
}

/* p = k p, for k below 2^EDWARDS_ORDER_BITS. */
NOINLINE void edwards_multiply(int spread, edwards_point *p, const vec k[ORDER_WORDS]) {
    edwards_term term;
    memcpy(term.k, k, sizeof term.k);
    edwards_tabulate(spread, &term, p);
    edwards_sum_terms(spread, p, &term, 1, EDWARDS_ORDER_BITS, find_multiple);
}

#endif
