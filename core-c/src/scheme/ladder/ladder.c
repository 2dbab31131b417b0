/* The three-point ladder and tripling on the curves of RFC 7748. */
#include "scheme/ladder/ladder.h"

#include "curve/ops/curve.h"

typedef struct {
    const ladder_ops *variants[VARIANT_COUNT];
    const rfc7748_curve *curve;
    size_t stack_bytes;
} ladder_curve;

static const ladder_curve *curve_of(ecc_montgomery_id id) {
    static const ladder_curve CURVES[] = {
        [ECC_MONTGOMERY_25519] = {VARIANTS_OF(curve25519_ladder), &ecc_curve25519, 42 * KIB},
        [ECC_MONTGOMERY_448] = {VARIANTS_OF(curve448_ladder), &ecc_curve448, 72 * KIB},
    };
    return (size_t)id < COUNT_OF(CURVES) ? &CURVES[id] : NULL;
}

static const ladder_ops *ladder_of(const ladder_curve *self, chunk_shape shape) {
    return self->variants[ecc_variant_for(shape)];
}

static ecc_montgomery_sizes sizes_of(const ladder_curve *self) {
    const size_t bytes = self ? self->curve->field_bytes : 0;
    return (ecc_montgomery_sizes){bytes, ((8 * bytes) + 1) * bytes};
}

ecc_montgomery_sizes ecc_montgomery_sizes_of(ecc_montgomery_id curve) {
    return sizes_of(curve_of(curve));
}

static ecc_status check_point(const ladder_curve *self, ecc_bytes point) {
    return point.len == sizes_of(self).point ? ECC_OK : ECC_PUBLIC_KEY_LENGTH;
}

typedef struct {
    const ladder_curve *on;
    ladder_form form;
} sum_scheme;

static ecc_status sum_check(const void *untyped_scheme, const void *untyped) {
    const sum_scheme *scheme = untyped_scheme;
    const ecc_three_point_job *job = untyped;
    const ecc_montgomery_sizes sizes = sizes_of(scheme->on);
    if (job->scalar.len != sizes.point) {
        return ECC_PRIVATE_KEY_LENGTH;
    }
    const bool fit = job->p.len == sizes.point && job->difference.len == sizes.point &&
                     job->q.len == (scheme->form.from_tables ? sizes.table : sizes.point);
    return fit ? ECC_OK : ECC_PUBLIC_KEY_LENGTH;
}

static void sum_run(const void *untyped_scheme, chunk_shape shape, void *const *jobs) {
    const sum_scheme *scheme = untyped_scheme;
    ladder_chunk chunk;
    for (size_t i = 0; i < shape.n; i++) {
        const ecc_three_point_job *job = jobs[i];
        chunk.scalars[i] = job->scalar.data;
        chunk.p[i] = job->p.data;
        chunk.q[i] = job->q.data;
        chunk.differences[i] = job->difference.data;
        chunk.doublings[i] = job->times_cofactor ? scheme->on->curve->cofactor_bits : 0;
        chunk.sums[i] = job->sum;
        chunk.statuses[i] = ECC_OK;
    }
    ladder_of(scheme->on, shape)->three_point(shape, &chunk, scheme->form);
    for (size_t i = 0; i < shape.n; i++) {
        ((ecc_three_point_job *)jobs[i])->status = chunk.statuses[i];
    }
}

static void sum_clear(const void *untyped_scheme, void *job) {
    const sum_scheme *scheme = untyped_scheme;
    memset(((ecc_three_point_job *)job)->sum, 0, sizes_of(scheme->on).point);
}

void ecc_three_point_in_form(ecc_engine *engine, ecc_montgomery_id curve, ladder_form form,
                             ecc_three_point_job *jobs, size_t n) {
    static const kernel SUM = {KERNEL_JOB(ecc_three_point_job), sum_check, sum_run, sum_clear};
    const ladder_curve *on = curve_of(curve);
    const sum_scheme scheme = {on, form};
    ecc_kernel_run(engine, &SUM, on ? &scheme : NULL, on ? on->stack_bytes : 0, jobs, n);
}

void ecc_three_point(ecc_engine *engine, ecc_montgomery_id curve, ecc_three_point_job *jobs,
                     size_t n) {
    ecc_three_point_in_form(engine, curve, (ladder_form){.from_tables = false}, jobs, n);
}

void ecc_three_point_fixed(ecc_engine *engine, ecc_montgomery_id curve, ecc_three_point_job *jobs,
                           size_t n) {
    ecc_three_point_in_form(engine, curve, (ladder_form){.from_tables = true}, jobs, n);
}

static ecc_status table_check(const void *scheme, const void *job) {
    return check_point(scheme, ((const ecc_ladder_table_job *)job)->q);
}

static void table_run(const void *scheme, chunk_shape shape, void *const *jobs) {
    const uint8_t *points[CHUNK_JOBS];
    uint8_t *tables[CHUNK_JOBS];
    ecc_status statuses[CHUNK_JOBS];
    for (size_t i = 0; i < shape.n; i++) {
        const ecc_ladder_table_job *job = jobs[i];
        points[i] = job->q.data;
        tables[i] = job->table;
        statuses[i] = ECC_OK;
    }
    ladder_of(scheme, shape)->precompute(shape, points, tables, statuses);
    for (size_t i = 0; i < shape.n; i++) {
        ((ecc_ladder_table_job *)jobs[i])->status = statuses[i];
    }
}

static void table_clear(const void *scheme, void *job) {
    memset(((ecc_ladder_table_job *)job)->table, 0, sizes_of(scheme).table);
}

void ecc_ladder_table(ecc_engine *engine, ecc_montgomery_id curve, ecc_ladder_table_job *jobs,
                      size_t n) {
    static const kernel TABLE = {KERNEL_JOB(ecc_ladder_table_job), table_check, table_run,
                                 table_clear};
    ecc_kernel_run(engine, &TABLE, curve_of(curve), 0, jobs, n);
}

static ecc_status triple_check(const void *scheme, const void *job) {
    return check_point(scheme, ((const ecc_triple_job *)job)->point);
}

static void triple_run(const void *scheme, chunk_shape shape, void *const *jobs) {
    const uint8_t *points[CHUNK_JOBS];
    uint32_t times[CHUNK_JOBS];
    uint8_t *products[CHUNK_JOBS];
    for (size_t i = 0; i < shape.n; i++) {
        const ecc_triple_job *job = jobs[i];
        points[i] = job->point.data;
        times[i] = job->times;
        products[i] = job->product;
    }
    ladder_of(scheme, shape)->triple(shape, points, times, products);
}

static void triple_clear(const void *scheme, void *job) {
    memset(((ecc_triple_job *)job)->product, 0, sizes_of(scheme).point);
}

void ecc_triple(ecc_engine *engine, ecc_montgomery_id curve, ecc_triple_job *jobs, size_t n) {
    static const kernel TRIPLE = {KERNEL_JOB(ecc_triple_job), triple_check, triple_run,
                                  triple_clear};
    const ladder_curve *self = curve_of(curve);
    ecc_kernel_run(engine, &TRIPLE, self, self ? self->stack_bytes : 0, jobs, n);
}
