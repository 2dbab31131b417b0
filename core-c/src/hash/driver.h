/* Feeds messages of any lengths to a compression function, refilling each lane as its message ends.
 *
 * Between calls a state belongs to its lane alone, so the last messages of a batch move on to a
 * narrower compressor. Long parts are read where they lie; short ones and the padding are gathered
 * in the lane's stage. Everything here is inlined for one constant family. */
#ifndef ECC_HASH_DRIVER_H
#define ECC_HASH_DRIVER_H

#include "hash/batch.h"
#include "hash/lane.h"
#include "simd/words_copy.h"

/* The frames of the driver, of `describe` and of the engine's clock. */
#define DRIVER_STACK_BYTES 1280

typedef struct {
    bool sponge;
    uint8_t pad; /* a sponge's */
    size_t block_bytes;
    size_t state_bytes;
    size_t stage_blocks; /* a message of this many blocks is gathered in one go */
} hash_family;

typedef enum {
    LANE_READING,
    LANE_INNER, /* has the last blocks of an HMAC's message, or the key's inner pad */
    LANE_LAST,
} lane_phase;

/* Followed in memory by the lane's state, and that by its stage. */
typedef struct {
    _Alignas(64) hash_message message; /* `parts` and `out` advance */
    size_t offset;                     /* into parts[0] */
    uint64_t length;                   /* bytes read so far */
    lane_phase phase;
} lane_cursor;

typedef struct {
    const hash_batch *batch;
    const uint8_t *initial;
    size_t digest_bytes;
    uint8_t *states[HASH_MAX_LANES];
    const uint8_t *data[HASH_MAX_LANES];
    size_t blocks[HASH_MAX_LANES]; /* ready at `data` */
} lane_set;

INLINE size_t round_up(size_t bytes, size_t unit) {
    return (bytes + unit - 1) / unit * unit;
}

INLINE size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

/* SHA-2's padding ends in a length of two words. */
INLINE size_t least_padding(hash_family family) {
    return family.sponge ? 1 : 1 + (family.block_bytes / 8);
}

INLINE size_t most_padding(hash_family family) {
    return round_up(least_padding(family) + family.block_bytes - 1, COPY_SLACK);
}

INLINE size_t lane_bytes(hash_family family) {
    const size_t stage = round_up(family.stage_blocks * family.block_bytes, 64);
    return sizeof(lane_cursor) + family.state_bytes + stage + most_padding(family);
}

INLINE lane_cursor *cursor_of(const lane_set *set, size_t lane) {
    return (lane_cursor *)set->states[lane] - 1;
}

INLINE void fill_64(uint8_t *to, uint8_t byte, size_t len) {
    FOR_RANGE (i, (int)(len / 64)) {
        memset(to + ((size_t)64 * i), byte, 64);
    }
}

/* Pads the `used` bytes of a stage that end a message of `length`; returns the blocks there. */
INLINE size_t pad(hash_family family, uint8_t *stage, size_t used, uint64_t length) {
    const size_t end = round_up(used + least_padding(family), family.block_bytes);
    fill_64(stage + used, 0, most_padding(family));
    if (family.sponge) {
        stage[used] = family.pad;
        stage[end - 1] = used == end - 1 ? family.pad | 0x80 : 0x80;
    } else {
        const uint64_t bits = __builtin_bswap64(length * 8);
        stage[used] = 0x80;
        memcpy(stage + end - sizeof bits, &bits, sizeof bits);
    }
    return end / family.block_bytes;
}

