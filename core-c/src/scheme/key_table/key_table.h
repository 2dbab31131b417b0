/* What the kernels that build and read a key's table share. */
#ifndef ECC_SCHEME_KEY_TABLE_KEY_TABLE_H
#define ECC_SCHEME_KEY_TABLE_KEY_TABLE_H

#include "curve/ops/table_ops.h"
#include "ecc/key_table.h"

typedef struct {
    const table_ops *ops; /* null where the algorithm has no tables */
    const void *scheme;
    bool (*is_well_formed)(const void *scheme, ecc_bytes public_key);
} table_builder;

void ecc_build_tables(ecc_engine *engine, const table_builder *builder, ecc_key_table_job *jobs,
                      size_t n);

static inline size_t table_bytes_of(const table_ops *ops) {
    return ops ? ops->bytes : 0;
}

static inline ecc_status check_table(const void *table) {
    return table && (uintptr_t)table % ECC_TABLE_ALIGNMENT == 0 ? ECC_OK : ECC_UNSUPPORTED;
}

#endif
