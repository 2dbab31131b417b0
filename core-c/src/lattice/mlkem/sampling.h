/* The matrices and the noise of a group (FIPS 203, 4.2.2), as two streams of polynomials. A stream
 * fills Keccak's lanes with the next polynomials, whichever jobs they belong to. */
#ifndef ECC_LATTICE_MLKEM_SAMPLING_H
#define ECC_LATTICE_MLKEM_SAMPLING_H

#include "hash/keccak.h"
#include "lattice/mlkem/poly.h"

#define SHORT_WORDS (MLKEM_SHORT_BYTES / 8)

/* For each job, `each` messages: its seed, then one of `suffixes`, which end with the pad. */
typedef struct {
    const uint8_t *const *seeds;
    unsigned jobs_left;
    unsigned each;
    unsigned next;
    uint32_t suffixes[MLKEM_MAX_K * MLKEM_MAX_K];
} seed_list;

/* Absorbs the next messages, one a lane, and returns how many. */
NOINLINE unsigned absorb_seeds(keccak_state *state, seed_list *list, size_t rate_words) {
    const uint8_t *seeds[KECCAK_LANES];
    uint64_t suffixes[KECCAK_LANES] = {0};
    unsigned lanes = 0;
    for (; lanes < KECCAK_LANES && list->jobs_left > 0; lanes++) {
        seeds[lanes] = list->seeds[0];
        suffixes[lanes] = list->suffixes[list->next++];
        if (list->next == list->each) {
            list->next = 0;
            list->seeds++;
            list->jobs_left--;
        }
    }
    keccak_clear(state);
    keccak_xor_in(state->word, lanes, seeds, 0, SHORT_WORDS);
    memcpy(&state->word[SHORT_WORDS], suffixes, sizeof suffixes);
    state->word[rate_words - 1] ^= (uint64_t)1 << 63;
    return lanes;
}

/* Three blocks hold 336 candidates, which are enough for 99.2% of the polynomials. */
#define FIRST_BLOCKS 3
#define XOF_BLOCK_BYTES (8 * SHAKE128_RATE_WORDS)
#define VECTORS_IN(bytes) ((((bytes) * 8 / 12) + I16_LANES - 1) / I16_LANES)

/* A polynomial that lacks one coefficient may get all the vectors of another block. */
#define SAMPLE_ROOM (MLKEM_N + 128)
_Static_assert(SAMPLE_ROOM >= MLKEM_N + (VECTORS_IN(XOF_BLOCK_BYTES) * I16_LANES), "a later block");
_Static_assert(SAMPLE_ROOM >= VECTORS_IN(FIRST_BLOCKS * XOF_BLOCK_BYTES) * I16_LANES, "the first");

/* Holds the beginning of a row and a polynomial from each lane. */
#define RING_POLYS (KECCAK_LANES > 4 ? 16 : 8)

typedef struct {
    _Alignas(64) int16_t ring[RING_POLYS][SAMPLE_ROOM];
    seed_list list;
    unsigned made;
    unsigned taken;
} matrix_stream;

/* Each `rhos` is public. */
INLINE void matrix_begin(matrix_stream *stream, const uint8_t *const *rhos, unsigned jobs,
                         unsigned k, bool transposed) {
    stream->list = (seed_list){.seeds = rhos, .jobs_left = jobs};
    for (unsigned i = 0; i < k; i++) {
        for (unsigned j = 0; j < k; j++) {
            const unsigned indices = transposed ? i | (j << 8) : j | (i << 8);
            stream->list.suffixes[stream->list.each++] = indices | (SHAKE_PAD << 16);
        }
    }
    stream->made = 0;
    stream->taken = 0;
}

