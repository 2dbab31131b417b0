/* One hash to edwards25519, f(u0) + f(u1), with its two halves in sequence and in tandem. */
#include "curve/ops/curve.h"
#include "hash/many.h"
#include "lab.h"
#include "tandem/sequence.h"

#define ELEMENT_BYTES 48
#define POINT_BYTES 32
#define LONGEST 262144
#define WAYS 4

typedef struct {
    ecc_engine engine;
    bool in_tandem;
    bool hashes_twice; /* as the paper does; RFC 9380 reads the message once for both elements */
    ecc_bytes message;
    uint8_t point[POINT_BYTES];
} hashing;

static const size_t LENGTHS[] = {64, 1024, 16384, LONGEST};
static const ecc_bytes DST = {(const uint8_t *)"eccd-lab", 8};

static void hash_to_elements(const hashing *job, uint8_t uniform[2 * ELEMENT_BYTES]) {
    static const uint8_t TAGS[2] = {0, 1};
    if (!job->hashes_twice) {
        ecc_expand_message(&job->engine, HASH_SHA512, 1, &job->message, 1, &DST, uniform,
                           2 * ELEMENT_BYTES);
        return;
    }
    const ecc_bytes parts[4] = {{&TAGS[0], 1}, job->message, {&TAGS[1], 1}, job->message};
    const size_t together = job->in_tandem ? 2 : 1;
    for (size_t i = 0; i < 2; i += together) {
        ecc_hash_many(&job->engine, HASH_SHA512, together, &parts[2 * i], 2,
                      uniform + (i * ELEMENT_BYTES), ELEMENT_BYTES);
    }
}

static void hash_to_point(void *state) {
    static const sequence_ops *const SEQUENCE[VARIANT_COUNT] = VARIANTS_OF(lab_sequence);
    hashing *job = state;
    const chunk_shape shape = {&job->engine, 1, 1};
    uint8_t uniform[2 * ELEMENT_BYTES];
    uint8_t *const compressed = job->point;
    uint8_t *const uncompressed = NULL;
    map_function *map = job->in_tandem ? ops_of(&ecc_curve25519, shape)->map_to_edwards
                                       : SEQUENCE[job->engine.variant]->map;
    hash_to_elements(job, uniform);
    map(shape, &(map_chunk){2, uniform, &compressed, &uncompressed});
}

/* In sequence and in tandem on scalar code, then the same on the host's back end. */
static void set_up(hashing jobs[WAYS], const ecc_lab_host *host, bool hashes_twice,
                   ecc_bytes message) {
    ecc_engine portable;
    ecc_engine_init(&portable, ECC_BACKEND_PORTABLE, 1);
    for (size_t way = 0; way < WAYS; way++) {
        jobs[way] =
            (hashing){way < 2 ? portable : *host->engine, way % 2, hashes_twice, message, {0}};
    }
}

static void check(const ecc_lab_host *host) {
    uint8_t text[LONGEST];
    ecc_lab_fill(text, sizeof text, 0);
    for (size_t row = 0; row < COUNT_OF(LENGTHS); row++) {
        uint8_t point[POINT_BYTES];
        hashing standard[WAYS];
        hashing twice[WAYS];
        ecc_hash_to_curve_job job = {.message = {text, LENGTHS[row]}, .dst = DST, .point = point};
        ecc_hash_to_curve(host->engine, ECC_EDWARDS25519_RO, &job, 1);
        set_up(standard, host, false, job.message);
        set_up(twice, host, true, job.message);
        for (size_t way = 0; way < WAYS; way++) {
            hash_to_point(&standard[way]);
            hash_to_point(&twice[way]);
            lab_check(host, memcmp(standard[way].point, point, POINT_BYTES) == 0,
                      "every way gives the point of RFC 9380");
            if (way > 0) {
                lab_check(host, memcmp(twice[way].point, twice[0].point, POINT_BYTES) == 0,
                          "every way gives the same point from two hashes");
            }
        }
    }
}

static void measure_table(const ecc_lab_host *host, bool hashes_twice, const char *title) {
    uint8_t text[LONGEST];
    ecc_lab_fill(text, sizeof text, 0);
    LAB_TABLE(host, title, "bytes", "scalar, sequence", "scalar, tandem", "vector, sequence",
              "vector, tandem", "first over last", "paper");
    for (size_t row = 0; row < COUNT_OF(LENGTHS); row++) {
        hashing jobs[WAYS];
        ecc_lab_trial trials[WAYS];
        double nanos[WAYS];
        set_up(jobs, host, hashes_twice, (ecc_bytes){text, LENGTHS[row]});
        for (size_t way = 0; way < WAYS; way++) {
            trials[way] = (ecc_lab_trial){hash_to_point, &jobs[way]};
        }
        lab_race(host, trials, nanos, WAYS);
        LAB_ROW(host, lab_number((double)LENGTHS[row], 0), lab_kilocycles(host, nanos[0]),
                lab_kilocycles(host, nanos[1]), lab_kilocycles(host, nanos[2]),
                lab_kilocycles(host, nanos[3]), lab_ratio(nanos[0], nanos[3]),
                hashes_twice && row == 0 ? lab_ratio(46.0, 32.7) : lab_blank());
    }
}

static void measure(const ecc_lab_host *host) {
    measure_table(host, true, "With a hash for each element, as in the paper: thousands of cycles");
    lab_note(host, "The paper (Table 1, Skylake) takes 46.0 in scalar sequence and 32.7 in vector "
                   "tandem. For long messages its ratio nears 2.");
    measure_table(host, false, "As RFC 9380 has it: thousands of cycles");
    lab_note(host, "One pass over the message serves both elements, so only the maps pair up. What "
                   "long messages gain is the vector code of SHA-512.");
}

const ecc_lab_experiment ecc_lab_tandem = {
    .name = "tandem",
    .summary = "Hashing to edwards25519 in sequence and in tandem, by message length",
    .paper = PAPER_TANDEM,
    .check = check,
    .measure = measure,
};
