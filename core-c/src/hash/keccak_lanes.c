#include "hash/keccak.h"

#define WORD_BITS 64

/* MemorySanitizer cannot follow assembly. */
#if defined(ECC_AVX512IFMA) && !defined(ECC_TWIN) && !defined(ECC_CHECK_MSAN)

#include "hash/keccak_avx512.h"
#define WORD_LANES KECCAK_LANES
#include "simd/words.h"
#undef WORD_LANES

/* Even one state is faster in vector registers. Narrower ones have a third port on Intel's CPUs. */
void keccak_permute(keccak_state *state, unsigned lanes) {
    (lanes > 4 ? keccak_rounds_x8 : keccak_rounds_x4)(state);
}

#else

#define WORD_LANES 1
#include "hash/keccak_rounds.h"
#if KECCAK_LANES > 1
#define WORD_LANES KECCAK_LANES
#include "hash/keccak_rounds.h"
#endif

void keccak_permute(keccak_state *state, unsigned lanes) {
    if (lanes == 1) {
        keccak_rounds_x1(state);
        return;
    }
    PASTE(keccak_rounds_x, KECCAK_LANES)(state);
}

#endif

#define WORD_LANES KECCAK_LANES

/* Words move between rows and lanes in squares of this size, and one by one where that is less. */
#define TILE KECCAK_LANES

#if KECCAK_LANES > 1
#define TRANSPOSE(square) TRANSPOSE_BIT(square, 4) TRANSPOSE_BIT(square, 2) TRANSPOSE_BIT(square, 1)
#else
#define TRANSPOSE(square)
#endif

INLINE uint64_t word_at(const uint8_t *bytes) {
    uint64_t value = 0;
    memcpy(&value, bytes, sizeof value);
    return value;
}

void keccak_xor_in(keccak_word *to, unsigned lanes, const uint8_t *const *rows, size_t offset,
                   size_t count) {
    if (lanes == 1) {
        for (size_t i = 0; i < count; i++) {
            to[i] ^= word_at(rows[0] + offset + (8 * i));
        }
        return;
    }
    const uint8_t *from[KECCAK_LANES];
    FOR_RANGE (lane, KECCAK_LANES) {
        from[lane] = rows[(unsigned)lane < lanes ? lane : 0] + offset;
    }
    size_t i = 0;
    for (; i + TILE <= count; i += TILE) {
        words square[TILE];
        FOR_RANGE (lane, TILE) {
            memcpy(&square[lane], from[lane] + (8 * i), sizeof(words));
        }
        TRANSPOSE(square)
        FOR_RANGE (j, TILE) {
            to[i + j] ^= (keccak_word)square[j];
        }
    }
#if KECCAK_LANES > 1
#define WORD_OF(at, lane) word_at(from[lane] + (8 * (at)))
    for (; i < count; i++) {
        to[i] ^= (keccak_word){EACH_LANE(WORD_OF, i)};
    }
#endif
}

void keccak_copy_out(const keccak_word *from, unsigned lanes, uint8_t *const *rows, size_t offset,
                     size_t count) {
    size_t i = 0;
    /* The last square steps back rather than write past the end. */
    for (; lanes > 1 && count >= TILE && i + (TILE / 4) < count; i += TILE) {
        const size_t first = i + TILE <= count ? i : count - TILE;
        words square[TILE];
        FOR_RANGE (j, TILE) {
            memcpy(&square[j], &from[first + j], sizeof(words));
        }
        TRANSPOSE(square)
        FOR_RANGE (lane, TILE) {
            if ((unsigned)lane < lanes) {
                memcpy(rows[lane] + offset + (8 * first), &square[lane], sizeof(words));
            }
        }
    }
    for (unsigned lane = 0; i < count && lane < lanes; lane++) {
        uint8_t *row = rows[lane] + offset;
        for (size_t j = i; j < count; j++) {
            memcpy(row + (8 * j), (const uint8_t *)&from[j] + ((size_t)8 * lane), 8);
        }
    }
}

void keccak_absorb(keccak_state *state, unsigned lanes, size_t rate_words, size_t used_words,
                   const uint8_t *const *rows, size_t len, uint8_t pad) {
    size_t done = 0;
    while ((len - done) / 8 >= rate_words - used_words) {
        keccak_xor_in(state->word + used_words, lanes, rows, done, rate_words - used_words);
        keccak_permute(state, lanes);
        done += 8 * (rate_words - used_words);
        used_words = 0;
    }
    const size_t left = len - done;
    if (left >= 8) {
        keccak_xor_in(state->word + used_words, lanes, rows, done, left / 8);
    }
    for (size_t byte = 0; byte < left % 8; byte++) {
        keccak_word last = {0};
        for (unsigned lane = 0; lane < lanes; lane++) {
            last[lane] = rows[lane][len - (left % 8) + byte];
        }
        state->word[used_words + (left / 8)] ^= last << (8 * byte);
    }
    keccak_pad(state, rate_words, (8 * used_words) + left, pad);
}

void keccak_squeeze(keccak_state *state, unsigned lanes, size_t rate_words, uint8_t *const *rows,
                    size_t offset, size_t count) {
    for (size_t done = 0; done < count; done += rate_words) {
        const size_t left = count - done;
        keccak_permute(state, lanes);
        keccak_copy_out(state->word, lanes, rows, offset + (8 * done),
                        left < rate_words ? left : rate_words);
    }
}
