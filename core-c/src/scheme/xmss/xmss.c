#include "ecc/xmss.h"

#include "base/kernel.h"
#include "base/secret.h"
#include "hash/many.h"
#include "scheme/xmss/xmss_hash.h"

#define OID_BYTES 4
#define MOST_LAYERS 12
_Static_assert(MOST_LAYERS <= WOTS_GROUP, "a signature's one-time keys are walked together");

#define LEAVES_STACK_BYTES (56 * KIB)
#define SIGN_STACK_BYTES (HASH_STACK_BYTES + (16 * KIB))

#define INDEX_BYTES(height, layers) ((layers) == 1 ? 4 : ((height) + 7) / 8)
#define SET(oid, height, layers)                                                                   \
    {oid, layers, (height) / (layers),                                                             \
     INDEX_BYTES(height, layers) + ((1 + ((layers) * WOTS_CHAINS) + (height)) * NODE)}

static const ecc_xmss_sizes SETS[] = {
    [ECC_XMSS_SHA2_10_256] = SET(1, 10, 1),       [ECC_XMSS_SHA2_16_256] = SET(2, 16, 1),
    [ECC_XMSS_SHA2_20_256] = SET(3, 20, 1),       [ECC_XMSSMT_SHA2_20_2_256] = SET(1, 20, 2),
    [ECC_XMSSMT_SHA2_20_4_256] = SET(2, 20, 4),   [ECC_XMSSMT_SHA2_40_2_256] = SET(3, 40, 2),
    [ECC_XMSSMT_SHA2_40_4_256] = SET(4, 40, 4),   [ECC_XMSSMT_SHA2_40_8_256] = SET(5, 40, 8),
    [ECC_XMSSMT_SHA2_60_3_256] = SET(6, 60, 3),   [ECC_XMSSMT_SHA2_60_6_256] = SET(7, 60, 6),
    [ECC_XMSSMT_SHA2_60_12_256] = SET(8, 60, 12),
};

ecc_xmss_sizes ecc_xmss_sizes_of(ecc_xmss_set set) {
    return (size_t)set < COUNT_OF(SETS) ? SETS[set] : (ecc_xmss_sizes){0};
}

static uint32_t total_height(const ecc_xmss_sizes *set) {
    return set->layers * set->tree_height;
}

/* A signature is the index, the randomizer r, then a WOTS+ signature and a path for each layer. */
static size_t index_bytes(const ecc_xmss_sizes *set) {
    return INDEX_BYTES(total_height(set), set->layers);
}

static size_t layer_offset(const ecc_xmss_sizes *set, uint32_t layer) {
    return index_bytes(set) + NODE + (layer * (WOTS_BYTES + (set->tree_height * NODE)));
}

static uint64_t read_integer(const uint8_t *bytes, size_t len) {
    uint64_t value = 0;
    for (size_t i = 0; i < len; i++) {
        value = (value << 8) | bytes[i];
    }
    return value;
}

static void write_integer(uint8_t *bytes, size_t len, uint64_t value) {
    for (; len > 0; value >>= 8) {
        bytes[--len] = (uint8_t)value;
    }
}

static size_t group_size(size_t left) {
    return left < WOTS_GROUP ? left : WOTS_GROUP;
}

/* Runs the shared driver, but reports the width of the hashes rather than a curve's. */
static void run_kernel(ecc_engine *engine, const kernel *entry, ecc_xmss_set set,
                       size_t stack_bytes, void *jobs, size_t n) {
    ecc_engine inner = {.variant = engine->variant, .max_lanes = engine->max_lanes};
    const uint64_t start = engine_now(engine);
    ecc_kernel_run(&inner, entry, (size_t)set < COUNT_OF(SETS) ? &SETS[set] : NULL, stack_bytes,
                   jobs, n);
    size_t ran = 0;
    for (size_t width = 0; width < ECC_WIDTHS; width++) {
        ran += inner.report[width].jobs;
    }
    if (ran > 0) {
        ecc_report_groups(engine, ecc_xmss_lanes(engine), ran, engine_now(engine) - start);
    }
}

