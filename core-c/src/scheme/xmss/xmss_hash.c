#include "scheme/xmss/xmss_hash.h"

#include <string.h>

#include "base/variant.h"
#include "generated/sha2_states.h"

DECLARE_VARIANTS(halves_driver, halves)
static const halves_driver *const DRIVERS[VARIANT_COUNT] = VARIANTS_OF(halves);

enum { ADDRESS_STEP = 6, ADDRESS_KEY_OR_MASK = 7 };

INLINE half_block read_half(const uint8_t *bytes) {
    half_block half;
    FOR_RANGE (i, HALF_WORDS) {
        memcpy(&half.word[i], bytes + ((size_t)4 * i), 4);
        half.word[i] = __builtin_bswap32(half.word[i]);
    }
    return half;
}

INLINE uint32_t *cell_of(const xmss_hasher *hasher, lane_halves *halves, size_t lane, size_t word) {
    return &halves->cell[(lane * hasher->with->lane_stride) + (word * hasher->with->word_stride)];
}

INLINE void put(const xmss_hasher *hasher, lane_halves *halves, size_t lane, half_block half) {
    uint32_t *first = cell_of(hasher, halves, lane, 0);
    const size_t stride = hasher->with->word_stride;
    FOR_RANGE (i, HALF_WORDS) {
        first[i * stride] = half.word[i];
    }
}

INLINE void take(const xmss_hasher *hasher, lane_halves *halves, size_t lane, uint8_t *bytes) {
    const uint32_t *first = cell_of(hasher, halves, lane, 0);
    const size_t stride = hasher->with->word_stride;
    FOR_RANGE (i, HALF_WORDS) {
        const uint32_t word = __builtin_bswap32(first[i * stride]);
        memcpy(bytes + ((size_t)4 * i), &word, 4);
    }
}

NOINLINE void spread(const xmss_hasher *hasher, lane_halves *halves, half_block half) {
    for (size_t lane = 0; lane < hasher->with->lanes; lane++) {
        put(hasher, halves, lane, half);
    }
}

static const halves_compressor *widest_for(const ecc_engine *engine) {
    const halves_compressor *with = DRIVERS[engine->variant]->ranked();
    /* The highest limit, 8, is no limit. */
    while (engine->max_lanes < 8 && with->lanes > engine->max_lanes) {
        with++;
    }
    return with;
}

unsigned ecc_xmss_lanes(const ecc_engine *engine) {
    return widest_for(engine)->lanes;
}

/* Zeroing gives idle lanes something public to work on. */
void ecc_xmss_hasher_init(xmss_hasher *hasher, const ecc_engine *engine) {
    memset(hasher, 0, offsetof(xmss_hasher, pairs));
    hasher->widest = widest_for(engine);
}

/* Picks the compressor for `jobs` hashes, and returns how many of them it takes at once. */
static size_t choose_width(xmss_hasher *hasher, size_t jobs) {
    const halves_compressor *with = hasher->widest;
    while (with->fewest_jobs > jobs) {
        with++;
    }
    if (with != hasher->with) {
        const uint32_t end = 0x80000000;
        hasher->with = with;
        spread(hasher, &hasher->initial, read_half(SHA2_INITIAL[ECC_SHA256]->bytes));
        spread(hasher, &hasher->chain_domain, (half_block){{[7] = DOMAIN_CHAIN}});
        spread(hasher, &hasher->pair_domain, (half_block){{[7] = DOMAIN_PAIR}});
        spread(hasher, &hasher->pad_96, (half_block){{[0] = end, [7] = 96 * 8}});
        spread(hasher, &hasher->pad_128[0], (half_block){{[0] = end}});
        spread(hasher, &hasher->pad_128[1], (half_block){{[7] = 128 * 8}});
    }
    return jobs < with->lanes ? jobs : with->lanes;
}

half_block ecc_xmss_midstate(xmss_hasher *hasher, xmss_domain domain, const uint8_t *key) {
    uint8_t state[NODE];
    choose_width(hasher, 1);
    put(hasher, &hasher->mask, 0, (half_block){{[7] = domain}});
    put(hasher, &hasher->key, 0, read_half(key));
    hasher->with->compress(&hasher->key, &hasher->initial, &hasher->mask, &hasher->key);
    take(hasher, &hasher->key, 0, state);
    return read_half(state);
}

/* PRF of each lane's address: 0 gives the key, 1 and 2 the masks. */
static void prf(xmss_hasher *hasher, lane_halves *out, uint32_t key_or_mask) {
    const halves_compressor with = *hasher->with;
    uint32_t *first = cell_of(hasher, &hasher->address, 0, ADDRESS_KEY_OR_MASK);
    for (size_t lane = 0; lane < with.lanes; lane++) {
        first[lane * with.lane_stride] = key_or_mask;
    }
    with.compress(out, &hasher->prf, &hasher->address, &hasher->pad_96);
}

/* Masks the first `inputs` values, and leaves the state after the domain and the key in `key`. */
static void key_and_mask(xmss_hasher *hasher, const lane_halves *domain, uint32_t inputs) {
    typedef uint32_t four_words __attribute__((vector_size(16)));
    const size_t count = (size_t)2 * hasher->with->lanes;
    prf(hasher, &hasher->key, 0);
    for (uint32_t input = 0; input < inputs; input++) {
        prf(hasher, &hasher->mask, 1 + input);
        for (size_t i = 0; i < count; i++) {
            ((four_words *)hasher->value[input].cell)[i] ^= ((four_words *)hasher->mask.cell)[i];
        }
    }
    hasher->with->compress(&hasher->key, &hasher->initial, domain, &hasher->key);
}

