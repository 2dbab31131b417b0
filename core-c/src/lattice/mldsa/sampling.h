/* Polynomials from SHAKE (FIPS 204, 7.3). Each has a stream of its own, and the streams fill
 * Keccak's lanes whichever jobs they belong to. */
#ifndef ECC_LATTICE_MLDSA_SAMPLING_H
#define ECC_LATTICE_MLDSA_SAMPLING_H

#include "hash/keccak.h"
#include "lattice/mldsa/packing.h"

/* Streams whose input is a seed of whole words and a 16-bit number. */
typedef struct {
    const uint8_t *seed[KECCAK_LANES];
    keccak_word number;
    unsigned count;
} streams;

INLINE void add_stream(streams *list, const uint8_t *seed, unsigned number) {
    list->seed[list->count] = seed;
    list->number[list->count++] = number;
}

NOINLINE void start_streams(keccak_state *state, const streams *list, size_t seed_bytes,
                            size_t rate_words) {
    keccak_clear(state);
    keccak_xor_in(state->word, list->count, list->seed, 0, seed_bytes / 8);
    state->word[seed_bytes / 8] = list->number;
    keccak_pad(state, rate_words, seed_bytes + 2, SHAKE_PAD);
}

/* Rejection sampling. A `taker` reads `len` more bytes of a stream, with slack after them, into its
 * sample, and says whether that is now complete. */
typedef bool taker(const mldsa_set *set, void *sample, const uint8_t *bytes, size_t len);

/* 280 candidates for an entry of the matrix, of which one in a thousand is rejected. */
#define MATRIX_BLOCKS 5

/* Squeezes `blocks`, and then one at a time until every sample is complete. */
NOINLINE void sample_streams(const mldsa_set *set, keccak_state *state, unsigned lanes,
                             size_t rate_words, size_t blocks, taker *take, void *const *samples) {
    _Alignas(64) uint8_t bytes[KECCAK_LANES][(MATRIX_BLOCKS * 8 * SHAKE128_RATE_WORDS) + 120];
    _Static_assert(sizeof bytes[0] % 64 == 0 && I32_FIELD_SLACK <= 120, "aligned rows, with slack");
    uint8_t *rows[KECCAK_LANES];
    FOR_RANGE (lane, KECCAK_LANES) {
        rows[lane] = bytes[lane];
    }
    for (unsigned unfinished = (1U << lanes) - 1; unfinished != 0; blocks = 1) {
        keccak_squeeze(state, lanes, rate_words, rows, 0, blocks * rate_words);
        for (unsigned lane = 0; lane < lanes; lane++) {
            if ((unfinished >> lane & 1) &&
                take(set, samples[lane], rows[lane], 8 * blocks * rate_words)) {
                unfinished ^= 1U << lane;
            }
        }
    }
}

/* How many candidates for the matrix are tried at once. */
#define RUN ((size_t)4 * I32_LANES)

typedef struct {
    _Alignas(64) int32_t at[MLDSA_N + RUN];
    size_t count;
} sampled_poly;

INLINE i32v uniform_candidates(const uint8_t *bytes, size_t first) {
    return i32_and(i32_load_fields(bytes + (3 * first), &FIELDS_24), i32_splat((1 << 23) - 1));
}

/* Stores a run, and says whether all of it is below q, as it mostly is. */
INLINE bool take_run(int32_t *to, const uint8_t *bytes, size_t first) {
    i32v too_large = i32_splat(0);
    FOR_RANGE (i, (int)RUN / I32_LANES) {
        const i32v candidates = uniform_candidates(bytes, first + (i * I32_LANES));
        too_large = i32_or(too_large, i32_sub(i32_splat(MLDSA_Q - 1), candidates));
        i32_store(to + (i * I32_LANES), candidates, 0, (1 << 23) - 1);
    }
    return i32_sign_bits(too_large) == 0;
}

