/* Public keys of X25519 and X448, by each way to multiply the base point. */
#ifndef ECC_LAB_FIXED_BASE_KEYS_H
#define ECC_LAB_FIXED_BASE_KEYS_H

#include "curve/ops/curve.h"
#include "lab.h"

#define MOST_KEYS 8
#define MOST_BYTES ECC_MAX_MONTGOMERY_BYTES

enum { MONTGOMERY, THREE_POINT, PRECOMPUTED, EDWARDS_TABLE, METHODS };

typedef struct {
    const char *name;
    ecc_montgomery_id id;
    ecc_dh_id dh;
    const rfc7748_curve *curve;
    double paper_ladder; /* thousands of cycles */
    double paper_key;
} base_curve;

typedef struct {
    ecc_engine *engine;
    const base_curve *on;
    size_t n;
    uint8_t private_keys[MOST_KEYS][MOST_BYTES];
    uint8_t public_keys[MOST_KEYS][MOST_BYTES];
    ecc_bytes table;
    uint8_t table_room[((8 * MOST_BYTES) + 1) * MOST_BYTES];
} key_batch;

/* With MOST_KEYS arbitrary private keys. */
void ecc_lab_key_batch(key_batch *batch, ecc_engine *engine, ecc_montgomery_id id);

/* Each takes a key_batch, and writes its first n public keys. */
extern void (*const ecc_lab_key_ways[METHODS])(void *batch);

#endif
