/* Constant-time multiples of the base point. The includer defines EDWARDS_BASE_X, EDWARDS_BASE_Y,
 * their order EDWARDS_ORDER, and BASE_SCALAR_BITS, which holds any scalar plus that order. */
#ifndef ECC_CURVE_EDWARDS_BASE_H
#define ECC_CURVE_EDWARDS_BASE_H

#if !defined(EDWARDS_ORDER) || !defined(BASE_SCALAR_BITS)
#error "define EDWARDS_ORDER and BASE_SCALAR_BITS first"
#endif

#include "curve/edwards/point.h"
#include "field/fe_invert.h"

/* An entry is an affine addend, fully reduced, less its 1. */
#define BASE_COORDINATES 3
#include "curve/common/base_table.h"

static const int STORED_COORDINATES[BASE_COORDINATES] = {0, 1, 3};

/* Stored coordinate c of an addend, given the inverse of its third. */
NOINLINE void affine_addend_coordinate(fe *r, const edwards_addend *addend, int c,
                                       const fe *inverse) {
    r->ready = addend->ready.vector[STORED_COORDINATES[c]];
    fe_mul(r, r, inverse);
    fe_freeze(r, r);
}

/* Lane i goes to windows[i]. */
NOINLINE void store_base_entry(base_window *windows, int entry, const edwards_addend *addend,
                               const fe *inverse) {
    for (int c = 0; c < BASE_COORDINATES; c++) {
        fe value;
        affine_addend_coordinate(&value, addend, c, inverse);
        store_base_coordinate(windows, entry, c, &value);
    }
}

/* Fills VEC_LANES windows with the odd multiples of each lane's point. */
NOINLINE void fill_base_windows(base_window *windows, const edwards_point *first) {
    enum { BATCH = 8 };
    edwards_point multiple = *first;
    edwards_point twice = *first;
    edwards_addend step;
    edwards_double(1, &twice, 1);
    edwards_addend_of(1, &step, &twice);
    for (int start = 0; start < LOOKUP_ENTRIES; start += BATCH) {
        edwards_addend addends[BATCH];
        fe inverses[BATCH];
        for (int i = 0; i < BATCH; i++) {
            edwards_addend_of(1, &addends[i], &multiple);
            inverses[i].ready = addends[i].ready.vector[2];
            edwards_add(1, &multiple, &step);
        }
        fe_invert_all(inverses, BATCH, 0);
        for (int i = 0; i < BATCH; i++) {
            store_base_entry(windows, start + i, &addends[i], &inverses[i]);
        }
    }
}

NOINLINE void edwards_base_point(edwards_point *r) {
    fe x;
    fe y;
    fe_constant(&x, &EDWARDS_BASE_X);
    fe_constant(&y, &EDWARDS_BASE_Y);
    edwards_from_affine(1, r, &x, &y);
}

NOINLINE void build_base_table(void) {
    edwards_point power;
    edwards_base_point(&power);
    for (int window = 0; window < BASE_TABLES; window += VEC_LANES) {
        edwards_point firsts = power;
        for (int lane = 0; lane < VEC_LANES; lane++) {
            for (int c = 0; c < 4; c++) {
                loose_select(&firsts.vector[c], vmask_from_bits(1U << lane), &power.vector[c],
                             &firsts.vector[c]);
            }
            edwards_double(1, &power, BASE_WINDOW_BITS);
        }
        fill_base_windows(&base_table[window], &firsts);
    }
}

INLINE vec base_limb(const base_window *window, int c, int i, const lookup_index *index) {
    /* The table holds frozen limbs. */
    return vec_known_at_most(vec_lookup(&window->row[c][i], index), LIMB_MAX(i));
}

/* The addend that base_index names, but for its sign. Returns the lanes where that is negative. */
INLINE vmask base_lookup(edwards_addend *q, group jobs, const vmask *parts, const vec *k, int first,
                         int windows) {
    lookup_index index;
    const vmask negative = base_index(&index, jobs, parts, k, first, windows);
    FOR_RANGE (c, BASE_COORDINATES) {
        fe_loose *out = &q->ready.vector[STORED_COORDINATES[c]];
        FOR_LIMBS (i) {
            out->limb[i] = base_limb(&base_table[first], c, i, &index);
        }
        for (int part = 1; part < group_slots(jobs); part++) {
            FOR_LIMBS (i) {
                out->limb[i] = vec_select(
                    parts[part], base_limb(&base_table[first + part], c, i, &index), out->limb[i]);
            }
        }
    }
    return negative;
}

/* The table is larger than the first cache, and an addition is too long for the CPU to see past. */
INLINE void prefetch_window(const base_window *window) {
    FOR_RANGE (line, (int)(sizeof *window / 64)) {
        __builtin_prefetch((const uint8_t *)window + ((size_t)64 * line));
    }
}

/* Loads each scalar, plus the order where that makes it odd. */
NOINLINE void load_odd_scalars(vec *k, group jobs, const scalar *scalars) {
    scalar odd[VEC_LANES];
    for (size_t job = 0; job < jobs.jobs; job++) {
        const scalar *given = &scalars[jobs.first + job];
        odd[job].word[EDWARDS_ORDER.words] =
            words_add_masked(EDWARDS_ORDER.words, &odd[job], given, &EDWARDS_ORDER.value,
                             mask_from_bit(~given->word[0] & 1));
    }
    group_load_scalars(k, group_alone(jobs), odd, BASE_SCALAR_WORDS);
}

/* The first addend is a point already: its first two entries are (y - x) / 2 and (y + x) / 2. */
INLINE void edwards_from_affine_addend(edwards_point *r, const edwards_addend *q, vmask negative) {
    fe difference;
    fe sum;
    fe x;
    fe y;
    loose_copy(&difference.ready, &q->ready.vector[0]);
    loose_copy(&sum.ready, &q->ready.vector[1]);
    fe_sub(&x, &sum, &difference);
    fe_negate_if(&x, negative, &x);
    fe_add(&y, &sum, &difference);
    edwards_from_affine(1, r, &x, &y);
}

/* Each job's scalar times the base point, at spread 1. */
NOINLINE void edwards_multiply_base(edwards_point *r, group jobs, const scalar *scalars) {
    pthread_once(&base_table_once, build_base_table);
    const int slots = group_slots(jobs);
    vmask parts[VEC_LANES];
    const int windows = share_base_windows(parts, jobs);
    vec k[BASE_SCALAR_WORDS];
    load_odd_scalars(k, jobs, scalars);

    for (int first = 0; first < windows; first += slots) {
        edwards_addend q;
        const vmask negative = base_lookup(&q, jobs, parts, k, first, windows);
        if (slots == 1 && first + 1 < windows) {
            prefetch_window(&base_table[first + 1]);
        }
        if (first == 0) {
            edwards_from_affine_addend(r, &q, negative);
        } else {
            edwards_add_inline(1, r, &q, negative, true);
        }
    }
    for (int distance = 1; distance < slots; distance *= 2) {
        edwards_add_across(r, distance);
    }
}

#endif