/* RejNTTPoly, Algorithm 30. */
static bool take_uniform_vartime(const mldsa_set *set, void *sample, const uint8_t *bytes,
                                 size_t len) {
    (void)set;
    sampled_poly *out = sample;
    const size_t end = len / 3;
    size_t count = out->count;
    for (size_t next = 0; next < end && count < MLDSA_N;) {
        if (next + RUN <= end && take_run(out->at + count, bytes, next)) {
            next += RUN;
            count += RUN;
            continue;
        }
        for (const size_t stop = next + RUN; next < stop && next < end; next += I32_LANES) {
            const i32v candidates = uniform_candidates(bytes, next);
            const unsigned present = end - next < I32_LANES ? (1U << (end - next)) - 1 : ~0U;
            const unsigned accepted = i32_sign_bits(i32_sub(candidates, i32_splat(MLDSA_Q)));
            count += i32_store_picked(out->at + count, candidates, accepted & present);
        }
    }
    out->count = count;
    return count >= MLDSA_N;
}

/* RejBoundedPoly, Algorithm 31, from one block. */
static bool take_noise(const mldsa_set *set, void *sample, const uint8_t *bytes, size_t len) {
    (void)len;
    enum { VECTORS = 16 * SHAKE256_RATE_WORDS / I32_LANES };
    const i32v limit = i32_splat(set->eta == 2 ? 15 : 9);
    unsigned accepted[VECTORS];
    for (size_t v = 0; v < VECTORS; v++) {
        const i32v nibbles = i32_load_fields(bytes + (v * I32_LANES / 2), &FIELDS_4);
        accepted[v] = i32_sign_bits(i32_sub(nibbles, limit));
    }
    /* Which half-bytes are thrown away says nothing of the values of those that are kept. */
    declassify(accepted, sizeof accepted);

    /* For eta = 2 a half-byte is taken modulo 5, and 205 / 2^10 is near enough to a fifth. */
    const int32_t fifth = set->eta == 2 ? 205 : 0;
    const i32v eta = i32_splat(set->eta);
    sampled_poly *out = sample;
    size_t count = out->count;
    for (size_t v = 0; v < VECTORS && count < MLDSA_N; v++) {
        const i32v nibbles = i32_load_fields(bytes + (v * I32_LANES / 2), &FIELDS_4);
        const i32v fives = i32_scale(i32_shr(i32_scale(nibbles, fifth), 10), 5);
        count +=
            i32_store_picked(out->at + count, i32_sub(eta, i32_sub(nibbles, fives)), accepted[v]);
    }
    out->count = count;
    return count >= MLDSA_N;
}

/* A power of two, with room for a row and for what is sampled along with its last entry. */
#define RING_POLYS (KECCAK_LANES > 2 ? 16 : 8)
_Static_assert(RING_POLYS >= MAX_L - 1 + KECCAK_LANES, "a row must fit");

/* Gives the polynomials of many jobs in order, sampling a few ahead: ExpandA row by row, or ExpandS
 * as one row. So no matrix is ever whole in memory. */
typedef struct {
    const mldsa_set *set;
    bool is_matrix;
    const uint8_t *const *seed; /* of the next job to sample for */
    const uint8_t *const *end;
    unsigned row;
    unsigned column;
    size_t sampled;
    size_t given;
    sampled_poly ring[RING_POLYS];
} poly_source;

INLINE void open_source(poly_source *source, const mldsa_set *set, bool is_matrix,
                        const uint8_t *const *seeds, size_t n) {
    source->set = set;
    source->is_matrix = is_matrix;
    source->seed = seeds;
    source->end = seeds + n;
    source->row = source->column = 0;
    source->sampled = source->given = 0;
}

NOINLINE void sample_ahead(poly_source *source) {
    const mldsa_set *set = source->set;
    const bool is_matrix = source->is_matrix;
    streams list = {.count = 0};
    void *samples[KECCAK_LANES];
    while (list.count < KECCAK_LANES && source->seed < source->end) {
        sampled_poly *next = &source->ring[source->sampled++ % RING_POLYS];
        next->count = 0;
        samples[list.count] = next;
        add_stream(&list, *source->seed, (source->row << 8) | source->column);
        if (++source->column == (is_matrix ? set->l : set->l + set->k)) {
            source->column = 0;
            if (!is_matrix || ++source->row == set->k) {
                source->row = 0;
                source->seed++;
            }
        }
    }
    keccak_state state;
    if (is_matrix) {
        start_streams(&state, &list, RHO_BYTES, SHAKE128_RATE_WORDS);
        sample_streams(set, &state, list.count, SHAKE128_RATE_WORDS, MATRIX_BLOCKS,
                       take_uniform_vartime, samples);
    } else {
        start_streams(&state, &list, NOISE_SEED_BYTES, SHAKE256_RATE_WORDS);
        sample_streams(set, &state, list.count, SHAKE256_RATE_WORDS, 1, take_noise, samples);
    }
}

