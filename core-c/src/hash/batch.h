/* The one way into the lane hashes: a batch of messages, each described when a lane is free. */
#ifndef ECC_HASH_BATCH_H
#define ECC_HASH_BATCH_H

#include "base/compiler.h"
#include "hash/many.h"

#define MESSAGE_PARTS 8

/* A chaining value, big-endian like the digest that it ends as. SHA-256 uses the first half. */
typedef struct {
    _Alignas(64) uint8_t bytes[ECC_MAX_DIGEST_BYTES];
} sha2_state;

typedef struct {
    const ecc_bytes *parts;
    size_t part_count;
    uint8_t *out; /* written only after the whole message has been read */
    size_t out_bytes;
    const sha2_state *resume;      /* as the batch's mode says */
    ecc_bytes room[MESSAGE_PARTS]; /* `parts` may point here */
} hash_message;

typedef enum {
    HASH_PLAIN,
    HASH_RESUME,   /* a first block has been hashed, and left resume[0] */
    HASH_HMAC,     /* the same; then the digest is hashed after the block that left resume[1] */
    HASH_KEY_PADS, /* one part of at most a block; `out` gets the two states that HASH_HMAC takes */
} hash_mode;

typedef struct {
    hash_kind kind;
    hash_mode mode; /* a sponge has HASH_PLAIN alone */
    size_t n;
    void (*describe)(const void *source, size_t index, hash_message *message);
    const void *source;
    /* Null, or the engine to report to. A job counts at the width that finished it. */
    ecc_engine *reported;
} hash_batch;

/* Returns how deep the stack was used, at most HASH_BATCH_STACK_BYTES. */
size_t ecc_hash_batch(const ecc_engine *engine, const hash_batch *batch);

#define HASH_BATCH_STACK_BYTES (14 * KIB)

/* What each variant of a hash family exports. */
typedef struct {
    size_t (*run)(const hash_batch *batch, unsigned max_lanes);
} hash_driver;

static inline void message_begin(hash_message *message, uint8_t *out, size_t out_bytes) {
    message->parts = message->room;
    message->part_count = 0;
    message->out = out;
    message->out_bytes = out_bytes;
}

/* At most MESSAGE_PARTS times after message_begin. */
static inline void message_append(hash_message *message, ecc_bytes part) {
    message->room[message->part_count++] = part;
}

#endif
