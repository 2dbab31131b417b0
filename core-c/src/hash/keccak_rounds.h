/* Keccak-f[1600] (FIPS 202, 3.3) in plain C.
 *
 * A template like simd/words.h: each inclusion defines keccak_rounds_xN for the first
 * N = WORD_LANES states, and undefines WORD_LANES. */
#include "simd/words.h"

#ifndef ECC_HASH_KECCAK_ROUNDS_H
#define ECC_HASH_KECCAK_ROUNDS_H

#include "generated/hash_rounds.h"
#include "hash/keccak.h"

#define keccak_rotate AT_WIDTH(keccak_rotate)
#define keccak_round AT_WIDTH(keccak_round)

#endif

/* To the left. AVX2 has no rotation, but one by whole bytes is a shuffle. */
INLINE words keccak_rotate(words a, int bits) {
#if defined(WORDS_X86) && WORD_LANES == 4
    if (bits == 8 || bits == 56) {
        const uint64_t low = bits == 8 ? 0x0605040302010007 : 0x0007060504030201;
        const uint64_t high = low + 0x0808080808080808;
        return (words)_mm256_shuffle_epi8((__m256i)a, (__m256i)(words){low, high, low, high});
    }
#endif
    return words_rotate_right(a, (64 - bits) % 64);
}

/* Word (x, y) is at x + 5y. `parity` comes in as that of the columns of `in`, and leaves as that of
 * `out`, summed while each row is still in registers. */
INLINE void keccak_round(words *out, const words *in, words *parity, word constant) {
    words theta[5];
    FOR_RANGE (x, 5) {
        theta[x] = parity[(x + 4) % 5] ^ keccak_rotate(parity[(x + 1) % 5], 1);
    }
    FOR_RANGE (y, 5) {
        words row[5];
        FOR_RANGE (x, 5) {
            /* pi brings (x + 3y, x) here, through theta and rho. */
            const int column = (x + (3 * y)) % 5;
            const int from = column + (5 * x);
            row[x] = keccak_rotate(in[from] ^ theta[column], KECCAK_ROTATIONS[from]);
        }
        FOR_RANGE (x, 5) {
            words mixed = words_chi(row[x], row[(x + 1) % 5], row[(x + 2) % 5]);
            if (x + y == 0) {
                mixed ^= constant;
            }
            out[x + (5 * y)] = mixed;
            parity[x] = y == 0 ? mixed : parity[x] ^ mixed;
        }
        KEEP_ORDER();
    }
}

NOINLINE void AT_WIDTH(keccak_rounds)(keccak_state *state) {
    words even[KECCAK_WORDS];
    words odd[KECCAK_WORDS];
    words parity[5];
    FOR_RANGE (i, KECCAK_WORDS) {
        memcpy(&even[i], &state->word[i], sizeof(words));
        parity[i % 5] = i < 5 ? even[i] : parity[i % 5] ^ even[i];
    }
    for (size_t round = 0; round < COUNT_OF(KECCAK_ROUND_CONSTANTS); round += 2) {
        keccak_round(odd, even, parity, KECCAK_ROUND_CONSTANTS[round]);
        keccak_round(even, odd, parity, KECCAK_ROUND_CONSTANTS[round + 1]);
    }
    FOR_RANGE (i, KECCAK_WORDS) {
        memcpy(&state->word[i], &even[i], sizeof(words));
    }
}

#undef WORD_LANES
