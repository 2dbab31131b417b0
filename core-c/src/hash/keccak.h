/* Keccak-f[1600] and its sponge (FIPS 202) on states that stay in their lanes, for *_lanes.c files.
 *
 * Each function works on the first `lanes` of the KECCAK_LANES states, at least one, in the fastest
 * way for that count; it may leave anything in the others. Only counts and lengths are public.
 * Nothing here wipes: the calling kernel allows KECCAK_STACK_BYTES for these functions. */
#ifndef ECC_HASH_KECCAK_H
#define ECC_HASH_KECCAK_H

#include "base/kernel.h"
#include "base/variant.h"

#if defined(ECC_AVX512IFMA)
#define KECCAK_LANES 8
#elif defined(ECC_AVX2)
#define KECCAK_LANES 4
#elif defined(ECC_NEON)
#define KECCAK_LANES 2
#else
#define KECCAK_LANES 1
#endif

#define KECCAK_WORDS 25
#define KECCAK_STACK_BYTES (3 * KIB)

/* A block, in words. */
#define SHAKE128_RATE_WORDS 21
#define SHAKE256_RATE_WORDS 17
#define SHA3_256_RATE_WORDS 17
#define SHA3_384_RATE_WORDS 13
#define SHA3_512_RATE_WORDS 9

/* The byte after a message: the function's suffix and the first bit of the padding. */
#define SHAKE_PAD 0x1f
#define SHA3_PAD 0x06
#define KECCAK_PAD 0x01

/* One word of every state. ^ & | >> apply, also with an integer, and [lane] picks one. */
typedef uint64_t keccak_word __attribute__((vector_size(8 * KECCAK_LANES)));

typedef struct {
    keccak_word word[KECCAK_WORDS];
} keccak_state;

#define keccak_permute VARIANT_SYMBOL(keccak_permute)
#define keccak_xor_in VARIANT_SYMBOL(keccak_xor_in)
#define keccak_copy_out VARIANT_SYMBOL(keccak_copy_out)
#define keccak_absorb VARIANT_SYMBOL(keccak_absorb)
#define keccak_squeeze VARIANT_SYMBOL(keccak_squeeze)

void keccak_permute(keccak_state *state, unsigned lanes);

/* Adds `count` words from rows[lane] + offset to to[0 .. count), such as state->word + 4. */
void keccak_xor_in(keccak_word *to, unsigned lanes, const uint8_t *const *rows, size_t offset,
                   size_t count);

/* Writes from[0 .. count) to rows[lane] + offset. */
void keccak_copy_out(const keccak_word *from, unsigned lanes, uint8_t *const *rows, size_t offset,
                     size_t count);

/* Ends a message with `len` bytes from each row, and pads it. The state holds the `used_words`
 * before them, fewer than a block; that is 0 after keccak_clear. The last permutation is left to
 * keccak_squeeze or keccak_permute. */
void keccak_absorb(keccak_state *state, unsigned lanes, size_t rate_words, size_t used_words,
                   const uint8_t *const *rows, size_t len, uint8_t pad);

/* Writes the next `count` words of output to rows[lane] + offset. Each call starts a block, so a
 * stream goes on where it stopped if every count before was a multiple of the rate. */
void keccak_squeeze(keccak_state *state, unsigned lanes, size_t rate_words, uint8_t *const *rows,
                    size_t offset, size_t count);

INLINE void keccak_clear(keccak_state *state) {
    FOR_RANGE (i, KECCAK_WORDS) {
        state->word[i] = (keccak_word){0};
    }
}

/* Pads a message that has `used_bytes`, fewer than a block's, in its last block. */
INLINE void keccak_pad(keccak_state *state, size_t rate_words, size_t used_bytes, uint8_t pad) {
    state->word[used_bytes / 8] ^= (uint64_t)pad << (8 * (used_bytes % 8));
    state->word[rate_words - 1] ^= (uint64_t)1 << 63;
}

#endif
