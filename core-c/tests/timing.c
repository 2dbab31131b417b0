/* Welch's t-test on the time of a full group with fixed against random secrets, after dudect
 * (Reparaz, Balasch and Verbauwhede, 2017). It prints its figures and judges nothing. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/secret.h"
#include "checks.h"

/* A slow row overruns its share of the time rather than take fewer. */
#define FEWEST_SAMPLES 1000
#define FEWEST_IN_A_CLASS 30 /* below this, t is far from normal */
#define MOST_SAMPLES_A_SECOND 250000

/* Which secrets of the group are random. The others are zero. */
typedef enum { NO_LANE, ONE_LANE, ALL_LANES } varied;

typedef struct {
    uint64_t time;
    varied lanes;
} sample;

typedef struct {
    double one_lane;
    double all_lanes;
    size_t samples;
} finding;

static uint64_t now(void) {
#ifdef __x86_64__
    __builtin_ia32_mfence();
    __builtin_ia32_lfence();
    const uint64_t ticks = __builtin_ia32_rdtsc();
    __builtin_ia32_lfence();
    return ticks;
#else
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return ((uint64_t)time.tv_sec * 1000000000) + (uint64_t)time.tv_nsec;
#endif
}

static int by_time(const void *left, const void *right) {
    const uint64_t a = ((const sample *)left)->time;
    const uint64_t b = ((const sample *)right)->time;
    return (a > b) - (a < b);
}

static double welch(const sample *samples, size_t count, varied against) {
    double n[2] = {0, 0};
    double mean[2] = {0, 0};
    double squares[2] = {0, 0};
    for (size_t i = 0; i < count; i++) {
        const int class = samples[i].lanes == against;
        if (!class && samples[i].lanes != NO_LANE) {
            continue;
        }
        const double step = (double)samples[i].time - mean[class];
        n[class]++;
        mean[class] += step / n[class];
        squares[class] += step * ((double)samples[i].time - mean[class]);
    }
    if (n[0] < FEWEST_IN_A_CLASS || n[1] < FEWEST_IN_A_CLASS) {
        return 0;
    }
    const double variance = (squares[0] / (n[0] * (n[0] - 1))) + (squares[1] / (n[1] * (n[1] - 1)));
    return fabs(mean[0] - mean[1]) / sqrt(variance);
}

/* Interrupts give a long tail, so the test is repeated with more and more of it cut off. The
 * samples are sorted. */
static double largest_t(const sample *samples, size_t count, varied against) {
    static const size_t PERCENTILES[] = {100, 99, 90, 75, 50, 25};
    double largest = 0;
    for (size_t i = 0; i < COUNT_OF(PERCENTILES); i++) {
        size_t kept = count * PERCENTILES[i] / 100;
        while (kept < count && samples[kept].time == samples[kept - 1].time) {
            kept++;
        }
        largest = fmax(largest, welch(samples, kept, against));
    }
    return largest;
}

double wall_seconds(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + ((double)time.tv_nsec / 1e9);
}

/* Every class does the same work before the clock starts. */
static sample take_sample(trial *t, ecc_engine *engine) {
    const size_t lanes = ecc_engine_lanes(engine);
    const varied class = (varied)((trial_random(t) >> 32) % (lanes > 1 ? 3 : 2));
    for (const region *part = t->regions; part < t->regions + t->region_count; part++) {
        if (part->kind == SECRET_INPUT && part->job < lanes) {
            const bool random = class >= (part->job == 0 ? ONE_LANE : ALL_LANES);
            trial_vary_secret(t, part, (uint8_t)mask_from_bit(random));
        }
    }
    const uint64_t start = now();
    trial_call(t, engine, 0, lanes);
    return (sample){now() - start, class};
}

/* Or the time would be that of a failure. Whether a point has a representative is left to chance.
 */
static void expect_no_refusal(const trial *t, variant which, shape call) {
    for (size_t job = 0; job < call.n; job++) {
        if (trial_status(t, job) != ECC_OK && trial_status(t, job) != ECC_NO_REPRESENTATIVE) {
            fail_at(t, which, call, "a varied secret is refused");
        }
    }
}

