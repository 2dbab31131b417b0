/* What the schemes ask of a prime-order group. Each function runs one chunk, and is built for every
 * back end. */
#ifndef ECC_CURVE_OPS_ELEMENT_OPS_H
#define ECC_CURVE_OPS_ELEMENT_OPS_H

#include "base/kernel.h"
#include "base/variant.h"
#include "field/scalar.h"

/* One job's point between two steps. It is an element, which can be multiplied, or a product, which
 * can be added and encoded. A group may hold the two kinds differently. */
typedef struct {
    scalar coordinate[4];
} stored_point;

typedef stored_point *const *point_list;

/* Scalars are below the order. */
typedef struct {
    const modulus *order;
    /* a * b + c. Here b may be any number with as many words as the order. */
    void (*mul_add)(scalar *out, const scalar *a, const scalar *b, const scalar *c);
    /* Public strings, of an element's length or an uncompressed one's. The identity is not valid.
     */
    void (*decode)(chunk_shape shape, const ecc_bytes *encoded, point_list elements, bool *valid);
    /* From expand_message's output for each job in turn. */
    void (*hash)(chunk_shape shape, const uint8_t *uniform, point_list elements);
    /* Replaces elements by products. */
    void (*multiply)(chunk_shape shape, const scalar *scalars, point_list points);
    void (*multiply_base)(chunk_shape shape, const scalar *scalars, point_list products);
    void (*add)(chunk_shape shape, point_list sums, point_list terms);
    /* Only the identity comes out as all zeros. */
    void (*encode)(chunk_shape shape, point_list products, uint8_t *const *rows);
} element_ops;

DECLARE_VARIANTS(element_ops, ristretto255_elements)
DECLARE_VARIANTS(element_ops, decaf448_elements)
DECLARE_VARIANTS(element_ops, p256_elements)
DECLARE_VARIANTS(element_ops, p384_elements)
DECLARE_VARIANTS(element_ops, p521_elements)

#endif
