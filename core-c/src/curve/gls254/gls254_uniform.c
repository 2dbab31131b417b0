/* Elligator Squared on GLS254, as the encoding kernels see it. */
#include <string.h>

#include "curve/ops/gls254.h"

_Static_assert(GLS254_ATTEMPT_BYTES <= MAX_ATTEMPT_BYTES, "an attempt's randomness must fit");

static size_t at_most(size_t limit, size_t n) {
    return n < limit ? n : limit;
}

static void lift(chunk_shape shape, const lift_chunk *chunk) {
    ecc_gls254_ops(shape)->lift(shape.n, chunk);
}

static void fill_spare_bits(uint8_t *representative, unsigned random) {
    for (size_t half = 0; half < 4; half++) {
        representative[(16 * half) + 15] |= (uint8_t)(((random >> half) & 1) << 7);
    }
}

/* A job's candidates run side by side and share their inversions. It takes the first accepted. */
static void attempt_jobs(chunk_shape shape, const attempt_chunk *chunk, size_t first) {
    const uint8_t *lifted[CHUNK_JOBS];
    const uint8_t *random[CHUNK_JOBS];
    uint8_t found[CHUNK_JOBS][2 * GLS254_BYTES];
    uint8_t *representatives[CHUNK_JOBS];
    bool accepted[CHUNK_JOBS];
    for (size_t i = 0; i < shape.n; i++) {
        const size_t job = first + (i / GLS254_CANDIDATES);
        lifted[i] = chunk->lifted[job];
        random[i] = chunk->random[job] + (GLS254_BYTES * (i % GLS254_CANDIDATES));
        representatives[i] = found[i];
        chunk->accepted[job] = false;
    }
    const attempt_chunk candidates = {lifted, random, representatives, accepted};
    ecc_gls254_ops(shape)->try_candidates(shape.n, &candidates);
    for (size_t i = 0; i < shape.n; i++) {
        const size_t job = first + (i / GLS254_CANDIDATES);
        if (accepted[i] && !chunk->accepted[job]) {
            chunk->accepted[job] = true;
            fill_spare_bits(found[i], chunk->random[job][GLS254_ATTEMPT_BYTES - 1]);
            memcpy(chunk->representatives[job], found[i], sizeof found[i]);
        }
    }
}

static void attempt(chunk_shape shape, const attempt_chunk *chunk) {
    /* A lone job is faster in two groups of two than in one of four. */
    const unsigned lanes = ecc_lanes_for(shape.engine, 2 * shape.n);
    const size_t step = chunk_capacity(lanes) / GLS254_CANDIDATES;
    for (size_t first = 0; first < shape.n; first += step) {
        const size_t candidates = GLS254_CANDIDATES * at_most(step, shape.n - first);
        attempt_jobs((chunk_shape){shape.engine, lanes, candidates}, chunk, first);
    }
}

static void decode(chunk_shape shape, const uint8_t *const *representatives, uint8_t *const *points,
                   bool *valid) {
    const size_t step = chunk_capacity(shape.lanes) / 2;
    for (size_t first = 0; first < shape.n; first += step) {
        ecc_gls254_ops(shape)->decode(at_most(step, shape.n - first), representatives + first,
                                      points + first, valid + first);
    }
}

const uniform_ops ecc_gls254_squared = {lift, attempt, decode};