/* Makes the next blocks of a lane's message ready. */
INLINE void read_blocks(lane_set *set, hash_family family, size_t lane) {
    lane_cursor *cursor = cursor_of(set, lane);
    uint8_t *stage = set->states[lane] + family.state_bytes;
    const size_t capacity = family.stage_blocks * family.block_bytes;
    const ecc_bytes *part = cursor->message.parts;
    size_t offset = cursor->offset;
    size_t used = 0;
    set->data[lane] = stage;
    for (size_t left = cursor->message.part_count; left > 0; left--, part++, offset = 0) {
        const size_t len = part->len - offset;
        if (len > capacity - used) {
            size_t taken = capacity - used;
            if (used == 0) {
                set->data[lane] = part->data + offset;
                taken = len - (len % family.block_bytes);
            } else {
                copy_with_slack(stage + used, part->data + offset, taken);
            }
            set->blocks[lane] = (used + taken) / family.block_bytes;
            cursor->length += used + taken;
            cursor->offset = offset + taken;
            cursor->message.parts = part;
            cursor->message.part_count = left;
            return;
        }
        if (len > 0) {
            copy_with_slack(stage + used, part->data + offset, len);
            used += len;
        }
    }
    set->blocks[lane] = pad(family, stage, used, cursor->length + used);
    cursor->phase = set->batch->mode == HASH_HMAC ? LANE_INNER : LANE_LAST;
}

/* Starts a hash of the staged key, with `difference` added to each byte of its block. */
INLINE void stage_key_pad(lane_set *set, hash_family family, size_t lane, uint8_t difference) {
    typedef uint8_t row __attribute__((vector_size(64)));
    row *stage = (row *)(set->states[lane] + family.state_bytes);
    FOR_RANGE (i, (int)(family.block_bytes / sizeof(row))) {
        stage[i] ^= difference;
    }
    memcpy(set->states[lane], set->initial, sizeof(sha2_state));
    set->data[lane] = (const uint8_t *)stage;
    set->blocks[lane] = 1;
}

INLINE void start_message(lane_set *set, hash_family family, size_t lane, size_t index) {
    const hash_mode mode = family.sponge ? HASH_PLAIN : set->batch->mode;
    uint8_t *state = set->states[lane];
    lane_cursor *cursor = cursor_of(set, lane);
    set->batch->describe(set->batch->source, index, &cursor->message);
    if (mode == HASH_KEY_PADS) {
        const ecc_bytes key = cursor->message.parts[0];
        fill_64(state + family.state_bytes, 0, family.block_bytes);
        copy_with_slack(state + family.state_bytes, key.data, key.len);
        stage_key_pad(set, family, lane, 0x36);
        cursor->phase = LANE_INNER;
        return;
    }
    if (family.sponge) {
        fill_64(state, 0, family.state_bytes);
    } else {
        memcpy(state, mode == HASH_PLAIN ? set->initial : cursor->message.resume->bytes,
               sizeof(sha2_state));
    }
    cursor->offset = 0;
    cursor->length = mode == HASH_PLAIN ? 0 : family.block_bytes;
    cursor->phase = LANE_READING;
    read_blocks(set, family, lane);
}

INLINE void start_outer(lane_set *set, hash_family family, size_t lane) {
    uint8_t *state = set->states[lane];
    uint8_t *stage = state + family.state_bytes;
    lane_cursor *cursor = cursor_of(set, lane);
    cursor->phase = LANE_LAST;
    if (set->batch->mode == HASH_KEY_PADS) {
        memcpy(cursor->message.out, state, sizeof(sha2_state));
        cursor->message.out += sizeof(sha2_state);
        cursor->message.out_bytes = sizeof(sha2_state);
        stage_key_pad(set, family, lane, 0x36 ^ 0x5c);
        return;
    }
    memcpy(stage, state, sizeof(sha2_state));
    memcpy(state, &cursor->message.resume[1], sizeof(sha2_state));
    set->data[lane] = stage;
    set->blocks[lane] =
        pad(family, stage, set->digest_bytes, family.block_bytes + set->digest_bytes);
}

