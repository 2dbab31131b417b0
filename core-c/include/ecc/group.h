/* Prime-order groups: those of RFC 9496, and the NIST curves.
 *
 * Scalars are little-endian in the former and big-endian in the latter. Elements are RFC 9496
 * strings or compressed SEC 1 points; the identity is never accepted or written. Keys and messages
 * are secret, and an encoded element that is given as an input is public. */
#ifndef ECC_GROUP_H
#define ECC_GROUP_H

#include "engine.h"

#define ECC_MAX_SCALAR_BYTES 66
#define ECC_MAX_ELEMENT_BYTES 67

typedef enum {
    ECC_GROUP_RISTRETTO255,
    ECC_GROUP_DECAF448,
    ECC_GROUP_P256,
    ECC_GROUP_P384,
    ECC_GROUP_P521,
} ecc_group_id;

typedef struct {
    size_t scalar;
    size_t element;
    size_t random; /* an integer, in a scalar's byte order, that is reduced to a uniform scalar */
    size_t output; /* of an OPRF */
} ecc_group_sizes;

/* All zero for an unknown group. */
ecc_group_sizes ecc_group_sizes_of(ecc_group_id id);

typedef struct {
    ecc_bytes private_key; /* between 1 and the order less 1, here and wherever it is a key */
    uint8_t *public_key;
    ecc_status status;
} ecc_group_keygen_job;

void ecc_group_keygen(ecc_engine *engine, ecc_group_id id, ecc_group_keygen_job *jobs, size_t n);

typedef struct {
    ecc_bytes private_key;
    /* An element, which may be uncompressed; or a message for the group's RFC 9380 _RO_ suite. */
    ecc_bytes input;
    bool is_message;
    ecc_bytes dst; /* of a message */
    uint8_t *product;
    ecc_status status;
} ecc_group_multiply_job;

void ecc_group_multiply(ecc_engine *engine, ecc_group_id id, ecc_group_multiply_job *jobs,
                        size_t n);

/* The quotient of two keys is the key that turns a product of the divisor into the dividend's. */
typedef struct {
    ecc_bytes dividend;
    ecc_bytes divisor;
    uint8_t *quotient;
    ecc_status status;
} ecc_group_divide_job;

void ecc_group_divide(ecc_engine *engine, ecc_group_id id, ecc_group_divide_job *jobs, size_t n);

#endif