/* The coefficients stay in place while MAX_L - 1 more are taken. */
INLINE const int32_t *next_poly(poly_source *source) {
    if (source->given == source->sampled) {
        sample_ahead(source);
    }
    return source->ring[source->given++ % RING_POLYS].at;
}

/* ExpandMask, Algorithm 34: writes each stream's polynomial, still packed, and empties the list. */
NOINLINE void squeeze_masks(const mldsa_set *set, streams *list, uint8_t *const *rows) {
    keccak_state state;
    start_streams(&state, list, NOISE_SEED_BYTES, SHAKE256_RATE_WORDS);
    keccak_squeeze(&state, list->count, SHAKE256_RATE_WORDS, rows, 0,
                   PACKED_BYTES(set->z_bits) / 8);
    list->count = 0;
}

/* The challenge c, with 1 added to each coefficient. */
typedef struct {
    byte_poly plus_one;
    uint64_t signs;
    unsigned placed;
    bool has_signs;
} challenge;

/* SampleInBall, Algorithm 29. A rejected place is past i, where all is still zero: so it goes
 * through the same two stores, and the processor has no branch to guess. */
static bool take_places_vartime(const mldsa_set *set, void *sample, const uint8_t *bytes,
                                size_t len) {
    challenge *c = sample;
    const uint8_t *end = bytes + len;
    if (!c->has_signs) {
        memcpy(&c->signs, bytes, sizeof c->signs);
        bytes += sizeof c->signs;
        c->has_signs = true;
    }
    uint64_t signs = c->signs;
    unsigned i = MLDSA_N - set->tau + c->placed;
    for (; i < MLDSA_N && bytes < end; bytes++) {
        const unsigned place = *bytes;
        const unsigned accepted = place <= i;
        c->plus_one.at[i] = c->plus_one.at[place];
        c->plus_one.at[place] = (uint8_t)(1 + accepted - (2 * (signs & accepted)));
        signs >>= accepted;
        i += accepted;
    }
    c->signs = signs;
    c->placed = i - (MLDSA_N - set->tau);
    return i == MLDSA_N;
}

NOINLINE void sample_challenges_vartime(const mldsa_set *set, challenge *out, unsigned lanes,
                                        const uint8_t *const *seeds) {
    void *samples[KECCAK_LANES];
    for (unsigned lane = 0; lane < lanes; lane++) {
        memset(out[lane].plus_one.at, 1, MLDSA_N);
        out[lane].placed = 0;
        out[lane].has_signs = false;
        samples[lane] = &out[lane];
    }
    keccak_state state;
    keccak_clear(&state);
    keccak_absorb(&state, lanes, SHAKE256_RATE_WORDS, 0, seeds, set->challenge_bytes, SHAKE_PAD);
    sample_streams(set, &state, lanes, SHAKE256_RATE_WORDS, 1, take_places_vartime, samples);
}

NOINLINE void transform_challenge(poly *out, const challenge *c) {
    FOR_POLY(v) {
        out->at[v] = i32_sub(byte_vector(&c->plus_one, v), i32_splat(1));
    }
    ntt(out);
}

typedef struct {
    uint8_t bytes[MAX_CHALLENGE_BYTES];
} challenge_seed;

NOINLINE void hash_commitments(const mldsa_set *set, challenge_seed *out, unsigned lanes,
                               const commitment *commitments) {
    const uint8_t *from[KECCAK_LANES];
    uint8_t *to[KECCAK_LANES];
    for (unsigned lane = 0; lane < lanes; lane++) {
        from[lane] = (const uint8_t *)&commitments[lane];
        to[lane] = out[lane].bytes;
    }
    const size_t len = MU_BYTES + (set->k * PACKED_BYTES(set->w1_bits));
    keccak_state state;
    keccak_clear(&state);
    keccak_absorb(&state, lanes, SHAKE256_RATE_WORDS, 0, from, len, SHAKE_PAD);
    keccak_squeeze(&state, lanes, SHAKE256_RATE_WORDS, to, 0, MAX_CHALLENGE_BYTES / 8);
}

#endif