/* Called when a lane has used up its blocks. True when its message is done and written. */
INLINE bool advance(lane_set *set, hash_family family, size_t lane) {
    uint8_t *state = set->states[lane];
    lane_cursor *cursor = cursor_of(set, lane);
    hash_message *message = &cursor->message;
    if (cursor->phase == LANE_READING) {
        read_blocks(set, family, lane);
        return false;
    }
    if (!family.sponge && cursor->phase == LANE_INNER) {
        start_outer(set, family, lane);
        return false;
    }
    if (family.sponge && message->out_bytes > family.block_bytes) {
        /* Squeezing is absorbing a block of zeros. */
        copy_exactly(message->out, state, family.block_bytes);
        message->out += family.block_bytes;
        message->out_bytes -= family.block_bytes;
        fill_64(state + family.state_bytes, 0, round_up(family.block_bytes, 64));
        set->data[lane] = state + family.state_bytes;
        set->blocks[lane] = 1;
        return false;
    }
    copy_exactly(message->out, state, message->out_bytes);
    return true;
}

/* Runs the first of `active` lanes until one runs out of blocks; returns how many stay active. */
INLINE size_t step(lane_set *set, hash_family family, const compressor *with, size_t active) {
    const size_t running = smaller(active, with->lanes);
    size_t blocks = set->blocks[0];
    for (size_t lane = 1; lane < running; lane++) {
        blocks = smaller(blocks, set->blocks[lane]);
    }
    /* Idle lanes need something to read. Nothing looks at their states. */
    for (size_t lane = running; lane < with->lanes; lane++) {
        set->data[lane] = set->data[0];
    }
    with->compress(set->states, set->data, blocks);
    for (size_t lane = running; lane-- > 0;) {
        if (set->blocks[lane] > blocks) {
            set->blocks[lane] -= blocks;
            set->data[lane] += blocks * family.block_bytes;
        } else if (advance(set, family, lane) && lane != --active) {
            uint8_t *freed = set->states[lane];
            set->states[lane] = set->states[active];
            set->data[lane] = set->data[active];
            set->blocks[lane] = set->blocks[active];
            set->states[active] = freed;
        }
    }
    return active;
}

/* `list` goes from wide to narrow and ends with one lane. */
INLINE const compressor *best_for(const compressor *list, size_t jobs, unsigned max_lanes) {
    while (list->lanes > max_lanes || list->fewest_jobs > jobs) {
        list++;
    }
    return list;
}

/* `initial` and `digest_bytes` are SHA-2's. The batch is not empty. Returns the stack used. */
INLINE size_t run_batch(hash_family family, const compressor *list, const uint8_t *initial,
                        size_t digest_bytes, const hash_batch *batch, unsigned max_lanes) {
    const compressor *const widest = best_for(list, batch->n, max_lanes);
    /* Sized by the width, since the caller has to wipe it. */
    const size_t scratch_bytes = widest->lanes * lane_bytes(family);
    uint8_t *scratch = __builtin_alloca_with_align(scratch_bytes, 512);
    lane_set set;
    set.batch = batch;
    set.initial = initial;
    set.digest_bytes = digest_bytes;
    for (size_t lane = 0; lane < widest->lanes; lane++) {
        set.states[lane] = scratch + (lane * lane_bytes(family)) + sizeof(lane_cursor);
    }

    size_t started = 0;
    size_t active = 0;
    for (size_t left = batch->n; left > 0;) {
        const compressor *with = best_for(widest, left, max_lanes);
        const uint64_t start_time = batch->reported ? engine_now(batch->reported) : 0;
        const size_t left_before = left;
        while (left >= with->fewest_jobs) {
            while (active < with->lanes && started < batch->n) {
                start_message(&set, family, active++, started++);
            }
            active = step(&set, family, with, active);
            left = batch->n - started + active;
        }
        if (batch->reported) {
            ecc_report_groups(batch->reported, with->lanes, left_before - left,
                              engine_now(batch->reported) - start_time);
        }
    }
    return DRIVER_STACK_BYTES + scratch_bytes + widest->stack_bytes;
}

#endif
