/* The keyed hashes of RFC 8391 in lanes: WOTS+ chains and the hash of two nodes. */
#ifndef ECC_SCHEME_XMSS_XMSS_HASH_H
#define ECC_SCHEME_XMSS_XMSS_HASH_H

#include "ecc/xmss.h"
#include "hash/halves.h"

#define NODE ((size_t)ECC_XMSS_NODE_BYTES)
#define WOTS_CHAINS 67
#define WOTS_STEPS 15
#define WOTS_BYTES (WOTS_CHAINS * NODE)

/* The most one-time keys in a call. */
#define WOTS_GROUP HASH_MAX_LANES

/* Each hash starts with one of these as a 32-byte integer. */
typedef enum {
    DOMAIN_CHAIN,
    DOMAIN_PAIR,
    DOMAIN_MESSAGE,
    DOMAIN_PRF,
    DOMAIN_KEYGEN,
} xmss_domain;

typedef struct {
    uint32_t word[HALF_WORDS];
} half_block;

/* A tree, with the state that PRF reaches on its key's public seed. */
typedef struct {
    half_block prf;
    uint32_t layer;
    uint64_t index;
} xmss_tree;

typedef enum {
    ADDRESS_CHAIN,
    ADDRESS_L_TREE,
    ADDRESS_TREE,
} address_type;

/* RFC 8391, 2.5. The last three are the leaf, then the chain and the step or the height and the
 * index. */
static inline half_block xmss_address(const xmss_tree *tree, address_type type, uint32_t leaf,
                                      uint32_t major, uint32_t minor) {
    return (half_block){{tree->layer, (uint32_t)(tree->index >> 32), (uint32_t)tree->index, type,
                         leaf, major, minor, 0}};
}

/* One one-time key. Chain i holds values[i] at step start[i], and is to go steps[i] further. */
typedef struct {
    xmss_tree tree;
    uint32_t leaf;
    uint8_t *values;
    uint8_t start[WOTS_CHAINS];
    uint8_t steps[WOTS_CHAINS];
} wots_key;

typedef struct {
    const half_block *prf;
    half_block address;
    const uint8_t *left;
    const uint8_t *right;
    uint8_t *out;
} node_pair;

typedef struct {
    lane_halves initial, chain_domain, pair_domain, pad_96, pad_128[2]; /* laid out for `with` */
    lane_halves prf, address, key, value[2], mask;
    const halves_compressor *widest;
    const halves_compressor *with;
    size_t waiting;
    node_pair pairs[HASH_MAX_LANES];
} xmss_hasher;

/* The width at which this engine runs chains. */
unsigned ecc_xmss_lanes(const ecc_engine *engine);

void ecc_xmss_hasher_init(xmss_hasher *hasher, const ecc_engine *engine);

/* The state after the first block of every hash in `domain` under `key`. */
half_block ecc_xmss_midstate(xmss_hasher *hasher, xmss_domain domain, const uint8_t *key);

/* Sets every chain to its secret start. `keygen` is the midstate of the secret seed. */
void ecc_wots_secrets(xmss_hasher *hasher, const half_block *keygen, const uint8_t *public_seed,
                      const wots_key *keys, size_t n);

/* Advances every chain. Its `start` and `steps` are public, its value is not. */
void ecc_wots_walk(xmss_hasher *hasher, const wots_key *keys, size_t n);

/* RAND_HASH waits until it can share lanes, or for a flush. A pair's `out` may be an input of its
 * own or of an earlier pair, never of a later one. */
void ecc_xmss_enqueue(xmss_hasher *hasher, node_pair pair);
void ecc_xmss_flush(xmss_hasher *hasher);

#endif