/* ltree (RFC 8391, 4.1.5) of each key's chain ends. The leaf is left in its first value. */
static void fold_l_trees(xmss_hasher *hasher, const wots_key *keys, size_t n) {
    for (uint32_t len = WOTS_CHAINS, height = 0; len > 1; len = (len + 1) / 2, height++) {
        for (const wots_key *key = keys; key < keys + n; key++) {
            for (uint32_t i = 0; i < len / 2; i++) {
                const uint8_t *left = key->values + (2 * NODE * i);
                const half_block address =
                    xmss_address(&key->tree, ADDRESS_L_TREE, key->leaf, height, i);
                ecc_xmss_enqueue(hasher, (node_pair){&key->tree.prf, address, left, left + NODE,
                                                     key->values + (NODE * i)});
            }
        }
        ecc_xmss_flush(hasher);
        for (size_t i = 0; i < n && len % 2 == 1; i++) {
            memcpy(keys[i].values + (len / 2 * NODE), keys[i].values + ((len - 1) * NODE), NODE);
        }
    }
}

/* `height` is that of the children, and `index` the parent's. */
static void enqueue_parent(xmss_hasher *hasher, const xmss_tree *tree, uint32_t height,
                           uint32_t index, const uint8_t *left, const uint8_t *right,
                           uint8_t *out) {
    const half_block address = xmss_address(tree, ADDRESS_TREE, 0, height, index);
    ecc_xmss_enqueue(hasher, (node_pair){&tree->prf, address, left, right, out});
}

static ecc_status check_row(const ecc_xmss_sizes *set, ecc_xmss_row row) {
    const bool inside = row.layer < set->layers && row.height <= set->tree_height &&
                        row.tree >> ((set->layers - 1 - row.layer) * set->tree_height) == 0 &&
                        (uint64_t)row.first + row.count <= 1U << (set->tree_height - row.height);
    return inside ? ECC_OK : ECC_XMSS_POSITION;
}

static xmss_tree tree_of(xmss_hasher *hasher, const uint8_t *public_seed, ecc_xmss_row row) {
    return (xmss_tree){ecc_xmss_midstate(hasher, DOMAIN_PRF, public_seed), row.layer, row.tree};
}

static void clear_row(uint8_t *nodes, ecc_xmss_row row) {
    if (row.count > 0) {
        memset(nodes, 0, row.count * NODE);
    }
}

static ecc_status check_leaves(const void *scheme, const void *any) {
    const ecc_xmss_leaves_job *job = any;
    return job->row.height == 0 ? check_row(scheme, job->row) : ECC_XMSS_POSITION;
}

static void make_leaves(xmss_hasher *hasher, const ecc_xmss_leaves_job *job) {
    const xmss_tree tree = tree_of(hasher, job->key->public_seed, job->row);
    const half_block keygen = ecc_xmss_midstate(hasher, DOMAIN_KEYGEN, job->key->secret_seed);
    wots_key keys[WOTS_GROUP];
    uint8_t values[WOTS_GROUP][WOTS_BYTES];
    for (uint32_t done = 0; done < job->row.count; done += WOTS_GROUP) {
        const size_t n = group_size(job->row.count - done);
        for (uint32_t i = 0; i < n; i++) {
            keys[i] = (wots_key){.tree = tree, .leaf = job->row.first + done + i};
            keys[i].values = values[i];
            memset(keys[i].steps, WOTS_STEPS, WOTS_CHAINS);
        }
        ecc_wots_secrets(hasher, &keygen, job->key->public_seed, keys, n);
        ecc_wots_walk(hasher, keys, n);
        fold_l_trees(hasher, keys, n);
        for (size_t i = 0; i < n; i++) {
            memcpy(job->nodes + ((done + i) * NODE), values[i], NODE);
        }
    }
}

static void run_leaves(const void *scheme, chunk_shape shape, void *const *jobs) {
    (void)scheme;
    xmss_hasher hasher;
    ecc_xmss_hasher_init(&hasher, shape.engine);
    for (size_t i = 0; i < shape.n; i++) {
        make_leaves(&hasher, jobs[i]);
    }
}

