/* A trial is one row of the table with its jobs, and a record of which memory is secret. */
#ifndef ECC_TESTS_TRIAL_H
#define ECC_TESTS_TRIAL_H

#include "ecc.h"

typedef struct trial trial;

/* How to build the jobs of one kernel, and to call it. */
typedef struct {
    const char *kernel;
    size_t job_bytes;
    size_t status_offset;
    void (*prepare)(trial *t, int id, void *job);
    void (*call)(ecc_engine *engine, int id, void *jobs, size_t n);
} workload;

typedef struct {
    const workload *work;
    const char *algorithm;
    int id;
    bool layered; /* it reaches curve code only as other rows do, so slow checks give it one call */
} table_row;

typedef enum {
    PUBLIC_INPUT,
    SECRET_INPUT,
    FIXED_SECRET_INPUT, /* followed as a secret, but never varied: other bytes would be no key */
    PUBLIC_OUTPUT,      /* the kernel need not declassify it */
    SECRET_OUTPUT,      /* the kernel must not */
} region_kind;

typedef struct {
    uint8_t *bytes;
    size_t len;
    region_kind kind;
    size_t job;
    bool owned;
} region;

#define MAX_JOBS 72

struct trial {
    const table_row *entry;
    size_t count;
    size_t job; /* the one being prepared */
    uint8_t *jobs;
    bool spoiled[MAX_JOBS];
    region *regions;
    size_t region_count;
    uint64_t random;
    ecc_engine setup; /* for the keys and signatures that a workload needs first */
};

/* `count` jobs, the same on every run. Two of the last four may be spoiled. */
void trial_open(trial *t, const table_row *entry, size_t count);
void trial_close(trial *t);

/* Runs jobs [first, first + n). */
void trial_call(const trial *t, ecc_engine *engine, size_t first, size_t n);
ecc_status trial_status(const trial *t, size_t job);
bool trial_has_secrets(const trial *t);
/* From the first job alone, which is cheap. `residue` checks that it speaks for the others. */
bool row_has_secrets(const table_row *entry);

/* Makes a secret random, or zero under a zero mask. Its first and last byte stay, which keeps a
 * scalar in range. */
void trial_vary_secret(trial *t, const region *secret, uint8_t mask);
uint64_t trial_random(trial *t);

/* For workloads. Each region is a heap block of its own, filled with random bytes. */
uint8_t *new_region(trial *t, region_kind kind, size_t len);
ecc_bytes public_bytes(trial *t, size_t len);
ecc_bytes secret_bytes(trial *t, size_t len);
/* Gives a part of a region another kind. */
void mark_region(trial *t, region_kind kind, uint8_t *bytes, size_t len);

/* A length that differs between neighbours and straddles the hashes' block boundaries. */
size_t message_length(const trial *t);

/* Whether the workload should make this job fail: in its checks, or once it is in a lane. */
bool spoil_early(trial *t);
bool spoil_late(trial *t);

/* Both report a failure; the second ends the program. */
extern bool any_trial_failed;
void trial_complain(const trial *t, const char *what);
_Noreturn void trial_fail(const trial *t, const char *what);

/* Defines `name##_workload` from `prepare_##name`, for a kernel (engine, id, jobs, n). */
#define WORKLOAD(name, job_type)                                                                   \
    static void prepare_any_##name(trial *t, int id, void *job) {                                  \
        prepare_##name(t, id, (job_type *)job);                                                    \
    }                                                                                              \
    static void call_##name(ecc_engine *engine, int id, void *jobs, size_t n) {                    \
        ecc_##name(engine, id, jobs, n);                                                           \
    }                                                                                              \
    static const workload name##_workload = {"ecc_" #name, sizeof(job_type),                       \
                                             offsetof(job_type, status), prepare_any_##name,       \
                                             call_##name}

#define ROW(name, id) {&name##_workload, #id, id, false}
#define LAYERED_ROW(name, id) {&name##_workload, #id, id, true}

/* Both end with an empty row. */
extern const table_row TABLE[];
extern const table_row PLANTED[];

#endif
