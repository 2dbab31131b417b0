/* Key generation and exchange. */
#ifndef ECC_TESTS_WORKLOADS_DH_H
#define ECC_TESTS_WORKLOADS_DH_H

#include <string.h>

#include "trial.h"

/* Clearing the first byte puts a big-endian scalar below any group order. */
static ecc_dhkem_key_pair new_key_pair(trial *t, ecc_dh_id curve, region_kind private_kind) {
    const ecc_dh_sizes sizes = ecc_dh_sizes_of(curve);
    uint8_t *private_key = new_region(t, private_kind, sizes.private_key);
    private_key[0] = 0;
    private_key[sizes.private_key - 1] = (private_key[sizes.private_key - 1] & 0x0f) | 1;
    ecc_dh_keygen_job job = {.private_key = {private_key, sizes.private_key},
                             .public_key = new_region(t, PUBLIC_INPUT, sizes.public_key)};
    ecc_dh_keygen(&t->setup, curve, &job, 1);
    if (job.status != ECC_OK) {
        trial_fail(t, "could not make a key pair");
    }
    return (ecc_dhkem_key_pair){job.private_key, {job.public_key, sizes.public_key}};
}

static ecc_dhkem_key_pair own_key_pair(trial *t, ecc_dh_id curve) {
    ecc_dhkem_key_pair pair = new_key_pair(t, curve, SECRET_INPUT);
    pair.private_key.len -= spoil_early(t);
    return pair;
}

/* Zero is of low order on Montgomery curves. On the others, whose keys have a tag and so an odd
 * length, (0, 0) is not on the curve. */
static ecc_bytes peer_key(trial *t, ecc_dh_id curve) {
    if (spoil_late(t)) {
        const size_t len = ecc_dh_sizes_of(curve).public_key;
        uint8_t *key = memset(new_region(t, PUBLIC_INPUT, len), 0, len);
        key[0] = len % 2 == 1 ? 4 : 0;
        return (ecc_bytes){key, len};
    }
    return new_key_pair(t, curve, PUBLIC_INPUT).public_key;
}

/* Compresses every third SEC 1 point, but not (0, 0): some point does have that x. */
static ecc_bytes in_either_form(trial *t, ecc_bytes key) {
    if (key.len % 2 == 0 || key.data[key.len - 1] == 0 || t->job % 3 != 0) {
        return key;
    }
    const size_t len = (key.len + 1) / 2;
    uint8_t *compressed = memcpy(new_region(t, PUBLIC_INPUT, len), key.data, len);
    compressed[0] = 2 + (key.data[key.len - 1] & 1);
    return (ecc_bytes){compressed, len};
}

static void prepare_dh_keygen(trial *t, ecc_dh_id curve, ecc_dh_keygen_job *job) {
    job->private_key = own_key_pair(t, curve).private_key;
    job->public_key = new_region(t, PUBLIC_OUTPUT, ecc_dh_sizes_of(curve).public_key);
}
WORKLOAD(dh_keygen, ecc_dh_keygen_job);

static void prepare_dh_normalize(trial *t, ecc_dh_id curve, ecc_dh_normalize_job *job) {
    job->given = in_either_form(t, new_key_pair(t, curve, PUBLIC_INPUT).public_key);
    job->given.len -= spoil_early(t);
    job->public_key = new_region(t, PUBLIC_OUTPUT, ecc_dh_sizes_of(curve).public_key);
}
WORKLOAD(dh_normalize, ecc_dh_normalize_job);

static void prepare_dh_shared(trial *t, ecc_dh_id curve, ecc_dh_shared_job *job) {
    job->private_key = own_key_pair(t, curve).private_key;
    job->peer_public_key = in_either_form(t, peer_key(t, curve));
    job->shared_secret = new_region(t, SECRET_OUTPUT, ecc_dh_sizes_of(curve).shared_secret);
}
WORKLOAD(dh_shared, ecc_dh_shared_job);

/* clang-format off */
#define EXCHANGE(id) ROW(dh_keygen, id), ROW(dh_normalize, id), ROW(dh_shared, id)
#define DH_ROWS                                                                                    \
    EXCHANGE(ECC_X25519), EXCHANGE(ECC_X448),                                                      \
    EXCHANGE(ECC_ECDH_P256), EXCHANGE(ECC_ECDH_P384),                                              \
    EXCHANGE(ECC_ECDH_P521), EXCHANGE(ECC_ECDH_GLS254),                                            \
    EXCHANGE(ECC_ECDH_SECP256K1)
/* clang-format on */

#endif
