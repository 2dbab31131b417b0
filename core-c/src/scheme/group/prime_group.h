/* A prime-order group with its suite of RFC 9497, and arithmetic on its scalars. */
#ifndef ECC_SCHEME_GROUP_PRIME_GROUP_H
#define ECC_SCHEME_GROUP_PRIME_GROUP_H

#include "curve/ops/element_ops.h"
#include "ecc/group.h"
#include "hash/many.h"

#define MAX_RANDOM_BYTES 98

typedef struct {
    const element_ops *variants[VARIANT_COUNT];
    ecc_group_sizes sizes;
    bool is_sec1; /* and so its scalars are big-endian */
    hash_kind hash;
    size_t uniform_bytes; /* that hashing to the group takes */
    ecc_bytes suite_name;
    size_t stack_bytes; /* the deepest that a product_queue goes */
} prime_group;

/* A group on an engine. */
typedef struct {
    const prime_group *group;
    const ecc_engine *engine;
    const element_ops *ops; /* for scalars: a chunk's shape chooses the variant for points */
} group_call;

static inline group_call group_call_of(const prime_group *group, const ecc_engine *engine) {
    return (group_call){group, engine, group->variants[engine->variant]};
}

/* `own_stack_bytes` is what the kernel's frames hold above a product_queue. */
void ecc_group_kernel_run(ecc_engine *engine, const kernel *entry, ecc_group_id id,
                          size_t own_stack_bytes, void *jobs, size_t n);

/* Scalars have zeros in the words that they do not use. Returns all ones if it is below the order.
 */
uint64_t ecc_group_read_scalar(const prime_group *group, scalar *out, const uint8_t *bytes);
void ecc_group_write_scalar(const prime_group *group, uint8_t *bytes, const scalar *a);

/* Whether a secret lies between 1 and the order less 1, which becomes public. */
bool ecc_group_is_key(const prime_group *group, const uint8_t *bytes);
ecc_status ecc_group_check_key(const prime_group *group, ecc_bytes private_key);

/* Reduces sizes.random bytes. */
void ecc_group_reduce(const group_call *call, scalar *out, const uint8_t *random);

/* Replaces each of at most CHUNK_JOBS scalars by its inverse, and zero by zero. */
void ecc_group_invert_all(const group_call *call, scalar *const *values, size_t n);

static const scalar SCALAR_ZERO = {{0}};
static const scalar SCALAR_ONE = {{1}};

#endif