/* Ends a hash of 128 bytes, whose first block left `state`, and puts it in `key`. */
static void finish_128(xmss_hasher *hasher, const lane_halves *state) {
    halves_function *compress = hasher->with->compress;
    compress(&hasher->key, state, &hasher->value[0], &hasher->value[1]);
    compress(&hasher->key, &hasher->key, &hasher->pad_128[0], &hasher->pad_128[1]);
}

void ecc_wots_secrets(xmss_hasher *hasher, const half_block *keygen, const uint8_t *public_seed,
                      const wots_key *keys, size_t n) {
    const size_t lanes = choose_width(hasher, n * WOTS_CHAINS);
    spread(hasher, &hasher->prf, *keygen);
    spread(hasher, &hasher->value[0], read_half(public_seed));
    uint8_t *out[HASH_MAX_LANES];
    size_t used = 0;
    for (const wots_key *key = keys; key < keys + n; key++) {
        for (uint32_t chain = 0; chain < WOTS_CHAINS; chain++) {
            put(hasher, &hasher->value[1], used,
                xmss_address(&key->tree, ADDRESS_CHAIN, key->leaf, chain, 0));
            out[used++] = key->values + (chain * NODE);
            if (used == lanes || (key + 1 == keys + n && chain + 1 == WOTS_CHAINS)) {
                finish_128(hasher, &hasher->prf);
                for (; used > 0; used--) {
                    take(hasher, &hasher->key, used - 1, out[used - 1]);
                }
            }
        }
    }
}

/* The chains that have steps to go, a list for each length. An entry is 128 * key + chain + 1. */
typedef struct {
    uint16_t first[WOTS_STEPS + 1];
    uint16_t next[(WOTS_GROUP * 128) + 1];
    unsigned longest;
} chain_queue;

static void sort_chains(chain_queue *queue, const wots_key *keys, size_t n) {
    memset(queue->first, 0, sizeof queue->first);
    queue->longest = WOTS_STEPS;
    for (size_t key = 0; key < n; key++) {
        for (size_t chain = 0; chain < WOTS_CHAINS; chain++) {
            const size_t entry = (128 * key) + chain + 1;
            uint16_t *first = &queue->first[keys[key].steps[chain]];
            queue->next[entry] = *first;
            *first = (uint16_t)entry;
        }
    }
}

/* Gives `lane` the longest chain that waits, so that the lanes end together. Returns its steps, or
 * 0 if there is none. */
static unsigned start_chain(xmss_hasher *hasher, chain_queue *queue, const wots_key *keys,
                            size_t lane, uint8_t **out) {
    while (queue->longest > 0 && queue->first[queue->longest] == 0) {
        queue->longest--;
    }
    if (queue->longest > 0) {
        const unsigned entry = queue->first[queue->longest];
        const wots_key *key = &keys[(entry - 1) >> 7];
        const uint32_t chain = (entry - 1) & 127;
        queue->first[queue->longest] = queue->next[entry];
        *out = key->values + (chain * NODE);
        put(hasher, &hasher->prf, lane, key->tree.prf);
        put(hasher, &hasher->address, lane,
            xmss_address(&key->tree, ADDRESS_CHAIN, key->leaf, chain, key->start[chain]));
        put(hasher, &hasher->value[0], lane, read_half(*out));
    }
    return queue->longest;
}

void ecc_wots_walk(xmss_hasher *hasher, const wots_key *keys, size_t n) {
    const size_t lanes = choose_width(hasher, n * WOTS_CHAINS);
    chain_queue queue;
    uint8_t *out[HASH_MAX_LANES];
    unsigned left[HASH_MAX_LANES];
    size_t busy = 0;
    sort_chains(&queue, keys, n);
    for (size_t lane = 0; lane < lanes; lane++) {
        left[lane] = start_chain(hasher, &queue, keys, lane, &out[lane]);
        busy += left[lane] > 0;
    }
    while (busy > 0) {
        key_and_mask(hasher, &hasher->chain_domain, 1);
        hasher->with->compress(&hasher->value[0], &hasher->key, &hasher->value[0], &hasher->pad_96);
        for (size_t lane = 0; lane < lanes; lane++) {
            if (left[lane] > 1) {
                left[lane]--;
                ++*cell_of(hasher, &hasher->address, lane, ADDRESS_STEP);
            } else if (left[lane] == 1) {
                take(hasher, &hasher->value[0], lane, out[lane]);
                left[lane] = start_chain(hasher, &queue, keys, lane, &out[lane]);
                busy -= left[lane] == 0;
            }
        }
    }
}

void ecc_xmss_flush(xmss_hasher *hasher) {
    for (const node_pair *pairs = hasher->pairs; hasher->waiting > 0;) {
        const size_t lanes = choose_width(hasher, hasher->waiting);
        for (size_t lane = 0; lane < lanes; lane++) {
            put(hasher, &hasher->prf, lane, *pairs[lane].prf);
            put(hasher, &hasher->address, lane, pairs[lane].address);
            put(hasher, &hasher->value[0], lane, read_half(pairs[lane].left));
            put(hasher, &hasher->value[1], lane, read_half(pairs[lane].right));
        }
        key_and_mask(hasher, &hasher->pair_domain, 2);
        finish_128(hasher, &hasher->key);
        for (size_t lane = 0; lane < lanes; lane++) {
            take(hasher, &hasher->key, lane, pairs[lane].out);
        }
        pairs += lanes;
        hasher->waiting -= lanes;
    }
}

void ecc_xmss_enqueue(xmss_hasher *hasher, node_pair pair) {
    hasher->pairs[hasher->waiting++] = pair;
    if (hasher->waiting == hasher->widest->lanes) {
        ecc_xmss_flush(hasher);
    }
}