/* SampleNTT, in each lane. */
NOINLINE void sample_entries_vartime(matrix_stream *stream) {
    keccak_state state;
    _Alignas(64) uint8_t bytes[KECCAK_LANES][(FIRST_BLOCKS * XOF_BLOCK_BYTES) + 72];
    uint8_t *rows[KECCAK_LANES];
    size_t counts[KECCAK_LANES] = {0};
    FOR_RANGE (lane, KECCAK_LANES) {
        rows[lane] = bytes[lane];
    }
    const unsigned lanes = absorb_seeds(&state, &stream->list, SHAKE128_RATE_WORDS);
    bool any_short = true;
    for (size_t len = FIRST_BLOCKS * XOF_BLOCK_BYTES; any_short; len = XOF_BLOCK_BYTES) {
        /* The last vector reads on into these ones, which are no coefficients. */
        FOR_RANGE (lane, KECCAK_LANES) {
            memset(bytes[lane] + len, 0xff, 64);
        }
        keccak_squeeze(&state, lanes, SHAKE128_RATE_WORDS, rows, 0, len / 8);
        any_short = false;
        for (unsigned lane = 0; lane < lanes; lane++) {
            int16_t *entry = stream->ring[(stream->made + lane) % RING_POLYS];
            size_t count = counts[lane];
            const size_t end = count < MLKEM_N ? len : 0;
            for (size_t at = 0; at < end; at += i16_field_bytes(12)) {
                const i16v candidates = i16_load_fields(bytes[lane] + at, 12);
                count += i16_keep_below_vartime(entry + count, candidates, MLKEM_Q);
            }
            counts[lane] = count;
            any_short |= count < MLKEM_N;
        }
    }
    stream->made += lanes;
}

/* The row stays valid until the next call. */
INLINE void matrix_next_row(matrix_stream *stream, row *next, unsigned k) {
    while (stream->made - stream->taken < k) {
        sample_entries_vartime(stream);
    }
    for (unsigned j = 0; j < k; j++) {
        next->entries[j] = stream->ring[stream->taken++ % RING_POLYS];
    }
}

typedef struct {
    _Alignas(64) uint8_t bytes[KECCAK_LANES][MLKEM_POLY_BYTES(6) + I16_FIELD_SLACK];
    seed_list list;
    unsigned eta1;
    unsigned made;
    unsigned taken;
} noise_stream;

/* `each` polynomials a job, numbered from 0. */
INLINE void noise_begin(noise_stream *stream, const uint8_t *const *seeds, unsigned jobs,
                        unsigned each, unsigned eta1) {
    stream->list = (seed_list){.seeds = seeds, .jobs_left = jobs, .each = each};
    for (unsigned number = 0; number < each; number++) {
        stream->list.suffixes[number] = number | (SHAKE_PAD << 8);
    }
    stream->eta1 = eta1;
    stream->made = 0;
    stream->taken = 0;
}

/* PRF, in each lane. Its output for eta1 begins with that for eta2. */
NOINLINE void refill_noise(noise_stream *stream) {
    keccak_state state;
    uint8_t *rows[KECCAK_LANES];
    FOR_RANGE (lane, KECCAK_LANES) {
        rows[lane] = stream->bytes[lane];
    }
    stream->made = absorb_seeds(&state, &stream->list, SHAKE256_RATE_WORDS);
    stream->taken = 0;
    keccak_squeeze(&state, stream->made, SHAKE256_RATE_WORDS, rows, 0,
                   MLKEM_POLY_BYTES(2 * stream->eta1) / 8);
}

/* SamplePolyCBD: the set bits of a field's low half, less those of its high half. */
INLINE void add_centred_binomial(poly *p, const poly *base, const uint8_t *bytes, int eta) {
    _Pragma("GCC unroll 2") for (int v = 0; v < POLY_VECTORS; v++) {
        const i16v fields = i16_load_fields(bytes + (v * i16_field_bytes(2 * eta)), 2 * eta);
        i16v counts = i16_splat(0);
        FOR_RANGE (bit, eta) {
            counts = i16_add(counts, i16_and(i16_shr(fields, bit), 1 | (1 << eta)));
        }
        const i16v noise = i16_sub(i16_and(counts, (1 << eta) - 1), i16_shr(counts, eta));
        p->at[v] = base ? i16_add(base->at[v], noise) : noise;
    }
}

INLINE const uint8_t *next_noise_bytes(noise_stream *stream) {
    if (stream->taken == stream->made) {
        refill_noise(stream);
    }
    return stream->bytes[stream->taken++];
}

/* The next polynomial, under eta1. */
NOINLINE void take_noise(noise_stream *stream, poly *p) {
    const uint8_t *bytes = next_noise_bytes(stream);
    if (stream->eta1 == 3) {
        add_centred_binomial(p, NULL, bytes, 3);
    } else {
        add_centred_binomial(p, NULL, bytes, 2);
    }
}

/* Adds the next polynomial, under eta2. */
NOINLINE void add_noise(noise_stream *stream, poly *p) {
    add_centred_binomial(p, p, next_noise_bytes(stream), 2);
}

#endif
