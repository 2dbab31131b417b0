/* Combs on the inner curve. The includer defines COMB_SECRET_BITS. */
#ifndef ECC_CURVE_EDWARDS_COMB_H
#define ECC_CURVE_EDWARDS_COMB_H

#include "curve/edwards/kernels.h"

#define COMB_ORDER EDWARDS_ORDER
#define COMB_LIMB_MAX LIMB_MAX /* entries are frozen */
#include "curve/common/comb.h"

/* The addend of a point that is the same in every lane, from its spread to spread 1. */
NOINLINE void uniform_addend(edwards_addend *r, const edwards_point *p) {
    edwards_point whole = *p;
    edwards_respread(&whole, spread_of(ONE_JOB), 1);
    edwards_addend_of(1, r, &whole);
}

/* Takes the steps from `first`, CHUNK_GROUPS at most, for one inversion. */
NOINLINE void fill_comb_steps(void *table, int teeth, int comb, int first, edwards_point *entry,
                              const edwards_addend *twice_teeth) {
    const int count = steps_from(teeth, first);
    edwards_addend addends[CHUNK_GROUPS];
    fe inverses[CHUNK_GROUPS];
    for (int i = 0; i < count; i++) {
        if (first + i > 0) {
            const int row = row_before_step(first + i);
            edwards_add_signed(1, entry, &twice_teeth[row],
                               negative_at_step(teeth, first + i, row));
        }
        edwards_addend_of(1, &addends[i], entry);
        inverses[i].ready = addends[i].ready.vector[2];
    }
    fe_invert_all(inverses, (size_t)count, 0);
    for (int i = 0; i < count; i++) {
        for (int c = 0; c < BASE_COORDINATES; c++) {
            fe value;
            affine_addend_coordinate(&value, &addends[i], c, &inverses[i]);
            comb_store(table, teeth, comb, first + i, c, &value);
        }
    }
}

/* Takes a point at spread 1 that is the same in every lane, and uses it up. */
NOINLINE void edwards_build_combs(void *table, int teeth, edwards_point *power) {
    const int spread = spread_of(ONE_JOB);
    edwards_respread(power, 1, spread);
    for (int comb = 0; comb < comb_count(teeth); comb++) {
        edwards_addend twice_teeth[PUBLIC_TEETH];
        edwards_point entry;
        edwards_identity(1, &entry);
        for (int row = 0; row < teeth; row++) {
            uniform_addend(&twice_teeth[row], power);
            edwards_add_signed(1, &entry, &twice_teeth[row], negative_at_step(teeth, 0, row));
            edwards_double(spread, power, 1);
            uniform_addend(&twice_teeth[row], power);
            edwards_double(spread, power, teeth - 1);
        }
        for (int first = 0; first < comb_steps(teeth); first += CHUNK_GROUPS) {
            fill_comb_steps(table, teeth, comb, first, &entry, twice_teeth);
        }
    }
}

NOINLINE void edwards_add_affine(edwards_point *p, const edwards_addend *q, vmask negative) {
    edwards_add_inline(1, p, q, negative, true);
}

/* As above, but for the lanes of `idle`. */
NOINLINE void edwards_add_unless(edwards_point *p, const edwards_addend *q, vmask negative,
                                 unsigned idle) {
    const edwards_point before = *p;
    edwards_add_affine(p, q, negative);
    for (int c = 0; c < 4; c++) {
        loose_select(&p->vector[c], vmask_from_bits(idle), &before.vector[c], &p->vector[c]);
    }
}

INLINE vmask find_addend(edwards_addend *q, comb_finder *find, const comb_round *round,
                         int column) {
    fe_loose *coordinates[BASE_COORDINATES];
    FOR_RANGE (c, BASE_COORDINATES) {
        coordinates[c] = &q->ready.vector[STORED_COORDINATES[c]];
    }
    return find(coordinates, round, column);
}

/* The sum of each job's terms, at spread 1. Each addend is found one addition ahead, which hides
 * the wait for it. */
NOINLINE void edwards_sum_combs(edwards_point *sum, group jobs, const comb_plan *plan,
                                comb_finder *find) {
    edwards_addend q[2];
    vmask negative[2];
    int now = 0;
    negative[now] = find_addend(&q[now], find, plan->round, plan->teeth - 1);
    edwards_identity(1, sum);
    for (int column = plan->teeth - 1; column >= 0; column--) {
        for (int r = 0; r < plan->rounds; r++, now = !now) {
            const bool last = r + 1 == plan->rounds;
            if (!last || column > 0) {
                negative[!now] =
                    find_addend(&q[!now], find, &plan->round[last ? 0 : r + 1], column - last);
            }
            if (plan->round[r].idle == 0) {
                edwards_add_affine(sum, &q[now], negative[now]);
            } else {
                edwards_add_unless(sum, &q[now], negative[now], plan->round[r].idle);
            }
        }
        if (column > 0) {
            edwards_double(1, sum, 1);
        }
    }
    for (int distance = 1; distance < group_slots(jobs); distance *= 2) {
        edwards_add_across(sum, distance);
    }
}

#endif
