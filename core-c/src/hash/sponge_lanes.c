/* SHAKE, SHA-3 and Keccak-256 under the driver, for messages of any lengths. */
#include "hash/driver.h"
#include "hash/keccak.h"

#define STATE_BYTES 256

NOINLINE void absorb(uint8_t *const *states, const uint8_t *const *data, size_t blocks,
                     unsigned lanes, size_t rate_words) {
    keccak_state state;
    keccak_clear(&state);
    keccak_xor_in(state.word, lanes, (const uint8_t *const *)states, 0, KECCAK_WORDS);
    for (size_t block = 0; block < blocks; block++) {
        keccak_xor_in(state.word, lanes, data, 8 * block * rate_words, rate_words);
        keccak_permute(&state, lanes);
    }
    keccak_copy_out(state.word, lanes, states, 0, KECCAK_WORDS);
}

#define ABSORB(lanes, rate)                                                                        \
    NOINLINE void absorb_##rate##_x##lanes(uint8_t *const *states, const uint8_t *const *data,     \
                                           size_t blocks) {                                        \
        absorb(states, data, blocks, lanes, rate);                                                 \
    }

#define COMPRESSOR(lanes, rate)                                                                    \
    {lanes, (lanes) == 8 ? 5 : 1 + ((lanes) > 1), absorb_##rate##_x##lanes,                        \
     sizeof(keccak_state) + KECCAK_STACK_BYTES},

#if KECCAK_LANES == 8
#define EACH_WIDTH(F, rate) F(8, rate) F(4, rate) F(1, rate)
#elif KECCAK_LANES == 4
#define EACH_WIDTH(F, rate) F(4, rate) F(1, rate)
#elif KECCAK_LANES == 2
#define EACH_WIDTH(F, rate) F(2, rate) F(1, rate)
#else
#define EACH_WIDTH(F, rate) F(1, rate)
#endif

static uint8_t pad_of(hash_kind kind) {
    if (kind == HASH_SHAKE128 || kind == HASH_SHAKE256) {
        return SHAKE_PAD;
    }
    return kind == HASH_KECCAK_256 ? KECCAK_PAD : SHA3_PAD;
}

/* One driver for each rate, since the driver divides by it. */
#define SPONGE(name, rate)                                                                         \
    EACH_WIDTH(ABSORB, rate)                                                                       \
    static size_t run_##name(const hash_batch *batch, unsigned max_lanes) {                        \
        static const compressor list[] = {EACH_WIDTH(COMPRESSOR, rate)};                           \
        const hash_family family = {.sponge = true,                                                \
                                    .pad = pad_of(batch->kind),                                    \
                                    .block_bytes = (size_t)8 * (rate),                             \
                                    .state_bytes = STATE_BYTES,                                    \
                                    .stage_blocks = 2};                                            \
        return run_batch(family, list, NULL, 0, batch, max_lanes);                                 \
    }                                                                                              \
    const hash_driver VARIANT_SYMBOL(name) = {run_##name};

/* Named after their capacities in bits, as in FIPS 202, 5.2. */
SPONGE(keccak_c256, SHAKE128_RATE_WORDS)
SPONGE(keccak_c512, SHAKE256_RATE_WORDS)
SPONGE(keccak_c768, SHA3_384_RATE_WORDS)
SPONGE(keccak_c1024, SHA3_512_RATE_WORDS)
