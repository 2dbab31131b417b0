/* XMSS. A whole tree would take too long here, so the siblings on a path are made up. */
#ifndef ECC_TESTS_WORKLOADS_XMSS_H
#define ECC_TESTS_WORKLOADS_XMSS_H

#include <string.h>

#include "trial.h"

#define XMSS_NODE ((size_t)ECC_XMSS_NODE_BYTES)

static ecc_xmss_key *new_xmss_key(trial *t, bool secret) {
    ecc_xmss_key *key = (ecc_xmss_key *)new_region(t, PUBLIC_INPUT, sizeof *key);
    if (secret) {
        mark_region(t, SECRET_INPUT, key->secret_seed, XMSS_NODE);
        mark_region(t, SECRET_INPUT, key->prf_key, XMSS_NODE);
    }
    return key;
}

static void prepare_xmss_leaves(trial *t, ecc_xmss_set set, ecc_xmss_leaves_job *job) {
    job->key = new_xmss_key(t, true);
    job->row = (ecc_xmss_row){.layer = spoil_early(t) ? ecc_xmss_sizes_of(set).layers : 0,
                              .first = t->job % 16,
                              .count = t->job == 3 ? 2 : 1};
    job->nodes = new_region(t, PUBLIC_OUTPUT, job->row.count * XMSS_NODE);
}
WORKLOAD(xmss_leaves, ecc_xmss_leaves_job);

static void prepare_xmss_parents(trial *t, ecc_xmss_set set, ecc_xmss_parents_job *job) {
    (void)set;
    job->public_seed = public_bytes(t, XMSS_NODE).data;
    job->row = (ecc_xmss_row){.height = !spoil_early(t), .first = 5, .count = 1 + (t->job % 35)};
    job->children = public_bytes(t, 2 * XMSS_NODE * job->row.count).data;
    job->nodes = new_region(t, PUBLIC_OUTPUT, job->row.count * XMSS_NODE);
}
WORKLOAD(xmss_parents, ecc_xmss_parents_job);

static ecc_xmss_sign_job new_xmss_signing(trial *t, ecc_xmss_sizes sizes, bool secret) {
    const uint32_t height = sizes.layers * sizes.tree_height;
    ecc_xmss_sign_job job = {.key = new_xmss_key(t, secret)};
    job.index = trial_random(t) >> (64 - height);
    job.paths = public_bytes(t, height * XMSS_NODE).data;
    job.message = public_bytes(t, message_length(t));
    job.signature = new_region(t, secret ? PUBLIC_OUTPUT : PUBLIC_INPUT, sizes.signature_bytes);
    return job;
}

static void prepare_xmss_sign(trial *t, ecc_xmss_set set, ecc_xmss_sign_job *job) {
    const ecc_xmss_sizes sizes = ecc_xmss_sizes_of(set);
    *job = new_xmss_signing(t, sizes, true);
    job->roots = public_bytes(t, sizes.layers * XMSS_NODE).data;
    job->index |= (uint64_t)spoil_early(t) << (sizes.layers * sizes.tree_height);
}
WORKLOAD(xmss_sign, ecc_xmss_sign_job);

/* The root that the job's leaf and its made-up path lead to in `layer`. */
static void find_xmss_root(trial *t, ecc_xmss_set set, const ecc_xmss_sign_job *job, uint32_t layer,
                           uint8_t *root) {
    const uint32_t height = ecc_xmss_sizes_of(set).tree_height;
    const uint64_t position = job->index >> (layer * height);
    ecc_xmss_row row = {layer, position >> height, 0, position & ((1U << height) - 1), 1};
    ecc_xmss_leaves(&t->setup, set, &(ecc_xmss_leaves_job){job->key, row, root, ECC_OK}, 1);
    while (row.height < height) {
        uint8_t children[2 * XMSS_NODE];
        const uint8_t *sibling = job->paths + (((layer * height) + row.height) * XMSS_NODE);
        memcpy(children + (row.first % 2 * XMSS_NODE), root, XMSS_NODE);
        memcpy(children + ((row.first + 1) % 2 * XMSS_NODE), sibling, XMSS_NODE);
        row.height++;
        row.first /= 2;
        ecc_xmss_parents_job parent = {job->key->public_seed, row, children, root, ECC_OK};
        ecc_xmss_parents(&t->setup, set, &parent, 1);
    }
}

static void prepare_xmss_verify(trial *t, ecc_xmss_set set, ecc_xmss_verify_job *job) {
    const ecc_xmss_sizes sizes = ecc_xmss_sizes_of(set);
    ecc_xmss_sign_job signing = new_xmss_signing(t, sizes, false);
    uint8_t *roots = new_region(t, PUBLIC_INPUT, sizes.layers * XMSS_NODE);
    for (uint32_t layer = 0; layer < sizes.layers; layer++) {
        find_xmss_root(t, set, &signing, layer, roots + (layer * XMSS_NODE));
    }
    signing.roots = roots;
    ecc_xmss_sign(&t->setup, set, &signing, 1);
    signing.signature[100] ^= spoil_late(t);

    uint8_t *public_key = new_region(t, PUBLIC_INPUT, ECC_XMSS_PUBLIC_KEY_BYTES);
    const uint32_t oid = __builtin_bswap32(sizes.oid);
    memcpy(public_key, &oid, sizeof oid);
    memcpy(public_key + sizeof oid, roots + ((sizes.layers - 1) * XMSS_NODE), XMSS_NODE);
    memcpy(public_key + sizeof oid + XMSS_NODE, signing.key->public_seed, XMSS_NODE);
    job->public_key = (ecc_bytes){public_key, ECC_XMSS_PUBLIC_KEY_BYTES};
    job->message = signing.message;
    job->signature = (ecc_bytes){signing.signature, sizes.signature_bytes - spoil_early(t)};
}
WORKLOAD(xmss_verify, ecc_xmss_verify_job);

/* clang-format off */
/* A set only bounds two public loops, so one with a single layer and one with two stand for all
 * eleven. */
#define XMSS_ROWS                                                                                  \
    ROW(xmss_leaves, ECC_XMSS_SHA2_10_256), ROW(xmss_parents, ECC_XMSS_SHA2_10_256),               \
    ROW(xmss_sign, ECC_XMSSMT_SHA2_20_2_256), ROW(xmss_verify, ECC_XMSS_SHA2_10_256)
/* clang-format on */

#endif
