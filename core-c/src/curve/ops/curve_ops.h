/* What the schemes ask of a Montgomery curve and its Edwards form. Each function runs one chunk,
 * from bytes to bytes, and is built for every back end. */
#ifndef ECC_CURVE_OPS_CURVE_OPS_H
#define ECC_CURVE_OPS_CURVE_OPS_H

#include "base/kernel.h"
#include "base/variant.h"
#include "curve/ops/table_ops.h"
#include "field/scalar.h"

/* The inputs and outputs of a hash-to-curve chunk. */
typedef struct {
    int elements;               /* field elements a job: 2 for a random oracle, else 1 */
    const uint8_t *uniform;     /* expand_message's output for each job in turn */
    uint8_t *const *compressed; /* for each job, this or the next is null */
    uint8_t *const *uncompressed;
} map_chunk;

typedef void map_function(chunk_shape shape, const map_chunk *chunk);

typedef struct {
    const scalar *s;
    const scalar *challenge;
    const uint8_t *const *public_keys;
    const uint8_t *const *commitments; /* R */
    ecc_status *verdicts;
    const void *const *tables; /* of the keys, for the fixed form alone */
} verify_chunk;

typedef struct {
    /* u-coordinates of scalar multiples of the given points, and of the base point. */
    void (*montgomery_multiply)(chunk_shape shape, const scalar *scalars,
                                const uint8_t *const *points, uint8_t *const *products);
    void (*montgomery_base)(chunk_shape shape, const scalar *scalars, uint8_t *const *products);
    /* RFC 8032 encodings of multiples of the base point. */
    void (*edwards_base)(chunk_shape shape, const scalar *scalars, uint8_t *const *products);
    /* Each verdict is ECC_OK, ECC_INVALID_SIGNATURE or, for the key, ECC_INVALID_POINT. */
    void (*edwards_verify_vartime)(chunk_shape shape, const verify_chunk *chunk);
    /* The same, and montgomery_multiply, for keys that have these tables. */
    void (*edwards_verify_fixed_vartime)(chunk_shape shape, const verify_chunk *chunk);
    void (*montgomery_multiply_fixed)(chunk_shape shape, const scalar *scalars,
                                      const void *const *tables, uint8_t *const *products);
    table_ops verifying_table;
    table_ops sealing_table;
    map_function *map_to_edwards;
    map_function *map_to_montgomery;
    map_function *map_to_group;
} curve_ops;

DECLARE_VARIANTS(curve_ops, curve25519)
DECLARE_VARIANTS(curve_ops, curve448)

#endif
