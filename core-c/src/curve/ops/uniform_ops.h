/* What the uniform encodings ask of a curve. Each function runs one chunk. */
#ifndef ECC_CURVE_OPS_UNIFORM_OPS_H
#define ECC_CURVE_OPS_UNIFORM_OPS_H

#include "base/kernel.h"
#include "base/variant.h"

#define LIFTED_POINT_BYTES 112
#define MAX_ATTEMPT_BYTES 136
#define P256_ATTEMPT_BYTES 97

typedef struct {
    const ecc_bytes *points;
    const uint8_t *choices; /* a random byte a job: the sign in bit 7, the torsion below it */
    const bool *add_torsion;
    uint8_t *const *lifted; /* both coordinates, in a form of the curve's own */
    bool *valid;            /* public */
} lift_chunk;

typedef struct {
    const uint8_t *const *lifted;
    const uint8_t *const *random;
    uint8_t *const *representatives;
    bool *accepted; /* public: a refused candidate is thrown away */
} attempt_chunk;

typedef struct {
    void (*lift)(chunk_shape shape, const lift_chunk *chunk);
    void (*attempt)(chunk_shape shape, const attempt_chunk *chunk);
    /* `valid` is public, and false for a point that has no encoding as a key. */
    void (*decode)(chunk_shape shape, const uint8_t *const *representatives, uint8_t *const *points,
                   bool *valid);
} uniform_ops;

DECLARE_VARIANTS(uniform_ops, curve25519_elligator2)
DECLARE_VARIANTS(uniform_ops, curve25519_squared)
DECLARE_VARIANTS(uniform_ops, curve448_elligator2)
DECLARE_VARIANTS(uniform_ops, p256_squared)

#endif
