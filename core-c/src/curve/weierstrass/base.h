/* Constant-time multiples of the generator. Scalars are below the order n, and zero is allowed. */
#ifndef ECC_CURVE_WEIERSTRASS_BASE_H
#define ECC_CURVE_WEIERSTRASS_BASE_H

#include "curve/weierstrass/addends.h"
#include "curve/weierstrass/xyzz.h"

/* An entry is an affine point. */
#define BASE_COORDINATES 2
#define BASE_SCALAR_BITS FE_BITS
#include "curve/common/base_table.h"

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

/* A table holds ready products, below 2 p. */
#define STORED_LIMB_MAX(i) ((i) == TOP_LIMB ? TOP_LIMB_MAX : LIMB_MAX(i))

INLINE void base_coordinate(fe *r, const lookup_row *rows, const lookup_index *index) {
    FOR_LIMBS (i) {
        r->ready.limb[i] = vec_known_at_most(vec_lookup(&rows[i], index), STORED_LIMB_MAX(i));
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

/* Gives every slot of a job the sum of their points. */
INLINE void point_sum_slots(point *p, group jobs) {
    for (int distance = 1; distance < group_slots(jobs); distance *= 2) {
        point_add_across(p, distance);
    }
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

    xyzz_point sum;
    affine_point q;
    base_lookup(&q, jobs, parts, k, 0, windows);
    xyzz_start(&sum, &q);
    for (int first = slots; first < windows; first += slots) {
        base_lookup(&q, jobs, parts, k, first, windows);
        if (first + slots < windows) {
            xyzz_add(&sum, &q);
        }
    }
    point last;
    point_from_affine(&last, &q);
    point_from_xyzz(r, &sum);
    point_add(false, r, &last);
    point_sum_slots(r, jobs);
    fe_negate_if(&r->y, negated, &r->y);
}

#endif
