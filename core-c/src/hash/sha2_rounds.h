/* The rounds of SHA-2 (FIPS 180-4, 6.2.2 and 6.4.2) for both word sizes, at the width WORD_LANES.
 * A template like simd/words.h. */
#include "simd/words.h"

#ifndef ECC_HASH_SHA2_ROUNDS_H
#define ECC_HASH_SHA2_ROUNDS_H

#include "generated/hash_rounds.h"

#if WORD_BITS == 32
#define ROUND_CONSTANTS SHA256_ROUND_CONSTANTS
#define BY_SIZE(in_sha256, in_sha512) (in_sha256)
#else
#define ROUND_CONSTANTS SHA512_ROUND_CONSTANTS
#define BY_SIZE(in_sha256, in_sha512) (in_sha512)
#endif

#define ROUNDS ((int)COUNT_OF(ROUND_CONSTANTS))
#define BLOCK_BYTES (16 * sizeof(word))
#define ROTATED(x, in_sha256, in_sha512) words_rotate_right(x, BY_SIZE(in_sha256, in_sha512))

#define sha2_round AT_WIDTH(sha2_round)
#define sha2_next_word AT_WIDTH(sha2_next_word)
#define sha2_rounds AT_WIDTH(sha2_rounds)

#endif

/* Round `t`, given W[t] + K[t]. The variables stay in place and their names rotate. */
INLINE void sha2_round(words v[8], int t, words input) {
    const int first = 8 - (t % 8);
    const words a = v[first % 8];
    const words e = v[(first + 4) % 8];
    const words sum0 = words_xor3(ROTATED(a, 2, 28), ROTATED(a, 13, 34), ROTATED(a, 22, 39));
    const words sum1 = words_xor3(ROTATED(e, 6, 14), ROTATED(e, 11, 18), ROTATED(e, 25, 41));
    const words choice = words_choose(e, v[(first + 5) % 8], v[(first + 6) % 8]);
    const words majority = words_majority(a, v[(first + 1) % 8], v[(first + 2) % 8]);
    /* The latest terms come last. That counts where a vector addition takes two cycles. */
    const words t1 =
        words_pin(words_pin(words_pin(v[(first + 7) % 8] + words_pin(input)) + choice) + sum1);
    v[(first + 3) % 8] += t1;
    v[(first + 7) % 8] = t1 + words_pin(majority + sum0);
}

/* W[t + 16] from W[t], W[t + 1], W[t + 9] and W[t + 14]. */
INLINE words sha2_next_word(words w0, words w1, words w9, words w14) {
    return w0 + words_xor3(ROTATED(w1, 7, 1), ROTATED(w1, 18, 8), w1 >> BY_SIZE(3, 7)) + w9 +
           words_xor3(ROTATED(w14, 17, 19), ROTATED(w14, 19, 61), w14 >> BY_SIZE(10, 6));
}

/* Every round of the block `w`, which is used up. */
INLINE void sha2_rounds(words v[8], words w[16]) {
    const word *constants = ROUND_CONSTANTS;
    HIDE(constants); /* or some are copied to the stack on every call */
    for (int left = ROUNDS / 16; left > 1; left--, constants += 16) {
        FOR_RANGE (t, 16) {
            sha2_round(v, t, w[t] + constants[t]);
            w[t] = sha2_next_word(w[t], w[(t + 1) % 16], w[(t + 9) % 16], w[(t + 14) % 16]);
        }
    }
    FOR_RANGE (t, 16) {
        sha2_round(v, t, w[t] + constants[t]);
    }
}