static finding measure(trial *t, variant which, double seconds) {
    const size_t capacity = FEWEST_SAMPLES + (size_t)(seconds * MOST_SAMPLES_A_SECOND);
    sample *samples = calloc(capacity, sizeof *samples);
    if (!samples) {
        trial_fail(t, "out of memory");
    }
    ecc_engine engine = engine_for(which, 8);
    const shape call = {8, 0, ecc_engine_lanes(&engine)};
    (void)take_sample(t, &engine); /* may build a table */
    size_t count = 0;
    const double end = wall_seconds() + seconds;
    while (count < FEWEST_SAMPLES || (count < capacity && wall_seconds() < end)) {
        samples[count++] = take_sample(t, &engine);
        expect_no_refusal(t, which, call);
    }
    qsort(samples, count, sizeof *samples, by_time);
    const finding found = {largest_t(samples, count, ONE_LANE),
                           largest_t(samples, count, call.n > 1 ? ALL_LANES : ONE_LANE), count};
    free(samples);
    return found;
}

/* Past the first eight jobs, which fill the widest group, come those that may be spoiled. */
#define TRIAL_JOBS 12

/* Makes `worst` cover this row too, and prints the row's own figures on stderr. */
static void measure_row(const options *chosen, const table_row *entry, double seconds,
                        finding *worst) {
    trial t;
    trial_open(&t, entry, TRIAL_JOBS);
    for (size_t v = 0; v < chosen->variant_count; v++) {
        const finding found = measure(&t, chosen->variants[v], seconds);
        (void)fprintf(stderr, "%-24s %-26s %-10s |t| %5.1f and %5.1f in %zu calls\n",
                      entry->work->kernel, entry->algorithm, chosen->variants[v].name,
                      found.one_lane, found.all_lanes, found.samples);
        worst[v].one_lane = fmax(worst[v].one_lane, found.one_lane);
        worst[v].all_lanes = fmax(worst[v].all_lanes, found.all_lanes);
        if (worst[v].samples == 0 || found.samples < worst[v].samples) {
            worst[v].samples = found.samples;
        }
    }
    trial_close(&t);
}

typedef struct {
    const workload *work;
    size_t algorithms;
    finding worst[VARIANT_COUNT];
} kernel_summary;

static void print_table(const options *chosen, const kernel_summary *kernels) {
    printf("\n| kernel | algorithms |");
    for (size_t v = 0; v < chosen->variant_count; v++) {
        printf(" `%s`: t, one lane / all | fewest calls |", chosen->variants[v].name);
    }
    printf("\n|---|--:|");
    for (size_t v = 0; v < chosen->variant_count; v++) {
        printf("--:|--:|");
    }
    for (const kernel_summary *line = kernels; line->work; line++) {
        printf("\n| `%s` | %zu |", line->work->kernel + strlen("ecc_"), line->algorithms);
        for (size_t v = 0; v < chosen->variant_count; v++) {
            const finding *found = &line->worst[v];
            printf(" %.1f / %.1f | %zu |", found->one_lane, found->all_lanes, found->samples);
        }
    }
    printf("\n\n");
}

void check_timing(const options *chosen, const table_row *const *rows, size_t count) {
    static kernel_summary kernels[MAX_ROWS + 1];
    bool secret[MAX_ROWS];
    size_t shares = 0;
    for (size_t i = 0; i < count; i++) {
        secret[i] = row_has_secrets(rows[i]);
        shares += secret[i];
    }
    for (size_t i = 0; i < count; i++) {
        if (!secret[i]) {
            continue;
        }
        kernel_summary *line = kernels;
        while (line->work && line->work != rows[i]->work) {
            line++;
        }
        line->work = rows[i]->work;
        line->algorithms++;
        measure_row(chosen, rows[i], chosen->seconds / (double)shares, line->worst);
    }
    print_table(chosen, kernels);
}
