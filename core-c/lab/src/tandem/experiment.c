/* One hash to edwards25519, f(u0) + f(u1). Two things can speed it up, vector code and running its
 * two halves in tandem, and each can act on the hashes or on the maps. */
#include "hash/many.h"
#include "lab.h"
#include "tandem/maps.h"

#define ELEMENT_BYTES 48
#define POINT_BYTES 32
#define LONGEST 262144

enum { SCALAR_SEQUENCE, SCALAR_TANDEM, VECTOR_SEQUENCE, VECTOR_TANDEM, WAYS };

typedef struct {
    ecc_engine engine;
    bool in_tandem;
    ecc_bytes message;
    uint8_t uniform[2 * ELEMENT_BYTES];
    uint8_t point[POINT_BYTES];
} hashing;

static const size_t LENGTHS[] = {64, 1024, 16384, LONGEST};
static const ecc_bytes DST = {(const uint8_t *)"eccd-lab", 8};

static void hash_twice(void *state) {
    static const uint8_t TAGS[2] = {0, 1};
    hashing *job = state;
    const ecc_bytes parts[4] = {{&TAGS[0], 1}, job->message, {&TAGS[1], 1}, job->message};
    const size_t together = job->in_tandem ? 2 : 1;
    for (size_t i = 0; i < 2; i += together) {
        ecc_hash_many(&job->engine, HASH_SHA512, together, &parts[2 * i], 2,
                      job->uniform + (i * ELEMENT_BYTES), ELEMENT_BYTES);
    }
}

static void map(void *state) {
    static const tandem_maps *const MAPS[VARIANT_COUNT] = VARIANTS_OF(lab_tandem);
    hashing *job = state;
    const tandem_maps *maps = MAPS[job->engine.variant];
    uint8_t *const compressed = job->point;
    uint8_t *const uncompressed = NULL;
    (job->in_tandem ? maps->in_tandem
                    : maps->in_sequence)((chunk_shape){&job->engine, 1, 1},
                                         &(map_chunk){2, job->uniform, &compressed, &uncompressed});
}

static void as_the_paper(void *state) {
    hash_twice(state);
    map(state);
}

static void as_the_standard(void *state) {
    hashing *job = state;
    ecc_expand_message(&job->engine, HASH_SHA512, 1, &job->message, 1, &DST, job->uniform,
                       sizeof job->uniform);
    map(job);
}

static void set_up(hashing jobs[WAYS], const ecc_lab_host *host, ecc_bytes message) {
    ecc_engine portable;
    ecc_engine_init(&portable, ECC_BACKEND_PORTABLE, 1);
    for (size_t way = 0; way < WAYS; way++) {
        jobs[way] = (hashing){.engine = way < VECTOR_SEQUENCE ? portable : *host->engine,
                              .in_tandem = way == SCALAR_TANDEM || way == VECTOR_TANDEM,
                              .message = message};
        hash_twice(&jobs[way]);
    }
}

static void check(const ecc_lab_host *host) {
    uint8_t text[LONGEST];
    ecc_lab_fill(text, sizeof text, 0);
    for (size_t row = 0; row < COUNT_OF(LENGTHS); row++) {
        uint8_t point[POINT_BYTES];
        hashing jobs[WAYS];
        ecc_hash_to_curve_job job = {.message = {text, LENGTHS[row]}, .dst = DST, .point = point};
        ecc_hash_to_curve(host->engine, ECC_EDWARDS25519_RO, &job, 1);
        set_up(jobs, host, job.message);
        for (size_t way = 0; way < WAYS; way++) {
            as_the_standard(&jobs[way]);
            lab_check(host, memcmp(jobs[way].point, point, POINT_BYTES) == 0,
                      "every way gives the point of RFC 9380");
            as_the_paper(&jobs[way]);
            if (way > 0) {
                lab_check(host, memcmp(jobs[way].point, jobs[0].point, POINT_BYTES) == 0,
                          "every way gives the same point from two hashes");
            }
        }
    }
}

/* The first `rows` lengths. `paper` is its gain at the first. */
static void measure_table(const ecc_lab_host *host, const char *title, void (*run)(void *),
                          size_t rows, double paper) {
    uint8_t text[LONGEST];
    ecc_lab_fill(text, sizeof text, 0);
    LAB_TABLE(host, title, "bytes", "scalar", "in tandem", "vector", "in tandem", "vectors gain",
              "tandem gains", "both", "paper");
    for (size_t row = 0; row < rows; row++) {
        hashing jobs[WAYS];
        ecc_lab_trial trials[WAYS];
        double nanos[WAYS];
        set_up(jobs, host, (ecc_bytes){text, LENGTHS[row]});
        for (size_t way = 0; way < WAYS; way++) {
            trials[way] = (ecc_lab_trial){run, &jobs[way]};
        }
        lab_race(host, trials, nanos, WAYS);
        LAB_ROW(host, run == map ? lab_blank() : lab_number((double)LENGTHS[row], 0),
                lab_kilocycles(host, nanos[SCALAR_SEQUENCE]),
                lab_kilocycles(host, nanos[SCALAR_TANDEM]),
                lab_kilocycles(host, nanos[VECTOR_SEQUENCE]),
                lab_kilocycles(host, nanos[VECTOR_TANDEM]),
                lab_ratio(nanos[SCALAR_SEQUENCE], nanos[VECTOR_SEQUENCE]),
                lab_ratio(nanos[VECTOR_SEQUENCE], nanos[VECTOR_TANDEM]),
                lab_ratio(nanos[SCALAR_SEQUENCE], nanos[VECTOR_TANDEM]),
                lab_number(row == 0 ? paper : NAN, 2));
    }
}

static void measure(const ecc_lab_host *host) {
    const size_t all = COUNT_OF(LENGTHS);
    measure_table(host, "The two maps and their sum alone: thousands of cycles", map, 1,
                  (27.6 + 0.5 + 11.9) / (15.7 + 0.5 + 11.9));
    lab_note(host, "Vectors gain: scalar over vector, both in sequence. Tandem gains: vector in "
                   "sequence over in tandem. Both: their product, which is what the paper reports "
                   "(Table 1, Skylake).");
    measure_table(host, "The two hashes alone: thousands of cycles", hash_twice, all, 3.3 / 1.8);
    measure_table(host, "Hashes and maps, as in the paper: thousands of cycles", as_the_paper, all,
                  46.0 / 32.7);
    lab_note(host, "For long messages the paper's ratio nears 2.");
    measure_table(host, "As RFC 9380 has it: thousands of cycles", as_the_standard, all, NAN);
    lab_note(host, "One pass over the message serves both elements, so only the maps pair up.");
}

const ecc_lab_experiment ecc_lab_tandem = {
    .name = "tandem",
    .summary = "Hashing to edwards25519: what vectors gain, and what tandem does",
    .paper = PAPER_TANDEM,
    .check = check,
    .measure = measure,
};
