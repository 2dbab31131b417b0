/* Constant-time multiples of the generator and of any point. Scalars are below the order n, and
 * zero is allowed.
 *
 * An even k is replaced by n - k, and the product negated. An odd k has odd digits d_i. As none is
 * zero, only the last addition can meet equal or opposite points, and that one is complete. */
#ifndef ECC_CURVE_WEIERSTRASS_MULTIPLY_H
#define ECC_CURVE_WEIERSTRASS_MULTIPLY_H

#include "curve/weierstrass/jacobian.h"
#include "curve/common/odd_digits.h"

/* An entry is an affine point. */
#define BASE_COORDINATES 2
#define BASE_SCALAR_BITS FE_BITS
#include "curve/common/base_table.h"

#define WINDOW_BITS 5
#define WINDOWS ((FE_BITS + WINDOW_BITS - 1) / WINDOW_BITS)
#define WINDOW_MULTIPLES (1 << (WINDOW_BITS - 1))

/* Loads the odd one of k and n - k, and returns the lanes where that is n - k. The digits ignore
 * the lowest bit, so it carries that flag. */
NOINLINE vmask load_odd_scalars(vec *k, group jobs, const scalar *scalars) {
    scalar odd[VEC_LANES];
    for (size_t job = 0; job < jobs.jobs; job++) {
        const scalar *given = &scalars[jobs.first + job];
        const uint64_t is_odd = given->word[0] & 1;
        const uint64_t keep = mask_from_bit(is_odd);
        words_sub(FE_WORDS, &odd[job], &ORDER.value, given);
        FOR_RANGE (w, FE_WORDS) {
            odd[job].word[w] = select_word(keep, given->word[w], odd[job].word[w]);
        }
        odd[job].word[0] ^= is_odd;
    }
    group_load_scalars(k, group_alone(jobs), odd, FE_WORDS);
    return vec_bit_set(k[0], 0);
}

/* As fe_negate_if, but below 3 p in place of 2 p, which an addend may be. */
INLINE void negate_addend_if(affine_point *q, vmask mask) {
    fe_loose negated;
    loose_negate(&negated, &q->y.ready);
    limbs_settle(&negated, &negated);
    loose_select(&q->y.ready, mask, &negated, &q->y.ready);
}

/* The sum starts as its first addend. */
NOINLINE void start_sum(jacobian_point *sum, const affine_point *q) {
    jacobian_from_affine(sum, q);
    fe_carry(&sum->y, &sum->y.ready);
}

NOINLINE void select_multiple(affine_point *q, const affine_point *multiples, const vec *k,
                              int window) {
    vmask negative;
    const vec entry =
        digit_entry(&negative, window_of(k, FE_WORDS, WINDOW_BITS, window, WINDOWS), WINDOW_BITS);
    affine_point found;
    loose_copy(&found.x.ready, &multiples[0].x.ready);
    loose_copy(&found.y.ready, &multiples[0].y.ready);
    for (int i = 1; i < WINDOW_MULTIPLES; i++) {
        const vmask wanted = vec_equal(entry, vec_splat(i));
        fe_select(&found.x, wanted, &multiples[i].x, &found.x);
        fe_select(&found.y, wanted, &multiples[i].y, &found.y);
    }
    loose_copy(&q->x.ready, &found.x.ready);
    loose_copy(&q->y.ready, &found.y.ready);
    negate_addend_if(q, negative);
}

/* p = k p, for any point and each job's scalar.
 *
 * Before window i is added, the sum is 32 j p with j = (k >> 5 (i + 1)) | 1. For i > 0, both
 * 32 j + d_i and 32 j - d_i lie between 1 and k / 32 + 63, so neither is a multiple of n. */
NOINLINE void point_multiply(point *p, group jobs, const scalar *scalars) {
    const bool paired = is_paired(jobs);
    vec k[FE_WORDS];
    const vmask negated = load_odd_scalars(k, jobs, scalars);
    affine_point multiples[WINDOW_MULTIPLES];
    fe ratios[WINDOW_MULTIPLES];
    jacobian_point sum;
    jacobian_from_point(paired, &sum, p);
    odd_multiples(multiples, ratios, WINDOW_MULTIPLES, &sum, jobs.slot_bits);

    affine_point q;
    select_multiple(&q, multiples, k, WINDOWS - 1);
    start_sum(&sum, &q);
    for (int window = WINDOWS - 2; window >= 0; window--) {
        select_multiple(&q, multiples, k, window);
        jacobian_double(paired, &sum, WINDOW_BITS);
        if (window > 0) {
            jacobian_add(paired, &sum, &q);
        }
    }
    point product;
    jacobian_add_complete(paired, &product, &sum, &q);
    fe_negate_if(&product.y, negated, &product.y);
    point_select(p, fe_is_zero(&p->z), p, &product);
}