static void clear_leaves(const void *scheme, void *any) {
    (void)scheme;
    const ecc_xmss_leaves_job *job = any;
    clear_row(job->nodes, job->row);
}

void ecc_xmss_leaves(ecc_engine *engine, ecc_xmss_set set, ecc_xmss_leaves_job *jobs, size_t n) {
    static const kernel LEAVES = {KERNEL_JOB(ecc_xmss_leaves_job), check_leaves, run_leaves,
                                  clear_leaves};
    run_kernel(engine, &LEAVES, set, LEAVES_STACK_BYTES, jobs, n);
}

static ecc_status check_parents(const void *scheme, const void *any) {
    const ecc_xmss_parents_job *job = any;
    return job->row.height > 0 ? check_row(scheme, job->row) : ECC_XMSS_POSITION;
}

static void run_parents(const void *scheme, chunk_shape shape, void *const *jobs) {
    (void)scheme;
    xmss_hasher hasher;
    ecc_xmss_hasher_init(&hasher, shape.engine);
    for (size_t j = 0; j < shape.n; j++) {
        const ecc_xmss_parents_job *job = jobs[j];
        const xmss_tree tree = tree_of(&hasher, job->public_seed, job->row);
        for (uint32_t i = 0; i < job->row.count; i++) {
            const uint8_t *left = job->children + (2 * NODE * i);
            enqueue_parent(&hasher, &tree, job->row.height - 1, job->row.first + i, left,
                           left + NODE, job->nodes + (NODE * i));
        }
        ecc_xmss_flush(&hasher);
    }
}

static void clear_parents(const void *scheme, void *any) {
    (void)scheme;
    const ecc_xmss_parents_job *job = any;
    clear_row(job->nodes, job->row);
}

void ecc_xmss_parents(ecc_engine *engine, ecc_xmss_set set, ecc_xmss_parents_job *jobs, size_t n) {
    static const kernel PARENTS = {KERNEL_JOB(ecc_xmss_parents_job), check_parents, run_parents,
                                   clear_parents};
    run_kernel(engine, &PARENTS, set, 0, jobs, n);
}

/* What H_msg reads before the message. */
typedef struct {
    uint8_t domain[NODE];
    uint8_t randomizer[NODE];
    uint8_t root[NODE];
    uint8_t index[NODE];
} message_prefix;

static void describe_message(message_prefix *prefix, ecc_bytes parts[2], const uint8_t *randomizer,
                             const uint8_t *root, uint64_t index, ecc_bytes message) {
    write_integer(prefix->domain, NODE, DOMAIN_MESSAGE);
    memcpy(prefix->randomizer, randomizer, NODE);
    memcpy(prefix->root, root, NODE);
    write_integer(prefix->index, NODE, index);
    parts[0] = (ecc_bytes){(const uint8_t *)prefix, sizeof *prefix};
    parts[1] = message;
}

/* The base-16 digits of a node, then three of their checksum (RFC 8391, 3.1.5). */
static void wots_digits(uint8_t digits[WOTS_CHAINS], const uint8_t *node) {
    unsigned checksum = 0;
    for (size_t i = 0; i < 2 * NODE; i++) {
        digits[i] = (node[i / 2] >> (i % 2 == 0 ? 4 : 0)) & 15;
        checksum += WOTS_STEPS - digits[i];
    }
    for (size_t i = WOTS_CHAINS; i > 2 * NODE; checksum >>= 4) {
        digits[--i] = checksum & 15;
    }
}

/* The one-time key of `layer` on the way from `index` to the root. */
static wots_key key_on_path(const ecc_xmss_sizes *set, half_block prf, uint64_t index,
                            uint32_t layer, uint8_t *values) {
    const uint64_t position = index >> (layer * set->tree_height);
    return (wots_key){.tree = {prf, layer, position >> set->tree_height},
                      .leaf = (uint32_t)(position & ((1U << set->tree_height) - 1)),
                      .values = values};
}

static ecc_status check_sign(const void *scheme, const void *any) {
    const ecc_xmss_sign_job *job = any;
    return job->index >> total_height(scheme) == 0 ? ECC_OK : ECC_XMSS_POSITION;
}

