/* What each variant of ML-KEM exports. */
#ifndef ECC_LATTICE_MLKEM_OPS_H
#define ECC_LATTICE_MLKEM_OPS_H

#include "lattice/mlkem/mlkem.h"

#define MLKEM_MAX_GROUP 8

/* A part of an mlkem_chunk: `n` jobs, no more than the variant has Keccak lanes. */
typedef struct {
    unsigned n;
    const uint8_t *const *keys;
    const uint8_t *const *inputs;
    uint8_t *const *outputs;
    uint8_t *const *secrets;
    ecc_status *statuses;
} mlkem_group;

typedef struct {
    void (*run[MLKEM_DECAP + 1])(const mlkem_params *params, const mlkem_group *group);
} mlkem_ops;

#endif
