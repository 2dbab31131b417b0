/* What the paper's ladder is worth to SQIsign 3.0, and what the lanes are. */
#include <string.h>

#include "base/kernel.h"
#include "lab.h"
#include "sqisign/level.h"
#include "sqisign/samples.h"

static const uint32_t LEVEL_NUMBERS[SQISIGN_LEVELS] = {1, 3, 5};

const ecc_lab_sqisign_sample *ecc_lab_sqisign_sample_at(size_t index) {
    return index < COUNT_OF(SAMPLES) ? &SAMPLES[index] : NULL;
}

static ecc_lab_sqisign_job job_of(const ecc_lab_sqisign_sample *sample) {
    return (ecc_lab_sqisign_job){sample->public_key, sample->message, sample->signature, false};
}

static void check(const ecc_lab_host *host) {
    /* Every sample, and after them one of each level with its message cut short. */
    ecc_lab_sqisign_job jobs[COUNT_OF(SAMPLES) + SQISIGN_LEVELS];
    size_t n = COUNT_OF(SAMPLES);
    for (size_t i = 0; i < COUNT_OF(SAMPLES); i++) {
        jobs[i] = job_of(&SAMPLES[i]);
        if (i == 0 || SAMPLES[i].level != SAMPLES[i - 1].level) {
            jobs[n] = jobs[i];
            jobs[n++].message.len--;
        }
    }
    for (size_t index = 0; index < SQISIGN_LEVELS; index++) {
        const sqisign_level *level = ecc_lab_sqisign_level(host->engine, index, SQISIGN_MOST_LANES);
        lab_check(host, level->holds_at_the_bounds(), "the field is right on its largest limbs");
    }
    for (int old = 0; old < 2; old++) {
        ecc_lab_sqisign_verify_by(host->engine, old, jobs, n);
        for (size_t i = 0; i < n; i++) {
            lab_check(host, jobs[i].valid == (i < COUNT_OF(SAMPLES)),
                      "either ladder accepts a signature, and only for its message");
        }
    }
}

typedef struct {
    const ecc_engine *engine;
    size_t level;
    size_t n;
    bool old;
} verification;

/* The time does not depend on an ordinary signature, so one fills all the lanes. */
static void verify(void *state) {
    const verification *run = state;
    const ecc_lab_sqisign_sample *sample = SAMPLES;
    ecc_lab_sqisign_job jobs[SQISIGN_MOST_LANES];
    while (sample->level != LEVEL_NUMBERS[run->level]) {
        sample++;
    }
    for (size_t i = 0; i < run->n; i++) {
        jobs[i] = job_of(sample);
    }
    ecc_lab_sqisign_verify_by(run->engine, run->old, jobs, run->n);
}

static void ladder(void *state) {
    const verification *run = state;
    ecc_lab_sqisign_level(run->engine, run->level, run->n)->ladder(run->old);
}

static void measure(const ecc_lab_host *host) {
    enum { ALONE, OLD, NEW, OLD_LADDER, NEW_LADDER, TRIALS };
    const size_t lanes = ecc_engine_lanes(host->engine);
    const double n = (double)lanes;
    double nanos[SQISIGN_LEVELS][TRIALS];
    LAB_TABLE(host, "A verification, in microseconds", "level", "alone", "lanes", "in lanes",
              "in lanes, earlier ladder");
    for (size_t level = 0; level < SQISIGN_LEVELS; level++) {
        verification alone = {host->engine, level, 1, false};
        verification old = {host->engine, level, lanes, true};
        verification new = {host->engine, level, lanes, false};
        const ecc_lab_trial trials[TRIALS] = {
            {verify, &alone}, {verify, &old}, {verify, &new}, {ladder, &old}, {ladder, &new}};
        double *took = nanos[level];
        lab_race(host, trials, took, TRIALS);
        LAB_ROW(host, lab_number(LEVEL_NUMBERS[level], 0), lab_micros(took[ALONE]),
                lab_number(n, 0), lab_micros(took[NEW] / n), lab_micros(took[OLD] / n));
    }
    lab_note(host, "The last two differ by less than their noise, so the ladders are also timed "
                   "apart.");
    LAB_TABLE(host, "Its one three-point ladder, in microseconds", "level", "earlier", "paper's",
              "ratio", "share of a verification, %", "saves, %");
    for (size_t level = 0; level < SQISIGN_LEVELS; level++) {
        const double *took = nanos[level];
        const double saved = took[OLD_LADDER] - took[NEW_LADDER];
        LAB_ROW(host, lab_number(LEVEL_NUMBERS[level], 0), lab_micros(took[OLD_LADDER] / n),
                lab_micros(took[NEW_LADDER] / n), lab_ratio(took[OLD_LADDER], took[NEW_LADDER]),
                lab_number(100 * took[NEW_LADDER] / took[NEW], 1),
                lab_number(100 * saved / (took[NEW] + saved), 1));
    }
    lab_note(host,
             "The paper (Table 4) saves 9% of the 2020 prototype, which ran a ladder for each "
             "of several isogenies. Version 3.0 runs one, and spends most of its time on "
             "surfaces.");
}

const ecc_lab_experiment ecc_lab_sqisign = {
    .name = "sqisign",
    .summary = "Verification of SQIsign 3.0 in lanes, on the earlier ladder and the paper's",
    .paper = PAPER_SIMD,
    .check = check,
    .measure = measure,
};