/* Writes the index and the randomizer, and gives the digest that layer 0 signs. */
NOINLINE void begin_signature(const ecc_engine *engine, const ecc_xmss_sizes *set,
                              const ecc_xmss_sign_job *job, uint8_t digest[NODE]) {
    uint8_t *randomizer = job->signature + index_bytes(set);
    uint8_t domain[NODE];
    uint8_t index[NODE];
    write_integer(domain, NODE, DOMAIN_PRF);
    write_integer(index, NODE, job->index);
    write_integer(job->signature, index_bytes(set), job->index);
    const ecc_bytes prf_parts[] = {{domain, NODE}, {job->key->prf_key, NODE}, {index, NODE}};
    ecc_hash_many(engine, HASH_SHA256, 1, prf_parts, COUNT_OF(prf_parts), randomizer, NODE);
    declassify(randomizer, NODE); /* it is part of the signature */

    message_prefix prefix;
    ecc_bytes parts[2];
    const uint8_t *root = job->roots + ((set->layers - 1) * NODE);
    describe_message(&prefix, parts, randomizer, root, job->index, job->message);
    ecc_hash_many(engine, HASH_SHA256, 1, parts, COUNT_OF(parts), digest, NODE);
}

/* The chains are walked in the signature itself. */
NOINLINE void sign_layers(const ecc_engine *engine, const ecc_xmss_sizes *set,
                          const ecc_xmss_sign_job *job, const uint8_t *digest) {
    xmss_hasher hasher;
    ecc_xmss_hasher_init(&hasher, engine);
    const half_block prf = ecc_xmss_midstate(&hasher, DOMAIN_PRF, job->key->public_seed);
    const half_block keygen = ecc_xmss_midstate(&hasher, DOMAIN_KEYGEN, job->key->secret_seed);
    const size_t path_bytes = set->tree_height * NODE;
    wots_key keys[MOST_LAYERS];
    for (uint32_t layer = 0; layer < set->layers; layer++) {
        uint8_t *out = job->signature + layer_offset(set, layer);
        keys[layer] = key_on_path(set, prf, job->index, layer, out);
        wots_digits(keys[layer].steps, layer == 0 ? digest : job->roots + ((layer - 1) * NODE));
        memcpy(out + WOTS_BYTES, job->paths + (layer * path_bytes), path_bytes);
    }
    ecc_wots_secrets(&hasher, &keygen, job->key->public_seed, keys, set->layers);
    ecc_wots_walk(&hasher, keys, set->layers);
}

static void run_sign(const void *scheme, chunk_shape shape, void *const *jobs) {
    for (size_t i = 0; i < shape.n; i++) {
        uint8_t digest[NODE];
        begin_signature(shape.engine, scheme, jobs[i], digest);
        sign_layers(shape.engine, scheme, jobs[i], digest);
    }
}

static void clear_sign(const void *scheme, void *any) {
    const ecc_xmss_sizes *set = scheme;
    memset(((ecc_xmss_sign_job *)any)->signature, 0, set->signature_bytes);
}

void ecc_xmss_sign(ecc_engine *engine, ecc_xmss_set set, ecc_xmss_sign_job *jobs, size_t n) {
    static const kernel SIGN = {KERNEL_JOB(ecc_xmss_sign_job), check_sign, run_sign, clear_sign};
    run_kernel(engine, &SIGN, set, SIGN_STACK_BYTES, jobs, n);
}

static uint64_t index_of(const ecc_xmss_sizes *set, const ecc_xmss_verify_job *job) {
    return read_integer(job->signature.data, index_bytes(set));
}

static ecc_status check_verify(const void *scheme, const void *any) {
    const ecc_xmss_sizes *set = scheme;
    const ecc_xmss_verify_job *job = any;
    if (job->public_key.len != ECC_XMSS_PUBLIC_KEY_BYTES) {
        return ECC_PUBLIC_KEY_LENGTH;
    }
    if (read_integer(job->public_key.data, OID_BYTES) != set->oid) {
        return ECC_UNSUPPORTED;
    }
    const bool well_formed =
        job->signature.len == set->signature_bytes && index_of(set, job) >> total_height(set) == 0;
    return well_formed ? ECC_OK : ECC_INVALID_SIGNATURE;
}

