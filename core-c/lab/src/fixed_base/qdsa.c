/* qDSA's signatures, with the commitment r B by each ladder. All else is the core's signing. */
#include "fixed_base/keys.h"
#include "scheme/eddsa/eddsa.h"

#define KEY_BYTES 32
#define MESSAGE_BYTES 64

typedef struct {
    eddsa_scheme scheme; /* first, so that `commit` finds the rest */
    key_batch *batch;
    size_t way;
    const ecc_eddsa_key *keys;
    uint8_t signatures[MOST_KEYS][2 * KEY_BYTES];
} signer;

/* The private key of X25519 that is r or -r, which give the same u: eight times whichever of r / 8
 * and -r / 8 has bit 251, as clamping sets that. One has, but for one r in 2^126. */
static void as_private_key(uint8_t *private_key, const modulus *order, const scalar *r) {
    scalar k = *r;
    for (int halvings = 0; halvings < 3; halvings++) {
        words_add_masked(order->words, &k, &k, &order->value, mask_from_bit(k.word[0] & 1));
        for (int i = 0; i < order->words; i++) {
            k.word[i] = (k.word[i] >> 1) | (i + 1 < order->words ? k.word[i + 1] << 63 : 0);
        }
    }
    if (!((k.word[3] >> (251 - 192)) & 1)) {
        words_sub(order->words, &k, &order->value, &k);
    }
    for (int doublings = 0; doublings < 3; doublings++) {
        words_add_masked(order->words, &k, &k, &k, UINT64_MAX);
    }
    memcpy(private_key, k.word, KEY_BYTES);
}

static void commit(const eddsa_scheme *scheme, chunk_shape shape, const scalar *nonces,
                   uint8_t *const *commitments) {
    const signer *self = (const signer *)scheme;
    key_batch *batch = self->batch;
    const size_t n = batch->n;
    for (size_t i = 0; i < shape.n; i++) {
        as_private_key(batch->private_keys[i], scheme->order, &nonces[i]);
    }
    batch->n = shape.n;
    ecc_lab_key_ways[self->way](batch);
    batch->n = n;
    for (size_t i = 0; i < shape.n; i++) {
        memcpy(commitments[i], batch->public_keys[i], KEY_BYTES);
    }
}

static void sign(void *state) {
    static const uint8_t MESSAGE[MESSAGE_BYTES];
    signer *self = state;
    ecc_eddsa_sign_job jobs[MOST_KEYS];
    for (size_t i = 0; i < self->batch->n; i++) {
        jobs[i] = (ecc_eddsa_sign_job){.key = &self->keys[i],
                                       .input.message = {MESSAGE, sizeof MESSAGE},
                                       .signature = self->signatures[i]};
    }
    ecc_eddsa_sign_as(self->batch->engine, &self->scheme, jobs, self->batch->n);
}

typedef struct {
    key_batch batch;
    ecc_eddsa_key keys[MOST_KEYS];
    signer by[METHODS];
} signers;

static void set_up(signers *all, ecc_engine *engine, size_t n) {
    ecc_eddsa_keygen_job jobs[MOST_KEYS];
    ecc_lab_key_batch(&all->batch, engine, ECC_MONTGOMERY_25519);
    all->batch.n = n;
    for (size_t i = 0; i < n; i++) {
        jobs[i] = (ecc_eddsa_keygen_job){.private_key = {all->batch.private_keys[i], KEY_BYTES},
                                         .key = &all->keys[i]};
    }
    ecc_eddsa_keygen(engine, ECC_QDSA25519, jobs, n);
    for (size_t way = 0; way < METHODS; way++) {
        all->by[way] = (signer){ecc_qdsa25519, &all->batch, way, all->keys, {{0}}};
        if (way != EDWARDS_TABLE) {
            all->by[way].scheme.commitments = commit;
        }
    }
}

static const size_t COUNTS[] = {1, MOST_KEYS};

static void check(const ecc_lab_host *host) {
    for (size_t row = 0; row < COUNT_OF(COUNTS); row++) {
        signers all;
        set_up(&all, host->engine, COUNTS[row]);
        signer *ours = &all.by[EDWARDS_TABLE];
        sign(ours);
        lab_check(host, memcmp(ours->signatures, all.by[0].signatures, KEY_BYTES) != 0,
                  "the core signs");
        for (size_t way = 0; way < EDWARDS_TABLE; way++) {
            sign(&all.by[way]);
            lab_check(host,
                      memcmp(all.by[way].signatures, ours->signatures, sizeof ours->signatures) ==
                          0,
                      "every ladder gives the signatures that the core gives");
        }
    }
}

static void measure(const ecc_lab_host *host) {
    LAB_TABLE(host, "A signature of 64 bytes, in thousands of cycles", "jobs a call", "Montgomery",
              "three-point", "precomputed", "Edwards table", "precomputed saves, %",
              "precomputed over table");
    for (size_t row = 0; row < COUNT_OF(COUNTS); row++) {
        signers all;
        ecc_lab_trial trials[METHODS];
        double nanos[METHODS];
        const double n = (double)COUNTS[row];
        set_up(&all, host->engine, COUNTS[row]);
        for (size_t way = 0; way < METHODS; way++) {
            trials[way] = (ecc_lab_trial){sign, &all.by[way]};
        }
        lab_race(host, trials, nanos, METHODS);
        LAB_ROW(host, lab_number(n, 0), lab_kilocycles(host, nanos[MONTGOMERY] / n),
                lab_kilocycles(host, nanos[THREE_POINT] / n),
                lab_kilocycles(host, nanos[PRECOMPUTED] / n),
                lab_kilocycles(host, nanos[EDWARDS_TABLE] / n),
                lab_number(100 * (1 - (nanos[PRECOMPUTED] / nanos[MONTGOMERY])), 0),
                lab_ratio(nanos[PRECOMPUTED], nanos[EDWARDS_TABLE]));
    }
    lab_note(host, "The paper (section 4.4) signs 35% faster on its ladder, in scalar code: see "
                   "--backend portable. The core signs with the Edwards table.");
}

const ecc_lab_experiment ecc_lab_qdsa = {
    .name = "qdsa",
    .summary = "qDSA signatures by the three-point ladder, beside the Edwards table",
    .paper = PAPER_SIMD,
    .check = check,
    .measure = measure,
};
