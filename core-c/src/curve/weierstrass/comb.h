/* Combs on a Weierstrass curve: products with a public key that has a table. */
#ifndef ECC_CURVE_WEIERSTRASS_COMB_H
#define ECC_CURVE_WEIERSTRASS_COMB_H

#include "curve/weierstrass/base.h"
#include "curve/weierstrass/sec1.h"

#define COMB_ORDER ORDER
#define COMB_SECRET_BITS FE_BITS
#define COMB_LIMB_MAX STORED_LIMB_MAX
#include "curve/common/comb.h"

/* p = p + q, or p - q in the lanes of `negative`. */
NOINLINE void point_add_signed(point *p, const point *q, vmask negative) {
    point addend = *q;
    fe_negate_if(&addend.y, negative, &addend.y);
    point_add(false, p, &addend);
}

INLINE void point_identity(point *r) {
    fe_small(&r->x, 0);
    fe_small(&r->y, 1);
    r->z = r->x;
}

/* Takes the steps from `first`, CHUNK_GROUPS at most, for one inversion. No entry is the identity:
 * each is the point times a power of two and an odd number below 2^57. */
NOINLINE void fill_comb_steps(void *table, int teeth, int comb, int first, point *entry,
                              const point *twice_teeth) {
    const int count = steps_from(teeth, first);
    point_chunk entries;
    for (int i = 0; i < count; i++) {
        if (first + i > 0) {
            const int row = row_before_step(first + i);
            point_add_signed(entry, &twice_teeth[row], negative_at_step(teeth, first + i, row));
        }
        point_chunk_set(&entries, (size_t)i, entry);
    }
    fe_invert_all(entries.z, (size_t)count, 0);
    for (int i = 0; i < count; i++) {
        for (int c = 0; c < BASE_COORDINATES; c++) {
            fe value;
            fe_mul(&value, c == 0 ? &entries.x[i] : &entries.y[i], &entries.z[i]);
            comb_store(table, teeth, comb, first + i, c, &value);
        }
    }
}

/* Takes a point other than the identity that is the same in every lane. */
NOINLINE void build_combs(void *table, int teeth, const point *p) {
    const bool paired = is_paired(ONE_JOB);
    jacobian_point power;
    jacobian_from_point(paired, &power, p);
    for (int comb = 0; comb < comb_count(teeth); comb++) {
        point twice_teeth[PUBLIC_TEETH];
        point entry;
        point_identity(&entry);
        for (int row = 0; row < teeth; row++) {
            point_from_jacobian(paired, &twice_teeth[row], &power);
            point_add_signed(&entry, &twice_teeth[row], negative_at_step(teeth, 0, row));
            jacobian_double(paired, &power, 1);
            point_from_jacobian(paired, &twice_teeth[row], &power);
            jacobian_double(paired, &power, teeth - 1);
        }
        for (int first = 0; first < comb_steps(teeth); first += CHUNK_GROUPS) {
            fill_comb_steps(table, teeth, comb, first, &entry, twice_teeth);
        }
    }
}

NOINLINE bool build_key_combs_vartime(void *table, int teeth, ecc_bytes public_key) {
    point p;
    ecc_status status;
    point_load(&p, &status, ONE_JOB, &public_key);
    if (status == ECC_OK) {
        build_combs(table, teeth, &p);
    }
    return status == ECC_OK;
}

static bool verifying_table_vartime(void *table, ecc_bytes public_key) {
    return build_key_combs_vartime(table, PUBLIC_TEETH, public_key);
}

static bool sealing_table_vartime(void *table, ecc_bytes public_key) {
    return build_key_combs_vartime(table, SECRET_TEETH, public_key);
}

/* The sum of each slot's terms. A comb's partial sums can meet its entries, so this takes the
 * complete formula. */
NOINLINE void sum_combs(point *sum, const comb_plan *plan, comb_finder *find) {
    point q;
    fe_loose *const coordinates[] = {&q.x.ready, &q.y.ready};
    fe_small(&q.z, 1);
    point_identity(sum);
    for (int column = plan->teeth - 1; column >= 0; column--) {
        for (const comb_round *round = plan->round; round < plan->round + plan->rounds; round++) {
            const point before = *sum;
            point_add_signed(sum, &q, find(coordinates, round, column));
            point_select(sum, vmask_from_bits(round->idle), &before, sum);
        }
        if (column > 0) {
            const point same = *sum;
            point_add(false, sum, &same);
        }
    }
}

/* The same by the faster formulas. An addition of equal or opposite points leaves zz zero, and so
 * does every step after it: then this returns false. No slot is idle in the first round. */
NOINLINE bool try_sum_combs_vartime(point *result, const comb_plan *plan) {
    xyzz_point sum;
    affine_point q;
    fe_loose *const coordinates[] = {&q.x.ready, &q.y.ready};
    for (int column = PUBLIC_TEETH - 1; column >= 0; column--) {
        for (const comb_round *round = plan->round; round < plan->round + plan->rounds; round++) {
            negate_addend_if(&q, comb_find_vartime(coordinates, round, column));
            if (column == PUBLIC_TEETH - 1 && round == plan->round) {
                xyzz_start(&sum, &q);
            } else if (round->idle == 0) {
                xyzz_add(&sum, &q);
            } else {
                const xyzz_point before = sum;
                const vmask idle = vmask_from_bits(round->idle);
                xyzz_add(&sum, &q);
                fe_select(&sum.x, idle, &before.x, &sum.x);
                fe_select(&sum.y, idle, &before.y, &sum.y);
                fe_select(&sum.zz, idle, &before.zz, &sum.zz);
                fe_select(&sum.zzz, idle, &before.zzz, &sum.zzz);
            }
        }
        if (column > 0) {
            xyzz_double(&sum);
        }
    }
    point_from_xyzz(result, &sum);
    return vmask_bits(fe_is_zero(&sum.zz)) == 0;
}

static _Alignas(64) public_comb base_combs[PUBLIC_COMBS];
static pthread_once_t base_combs_once = PTHREAD_ONCE_INIT;

NOINLINE void build_base_combs(void) {
    point generator;
    point_generator(&generator);
    build_combs(base_combs, PUBLIC_TEETH, &generator);
}

/* A key_sum_function, for keys that have tables and so are valid. */
static void sum_with_tables_vartime(point *p, ecc_status *statuses, group jobs, key_list keys,
                                    const scalar *a, const scalar *b) {
    _Static_assert(2 * PUBLIC_COMBS >= VEC_LANES, "the first round must be full");
    pthread_once(&base_combs_once, build_base_combs);
    comb_plan plan;
    comb_plan_double(&plan, jobs, base_combs, a, keys.tables, b, false);
    if (!try_sum_combs_vartime(p, &plan)) {
        sum_combs(p, &plan, comb_find_vartime);
    }
    point_sum_slots(p, jobs);
    for (size_t job = 0; job < jobs.jobs; job++) {
        statuses[jobs.first + job] = ECC_OK;
    }
}

static void multiply_fixed(chunk_shape shape, const scalar *scalars, const void *const *tables,
                           const point_rows *products) {
    point_chunk points;
    for (size_t g = 0; g < group_count(shape); g++) {
        const group jobs = group_at(shape, g);
        comb_plan plan;
        point product;
        comb_plan_start(&plan, SECRET_TEETH);
        comb_plan_add(&plan, jobs, tables + jobs.first, scalars, false);
        sum_combs(&product, &plan, comb_find);
        point_sum_slots(&product, jobs);
        point_chunk_set(&points, g, &product);
    }
    point_store_chunk(products, shape, &points);
}

#endif