/* XMSS_rootFromSig (RFC 8391, 4.1.10) in one layer: replaces what each job signed there by the root
 * of its tree. */
static void climb_layer(xmss_hasher *hasher, const ecc_xmss_sizes *set,
                        ecc_xmss_verify_job *const *jobs, size_t n, const half_block *prfs,
                        uint32_t layer, uint8_t (*nodes)[NODE]) {
    const size_t offset = layer_offset(set, layer);
    wots_key keys[WOTS_GROUP];
    uint8_t values[WOTS_GROUP][WOTS_BYTES];
    for (size_t i = 0; i < n; i++) {
        keys[i] = key_on_path(set, prfs[i], index_of(set, jobs[i]), layer, values[i]);
        memcpy(values[i], jobs[i]->signature.data + offset, WOTS_BYTES);
        wots_digits(keys[i].start, nodes[i]);
        for (size_t chain = 0; chain < WOTS_CHAINS; chain++) {
            keys[i].steps[chain] = WOTS_STEPS - keys[i].start[chain];
        }
    }
    ecc_wots_walk(hasher, keys, n);
    fold_l_trees(hasher, keys, n);
    for (uint32_t height = 0; height < set->tree_height; height++) {
        for (size_t i = 0; i < n; i++) {
            const uint8_t *own = height == 0 ? values[i] : nodes[i];
            const uint8_t *other = jobs[i]->signature.data + offset + WOTS_BYTES + (height * NODE);
            const uint32_t index = keys[i].leaf >> height;
            enqueue_parent(hasher, &keys[i].tree, height, index / 2, index % 2 ? other : own,
                           index % 2 ? own : other, nodes[i]);
        }
        ecc_xmss_flush(hasher);
    }
}

static void verify_group(const ecc_engine *engine, const ecc_xmss_sizes *set,
                         ecc_xmss_verify_job *const *jobs, size_t n) {
    xmss_hasher hasher;
    message_prefix prefixes[WOTS_GROUP];
    ecc_bytes parts[WOTS_GROUP][2];
    half_block prfs[WOTS_GROUP];
    uint8_t nodes[WOTS_GROUP][NODE];
    ecc_xmss_hasher_init(&hasher, engine);
    for (size_t i = 0; i < n; i++) {
        const uint8_t *root = jobs[i]->public_key.data + OID_BYTES;
        describe_message(&prefixes[i], parts[i], jobs[i]->signature.data + index_bytes(set), root,
                         index_of(set, jobs[i]), jobs[i]->message);
        prfs[i] = ecc_xmss_midstate(&hasher, DOMAIN_PRF, root + NODE);
    }
    ecc_hash_many(engine, HASH_SHA256, n, (const ecc_bytes *)parts, 2, (uint8_t *)nodes, NODE);
    for (uint32_t layer = 0; layer < set->layers; layer++) {
        climb_layer(&hasher, set, jobs, n, prfs, layer, nodes);
    }
    for (size_t i = 0; i < n; i++) {
        const bool valid = memcmp(nodes[i], prefixes[i].root, NODE) == 0;
        jobs[i]->status = valid ? ECC_OK : ECC_INVALID_SIGNATURE;
    }
}

static void run_verify(const void *scheme, chunk_shape shape, void *const *jobs) {
    for (size_t done = 0; done < shape.n; done += WOTS_GROUP) {
        verify_group(shape.engine, scheme, (ecc_xmss_verify_job *const *)jobs + done,
                     group_size(shape.n - done));
    }
}

void ecc_xmss_verify(ecc_engine *engine, ecc_xmss_set set, ecc_xmss_verify_job *jobs, size_t n) {
    static const kernel VERIFY = {KERNEL_JOB(ecc_xmss_verify_job), check_verify, run_verify, NULL};
    run_kernel(engine, &VERIFY, set, 0, jobs, n);
}
