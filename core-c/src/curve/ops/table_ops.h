/* How the schemes build the table of a public key. Its layout is the variant's own, so whatever
 * reads or writes one runs on `engine->variant` at every width. */
#ifndef ECC_CURVE_OPS_TABLE_OPS_H
#define ECC_CURVE_OPS_TABLE_OPS_H

#include "base/kernel.h"

typedef struct {
    size_t bytes;
    /* The key has passed the plain kernel's check. False if it has no table. */
    bool (*build_vartime)(void *table, ecc_bytes public_key);
} table_ops;

#endif
