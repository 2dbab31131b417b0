#include "scheme/key_table/key_table.h"

static ecc_status build_check(const void *scheme, const void *untyped) {
    const table_builder *builder = scheme;
    const ecc_key_table_job *job = untyped;
    return builder->is_well_formed(builder->scheme, job->public_key) ? check_table(job->table)
                                                                     : ECC_UNSUPPORTED;
}

static void build_run_vartime(const void *scheme, chunk_shape shape, void *const *jobs) {
    const table_builder *builder = scheme;
    for (size_t i = 0; i < shape.n; i++) {
        ecc_key_table_job *job = jobs[i];
        const bool built = builder->ops->build_vartime(job->table, job->public_key);
        job->status = built ? ECC_OK : ECC_UNSUPPORTED;
    }
}

void ecc_build_tables(ecc_engine *engine, const table_builder *builder, ecc_key_table_job *jobs,
                      size_t n) {
    static const kernel BUILD = {KERNEL_JOB(ecc_key_table_job), build_check, build_run_vartime,
                                 NULL};
    /* The entries of one table fill the lanes, so each job runs alone. */
    const uint32_t limit = engine->max_lanes;
    engine->max_lanes = 1;
    ecc_kernel_run(engine, &BUILD, builder->ops ? builder : NULL, 0, jobs, n);
    engine->max_lanes = limit;
}
