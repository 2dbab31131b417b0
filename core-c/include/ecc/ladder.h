/* The three-point ladder P + k Q, and tripling, on Curve25519 and Curve448.
 *
 * A point is its u-coordinate as in RFC 7748, and may lie on the twist. A scalar is a little-endian
 * integer of the same length, which is not clamped. These are parts for building protocols: unlike
 * X25519 and X448, they do not make a hostile point harmless. */
#ifndef ECC_LADDER_H
#define ECC_LADDER_H

#include "engine.h"

#define ECC_MAX_MONTGOMERY_BYTES 56

typedef enum {
    ECC_MONTGOMERY_25519,
    ECC_MONTGOMERY_448,
} ecc_montgomery_id;

typedef struct {
    size_t point; /* and scalar */
    size_t table;
} ecc_montgomery_sizes;

/* All zero for an unknown curve. */
ecc_montgomery_sizes ecc_montgomery_sizes_of(ecc_montgomery_id curve);

/* The scalar and the sum are secret, and the points public. A job fails with ECC_INVALID_POINT
 * unless the points are P, Q and Q - P, and no failure depends on the scalar. A given 0 is the
 * point (0, 0). A sum that is the identity is written as 0 too, as in RFC 7748. */
typedef struct {
    ecc_bytes scalar;
    ecc_bytes p;
    ecc_bytes q;          /* for ecc_three_point_fixed, its table */
    ecc_bytes difference; /* Q - P */
    bool times_cofactor;  /* multiplies the sum by 8 or by 4, which removes a P of low order */
    uint8_t *sum;
    ecc_status status;
} ecc_three_point_job;

void ecc_three_point(ecc_engine *engine, ecc_montgomery_id curve, ecc_three_point_job *jobs,
                     size_t n);

/* The same with fewer products. Jobs may share a table, whose entries are not checked. */
void ecc_three_point_fixed(ecc_engine *engine, ecc_montgomery_id curve, ecc_three_point_job *jobs,
                           size_t n);

typedef struct {
    ecc_bytes q; /* public; ECC_LOW_ORDER_POINT if it is one */
    uint8_t *table;
    ecc_status status;
} ecc_ladder_table_job;

/* A table is the same on every back end. */
void ecc_ladder_table(ecc_engine *engine, ecc_montgomery_id curve, ecc_ladder_table_job *jobs,
                      size_t n);

typedef struct {
    ecc_bytes point; /* secret */
    uint16_t times;  /* public */
    uint8_t *product;
    ecc_status status;
} ecc_triple_job;

/* Multiplies each point by 3^times. */
void ecc_triple(ecc_engine *engine, ecc_montgomery_id curve, ecc_triple_job *jobs, size_t n);

#endif
