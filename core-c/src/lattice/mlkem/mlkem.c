/* Cuts a chunk into groups for the engine's variant. */
#include "base/variant.h"
#include "lattice/mlkem/ops.h"

DECLARE_VARIANTS(mlkem_ops, mlkem)

/* The operations that sample the matrix, and the one that does not. */
#define SAMPLING_STACK_BYTES (40 * KIB)
#define DECAP_STACK_BYTES (24 * KIB)

size_t ecc_mlkem_stack_bytes(const mlkem_params *params, mlkem_operation operation,
                             unsigned lanes) {
    if (operation == MLKEM_DECAP_FROM_SEED) {
        return SAMPLING_STACK_BYTES + (lanes * mlkem_layout_of(params).end);
    }
    return operation == MLKEM_DECAP ? DECAP_STACK_BYTES : SAMPLING_STACK_BYTES;
}

NOINLINE void decap_from_seeds(const mlkem_ops *ops, const mlkem_params *params,
                               mlkem_group group) {
    const mlkem_layout at = mlkem_layout_of(params);
    /* Sized by the group, since the caller has to wipe it. */
    uint8_t *scratch = __builtin_alloca(group.n * at.end);
    uint8_t *expanded[MLKEM_MAX_GROUP];
    uint8_t *public_keys[MLKEM_MAX_GROUP];
    for (unsigned i = 0; i < group.n; i++) {
        expanded[i] = scratch + (i * at.end);
        public_keys[i] = expanded[i] + at.public_key;
    }
    const mlkem_group seeds = {group.n, group.keys, NULL, public_keys, expanded, NULL};
    ops->run[MLKEM_KEYGEN](params, &seeds);
    group.keys = (const uint8_t *const *)expanded;
    ops->run[MLKEM_DECAP](params, &group);
}

/* Not ecc_variant_for: a lone job fills AVX2's lanes with its own coefficients. */
void ecc_mlkem_run(const mlkem_params *params, mlkem_operation operation, chunk_shape shape,
                   mlkem_chunk *chunk) {
    static const mlkem_ops *const OPS[VARIANT_COUNT] = VARIANTS_OF(mlkem);
    const mlkem_ops *ops = OPS[shape.engine->variant];
    for (size_t first = 0; first < shape.n; first += shape.lanes) {
        const size_t left = shape.n - first;
        const mlkem_group group = {left < shape.lanes ? (unsigned)left : shape.lanes,
                                   chunk->keys + first,
                                   chunk->inputs + first,
                                   chunk->outputs + first,
                                   chunk->secrets + first,
                                   chunk->statuses + first};
        if (operation == MLKEM_DECAP_FROM_SEED) {
            decap_from_seeds(ops, params, group);
        } else {
            ops->run[operation](params, &group);
        }
    }
}