/* Lane i goes to windows[i]. */
NOINLINE void store_base_entry(base_window *windows, int entry, const affine_point *p) {
    store_base_coordinate(windows, entry, 0, &p->x);
    store_base_coordinate(windows, entry, 1, &p->y);
}

NOINLINE void build_base_table(void) {
    point generator;
    jacobian_point power;
    point_generator(&generator);
    jacobian_from_point(false, &power, &generator);
    for (int window = 0; window < BASE_TABLES; window += VEC_LANES) {
        jacobian_point firsts = power;
        for (int lane = 0; lane < VEC_LANES; lane++) {
            const vmask here = vmask_from_bits(1U << lane);
            fe_select(&firsts.x, here, &power.x, &firsts.x);
            fe_select(&firsts.y, here, &power.y, &firsts.y);
            fe_select(&firsts.z, here, &power.z, &firsts.z);
            jacobian_double(true, &power, BASE_WINDOW_BITS);
        }
        affine_point multiples[LOOKUP_ENTRIES];
        fe ratios[LOOKUP_ENTRIES];
        odd_multiples(multiples, ratios, LOOKUP_ENTRIES, &firsts, 0);
        for (int entry = 0; entry < LOOKUP_ENTRIES; entry++) {
            store_base_entry(&base_table[window], entry, &multiples[entry]);
        }
    }
}

INLINE void base_coordinate(fe *r, const lookup_row *rows, const lookup_index *index) {
    FOR_LIMBS (i) {
        /* The table holds ready products, below 2 p. */
        const uint64_t max = i == TOP_LIMB ? TOP_LIMB_MAX : LIMB_MAX(i);
        r->ready.limb[i] = vec_known_at_most(vec_lookup(&rows[i], index), max);
    }
}

/* The addend that base_index names, with its sign. */
NOINLINE void base_lookup(affine_point *q, group jobs, const vmask *parts, const vec *k, int first,
                          int windows) {
    lookup_index index;
    const vmask negative = base_index(&index, jobs, parts, k, first, windows);
    for (int part = 0; part < group_slots(jobs); part++) {
        affine_point other;
        affine_point *found = part == 0 ? q : &other;
        base_coordinate(&found->x, base_table[first + part].row[0], &index);
        base_coordinate(&found->y, base_table[first + part].row[1], &index);
        if (part > 0) {
            fe_select(&q->x, parts[part], &other.x, &q->x);
            fe_select(&q->y, parts[part], &other.y, &q->y);
        }
    }
    negate_addend_if(q, negative);
}

/* Each job's scalar times the generator.
 *
 * The windows below i come to less than 2^(6 i) in magnitude, whichever of them a slot has. Adding
 * or subtracting d_i 2^(6 i) leaves a magnitude between 1 and 2^(6 i + 6), and that is below n for
 * every window before a slot's last. */
NOINLINE void point_multiply_base(point *r, group jobs, const scalar *scalars) {
    pthread_once(&base_table_once, build_base_table);
    const int slots = group_slots(jobs);
    vmask parts[VEC_LANES];
    const int windows = share_base_windows(parts, jobs);
    vec k[FE_WORDS];
    const vmask negated = load_odd_scalars(k, jobs, scalars);

    jacobian_point sum;
    affine_point q;
    base_lookup(&q, jobs, parts, k, 0, windows);
    start_sum(&sum, &q);
    for (int first = slots; first < windows; first += slots) {
        base_lookup(&q, jobs, parts, k, first, windows);
        if (first + slots < windows) {
            jacobian_add(false, &sum, &q);
        }
    }
    jacobian_add_complete(false, r, &sum, &q);
    for (int distance = 1; distance < slots; distance *= 2) {
        point_add_across(r, distance);
    }
    fe_negate_if(&r->y, negated, &r->y);
}

/* p = a G + b p */
INLINE void point_multiply_double(point *p, group jobs, const scalar *a, const scalar *b) {
    point from_base;
    point_multiply(p, jobs, b);
    point_multiply_base(&from_base, jobs, a);
    point_add(is_paired(jobs), p, &from_base);
}

#endif
