/* The three-point ladder and tripling. */
#ifndef ECC_TESTS_WORKLOADS_LADDER_H
#define ECC_TESTS_WORKLOADS_LADDER_H

#include <string.h>

#include "trial.h"

#define MAX_LADDER_TABLE_BYTES (((8 * ECC_MAX_MONTGOMERY_BYTES) + 1) * ECC_MAX_MONTGOMERY_BYTES)

/* The base point times 256 low + quarters * 2^(n - 2), where a clamped scalar has n bits. */
static ecc_bytes base_multiple(trial *t, ecc_montgomery_id curve, size_t low, int quarters) {
    const size_t len = ecc_montgomery_sizes_of(curve).point;
    const bool small = curve == ECC_MONTGOMERY_25519;
    uint8_t key[ECC_MAX_MONTGOMERY_BYTES] = {0, (uint8_t)low};
    key[len - 1] = (uint8_t)(quarters << (small ? 5 : 6));
    ecc_dh_keygen_job job = {.private_key = {key, len},
                             .public_key = new_region(t, PUBLIC_INPUT, len)};
    ecc_dh_keygen(&t->setup, small ? ECC_X25519 : ECC_X448, &job, 1);
    return (ecc_bytes){job.public_key, len};
}

/* Three times two quarters is twice three, so the difference is a triple. Q is always the same. */
static void prepare_three_point(trial *t, ecc_montgomery_id curve, ecc_three_point_job *job) {
    const size_t len = ecc_montgomery_sizes_of(curve).point;
    ecc_triple_job difference = {.point = base_multiple(t, curve, t->job + 1, 2),
                                 .times = spoil_late(t) ? 2 : 1,
                                 .product = new_region(t, PUBLIC_INPUT, len)};
    ecc_triple(&t->setup, curve, &difference, 1);
    job->scalar = secret_bytes(t, len - spoil_early(t));
    job->p = base_multiple(t, curve, 3 * (t->job + 1), 3);
    job->q = base_multiple(t, curve, 0, 3);
    job->difference = (ecc_bytes){difference.product, len};
    job->times_cofactor = t->job % 3 == 0;
    job->sum = new_region(t, SECRET_OUTPUT, len);
}
WORKLOAD(three_point, ecc_three_point_job);

static void prepare_three_point_fixed(trial *t, ecc_montgomery_id curve, ecc_three_point_job *job) {
    static uint8_t tables[2][MAX_LADDER_TABLE_BYTES];
    const size_t len = ecc_montgomery_sizes_of(curve).table;
    prepare_three_point(t, curve, job);
    if (memcmp(tables[curve], job->q.data, job->q.len) != 0) {
        ecc_ladder_table_job table = {.q = job->q, .table = tables[curve]};
        ecc_ladder_table(&t->setup, curve, &table, 1);
    }
    job->q = (ecc_bytes){memcpy(new_region(t, PUBLIC_INPUT, len), tables[curve], len), len};
}
WORKLOAD(three_point_fixed, ecc_three_point_job);

static void prepare_ladder_table(trial *t, ecc_montgomery_id curve, ecc_ladder_table_job *job) {
    const ecc_montgomery_sizes sizes = ecc_montgomery_sizes_of(curve);
    uint8_t *q = new_region(t, PUBLIC_INPUT, sizes.point);
    if (spoil_late(t)) {
        memset(q, 0, sizes.point);
    }
    job->q = (ecc_bytes){q, sizes.point - spoil_early(t)};
    job->table = new_region(t, PUBLIC_OUTPUT, sizes.table);
}
WORKLOAD(ladder_table, ecc_ladder_table_job);

static void prepare_triple(trial *t, ecc_montgomery_id curve, ecc_triple_job *job) {
    const size_t len = ecc_montgomery_sizes_of(curve).point;
    job->point = secret_bytes(t, len - spoil_early(t));
    job->times = 1 + (t->job % 3);
    job->product = new_region(t, SECRET_OUTPUT, len);
}
WORKLOAD(triple, ecc_triple_job);

/* clang-format off */
#define LADDER(id)                                                                                 \
    ROW(three_point, id), ROW(three_point_fixed, id), LAYERED_ROW(ladder_table, id), ROW(triple, id)
#define LADDER_ROWS                                                                                \
    LADDER(ECC_MONTGOMERY_25519), LADDER(ECC_MONTGOMERY_448)
/* clang-format on */

#endif
