/* What the kernels of ecc/ladder.h ask of a Montgomery curve. Each function runs one chunk. */
#ifndef ECC_CURVE_OPS_LADDER_OPS_H
#define ECC_CURVE_OPS_LADDER_OPS_H

#include "base/kernel.h"
#include "base/variant.h"

/* An entry for each job. */
typedef struct {
    const uint8_t *scalars[CHUNK_JOBS];
    const uint8_t *p[CHUNK_JOBS];
    const uint8_t *q[CHUNK_JOBS]; /* a table starts with its point */
    const uint8_t *differences[CHUNK_JOBS];
    uint32_t doublings[CHUNK_JOBS];
    uint8_t *sums[CHUNK_JOBS];
    ecc_status statuses[CHUNK_JOBS];
} ladder_chunk;

typedef struct {
    bool from_tables;
    bool incomplete; /* the paper's form, which gives 0 once it meets the identity or (0, 0) */
} ladder_form;

typedef struct {
    void (*three_point)(chunk_shape shape, ladder_chunk *chunk, ladder_form form);
    void (*precompute)(chunk_shape shape, const uint8_t *const *points, uint8_t *const *tables,
                       ecc_status *statuses);
    void (*triple)(chunk_shape shape, const uint8_t *const *points, const uint32_t *times,
                   uint8_t *const *products);
} ladder_ops;

DECLARE_VARIANTS(ladder_ops, curve25519_ladder)
DECLARE_VARIANTS(ladder_ops, curve448_ladder)

#endif
