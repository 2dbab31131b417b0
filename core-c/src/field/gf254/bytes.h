/* Elements of GF(2^254) as 32 bytes: x0 then x1, little-endian, each with a spare top bit. */
#ifndef ECC_FIELD_GF254_BYTES_H
#define ECC_FIELD_GF254_BYTES_H

#include "field/gf254/gf254.h"

CLMUL_BEGIN

#define GF_BYTES ((size_t)32)

/* The jobs that share a pack. */
typedef struct {
    size_t first; /* in the chunk */
    size_t jobs;
} group;

INLINE size_t group_count(size_t n) {
    return (n + CLMUL_LANES - 1) / CLMUL_LANES;
}

INLINE group group_at(size_t n, size_t index) {
    const size_t first = index * CLMUL_LANES;
    return (group){first, n - first < CLMUL_LANES ? n - first : CLMUL_LANES};
}

/* Spare lanes repeat the first job. */
INLINE size_t job_in(group jobs, size_t lane) {
    return jobs.first + (lane < jobs.jobs ? lane : 0);
}

/* All 256 bits at `offset` in each job's row. */
NOINLINE gf gf_load(group jobs, const uint8_t *const *rows, size_t offset) {
    pack_words x0;
    pack_words x1;
    for (size_t lane = 0; lane < CLMUL_LANES; lane++) {
        const uint8_t *bytes = rows[job_in(jobs, lane)] + offset;
        memcpy(x0.word[lane], bytes, GF_BYTES / 2);
        memcpy(x1.word[lane], bytes + (GF_BYTES / 2), GF_BYTES / 2);
    }
    return gf_of(x0.whole, x1.whole);
}

/* All 256 bits, as they are. */
NOINLINE void gf_store(uint8_t *const *rows, size_t offset, group jobs, gf a) {
    const pack_words x0 = {gf_x0(a)};
    const pack_words x1 = {gf_x1(a)};
    for (size_t lane = 0; lane < jobs.jobs; lane++) {
        uint8_t *bytes = rows[jobs.first + lane] + offset;
        memcpy(bytes, x0.word[lane], GF_BYTES / 2);
        memcpy(bytes + (GF_BYTES / 2), x1.word[lane], GF_BYTES / 2);
    }
}

/* Masks of bit 127 and bit 255 of a loaded string. */
typedef struct {
    pack middle;
    pack last;
} spare_bits;

/* Leaves the element without them. */
INLINE spare_bits gf_take_spare_bits(gf *a) {
    const pack masks = pack_mask_if_top_bit(a->high);
    a->high = pack_shift_right(pack_twice(a->high), 1);
    return (spare_bits){pack_firsts(masks, masks), pack_seconds(masks, masks)};
}

INLINE gf gf_with_spare_bits(gf a, spare_bits spare) {
    a = gf_canonical(a);
    a.high = pack_xor(a.high, pack_shift_left(pack_firsts(spare.middle, spare.last), 63));
    return a;
}

/* Makes each job's verdict public, and tells whether any is true. */
NOINLINE bool reveal_mask(bool *verdicts, group jobs, pack mask) {
    const pack_words lanes = {mask};
    bool any = false;
    for (size_t lane = 0; lane < jobs.jobs; lane++) {
        verdicts[jobs.first + lane] = declassify_mask(lanes.word[lane][0]);
        any |= verdicts[jobs.first + lane];
    }
    return any;
}

CLMUL_END

#endif
