/* Public keys of X25519 and X448 in four ways. The three-point ladder computes h (S + (k / h) B),
 * for a point S of order 4 that the cofactor h removes: no step can then meet the identity. */
#include "fixed_base/keys.h"

#include "generated/fixed_base.h"
#include "scheme/ladder/ladder.h"

static const base_curve CURVES[] = {
    [ECC_MONTGOMERY_25519] = {"X25519", ECC_MONTGOMERY_25519, ECC_X25519, &ecc_curve25519, 99.4,
                              34.5},
    [ECC_MONTGOMERY_448] = {"X448", ECC_MONTGOMERY_448, ECC_X448, &ecc_curve448, 364.2, 107.7},
};

static ecc_bytes sized(const key_batch *batch, const void *bytes) {
    return (ecc_bytes){bytes, batch->on->curve->field_bytes};
}

void ecc_lab_key_batch(key_batch *batch, ecc_engine *engine, ecc_montgomery_id id) {
    const base_curve *on = &CURVES[id];
    *batch = (key_batch){.engine = engine, .on = on, .n = MOST_KEYS};
    ecc_lab_fill(batch->private_keys[0], sizeof batch->private_keys, on->id);
    ecc_ladder_table_job job = {.q = sized(batch, &BASE_POINT[on->id]), .table = batch->table_room};
    ecc_ladder_table(engine, on->id, &job, 1);
    batch->table = (ecc_bytes){job.table, ecc_montgomery_sizes_of(on->id).table};
}

static void by_montgomery_ladder(void *state) {
    key_batch *batch = state;
    ecc_dh_shared_job jobs[MOST_KEYS];
    for (size_t i = 0; i < batch->n; i++) {
        jobs[i] = (ecc_dh_shared_job){.private_key = sized(batch, batch->private_keys[i]),
                                      .peer_public_key = sized(batch, &BASE_POINT[batch->on->id]),
                                      .shared_secret = batch->public_keys[i]};
    }
    ecc_dh_shared(batch->engine, batch->on->dh, jobs, batch->n);
}

static void clamp_and_divide(const rfc7748_curve *curve, scalar *k, const uint8_t *private_key) {
    *k = (scalar){{0}};
    clamp_scalar(curve, k, private_key);
    for (int i = 0; i + 1 < SCALAR_MAX_WORDS; i++) {
        k->word[i] =
            (k->word[i] >> curve->cofactor_bits) | (k->word[i + 1] << (64 - curve->cofactor_bits));
    }
}

static void by_three_points(key_batch *batch, bool precomputed) {
    const ecc_montgomery_id id = batch->on->id;
    ecc_three_point_job jobs[MOST_KEYS];
    scalar quotients[MOST_KEYS];
    for (size_t i = 0; i < batch->n; i++) {
        clamp_and_divide(batch->on->curve, &quotients[i], batch->private_keys[i]);
        jobs[i] = (ecc_three_point_job){
            .scalar = sized(batch, &quotients[i]),
            .p = sized(batch, &POINT_OF_ORDER_FOUR[id]),
            .q = precomputed ? batch->table : sized(batch, &BASE_POINT[id]),
            .difference = sized(batch, &THEIR_DIFFERENCE[id]),
            .times_cofactor = true,
            .sum = batch->public_keys[i],
        };
    }
    const ladder_form papers = {.from_tables = precomputed, .incomplete = true};
    ecc_three_point_in_form(batch->engine, id, papers, jobs, batch->n);
}

static void by_three_point_ladder(void *state) {
    by_three_points(state, false);
}

static void by_precomputed_ladder(void *state) {
    by_three_points(state, true);
}

static void by_edwards_table(void *state) {
    key_batch *batch = state;
    ecc_dh_keygen_job jobs[MOST_KEYS];
    for (size_t i = 0; i < batch->n; i++) {
        jobs[i] = (ecc_dh_keygen_job){.private_key = sized(batch, batch->private_keys[i]),
                                      .public_key = batch->public_keys[i]};
    }
    ecc_dh_keygen(batch->engine, batch->on->dh, jobs, batch->n);
}

void (*const ecc_lab_key_ways[METHODS])(void *state) = {by_montgomery_ladder, by_three_point_ladder,
                                                        by_precomputed_ladder, by_edwards_table};

static const size_t KEY_COUNTS[] = {1, MOST_KEYS};

static void check(const ecc_lab_host *host) {
    for (size_t c = 0; c < COUNT_OF(CURVES); c++) {
        key_batch batch;
        uint8_t expected[MOST_KEYS][MOST_BYTES];
        ecc_lab_key_batch(&batch, host->engine, CURVES[c].id);
        by_edwards_table(&batch);
        memcpy(expected, batch.public_keys, sizeof expected);
        for (size_t count = 0; count < COUNT_OF(KEY_COUNTS); count++) {
            batch.n = KEY_COUNTS[count];
            for (size_t way = 0; way + 1 < METHODS; way++) {
                memset(batch.public_keys, 0, sizeof batch.public_keys);
                ecc_lab_key_ways[way](&batch);
                lab_check(host, memcmp(batch.public_keys, expected, batch.n * MOST_BYTES) == 0,
                          "every ladder gives the public keys that the Edwards table gives");
            }
        }
    }
}

static void measure(const ecc_lab_host *host) {
    LAB_TABLE(host, "A public key, in thousands of cycles", "curve", "keys a call", "Montgomery",
              "three-point", "precomputed", "Edwards table", "paper, ladder", "paper, key");
    for (size_t c = 0; c < COUNT_OF(CURVES); c++) {
        key_batch batch;
        ecc_lab_key_batch(&batch, host->engine, CURVES[c].id);
        for (size_t count = 0; count < COUNT_OF(KEY_COUNTS); count++) {
            ecc_lab_trial trials[METHODS];
            double nanos[METHODS];
            batch.n = KEY_COUNTS[count];
            for (size_t way = 0; way < METHODS; way++) {
                trials[way] = (ecc_lab_trial){ecc_lab_key_ways[way], &batch};
            }
            lab_race(host, trials, nanos, METHODS);
            const double n = (double)batch.n;
            LAB_ROW(host, lab_text(CURVES[c].name), lab_number(n, 0),
                    lab_kilocycles(host, nanos[0] / n), lab_kilocycles(host, nanos[1] / n),
                    lab_kilocycles(host, nanos[2] / n), lab_kilocycles(host, nanos[3] / n),
                    lab_number(batch.n == 1 ? CURVES[c].paper_ladder : NAN, 1),
                    lab_number(batch.n == 1 ? CURVES[c].paper_key : NAN, 1));
        }
    }
    lab_note(host, "The paper's figures (Table 2, Skylake) are for a shared secret, and for a key "
                   "by its Edwards table.");
    lab_note(host, "On vectors, a lone key takes three rounds of products a bit on every ladder.");
}

const ecc_lab_experiment ecc_lab_fixed_base = {
    .name = "fixed-base",
    .summary = "X25519 and X448 keys by the precomputed ladder, beside the Edwards table",
    .paper = PAPER_SIMD,
    .check = check,
    .measure = measure,
};
