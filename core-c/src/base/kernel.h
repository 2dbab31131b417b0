/* The driver that every curve kernel shares: it refuses bad jobs, cuts the rest into chunks of one
 * lane width, reports what ran, and wipes. */
#ifndef ECC_BASE_KERNEL_H
#define ECC_BASE_KERNEL_H

#include "ecc/engine.h"

/* A chunk shares one inversion and bounds the scratch memory on the stack. */
#define CHUNK_JOBS 64
#define CHUNK_GROUPS 16

#define KIB ((size_t)1024)

/* A string literal as ecc_bytes: to initialise a static, and as a value. */
#define TEXT(literal) {(const uint8_t *)(literal), sizeof(literal) - 1}
#define LABEL(literal) ((ecc_bytes)TEXT(literal))

/* `n` jobs, at most CHUNK_JOBS and CHUNK_GROUPS groups, that run `lanes` at a time. */
typedef struct {
    const ecc_engine *engine;
    unsigned lanes;
    size_t n;
} chunk_shape;

typedef struct {
    size_t job_bytes;
    size_t status_offset;
    /* Checks what is public about a job, such as its lengths. */
    ecc_status (*check)(const void *scheme, const void *job);
    /* Runs jobs that passed the check and have the status ECC_OK; it may fail some. */
    void (*run)(const void *scheme, chunk_shape shape, void *const *jobs);
    /* Zeroes the outputs of a job that failed either way. Null where a job has none. */
    void (*clear)(const void *scheme, void *job);
} kernel;

#define KERNEL_JOB(type) .job_bytes = sizeof(type), .status_offset = offsetof(type, status)

/* `scheme` describes the curve to the callbacks; null fails every job as unsupported.
 * `stack_bytes` is the deepest that `run` goes, which is wiped afterwards: this is how all scratch
 * memory is wiped. 0 for a kernel that sees no secret. */
void ecc_kernel_run(ecc_engine *engine, const kernel *entry, const void *scheme, size_t stack_bytes,
                    void *jobs, size_t n);

/* The narrowest width that holds `n` jobs, or the engine's widest. */
unsigned ecc_lanes_for(const ecc_engine *engine, size_t n);

/* The first chunk of `n` jobs, which is not 0. */
chunk_shape ecc_next_chunk(const ecc_engine *engine, size_t n);

/* The variant whose curve arithmetic runs this chunk. */
uint32_t ecc_variant_for(chunk_shape shape);

/* The most jobs that a chunk of this width holds. */
static inline size_t chunk_capacity(unsigned lanes) {
    const size_t jobs = (size_t)CHUNK_GROUPS * lanes;
    return jobs < CHUNK_JOBS ? jobs : CHUNK_JOBS;
}

static inline uint64_t engine_now(const ecc_engine *engine) {
    return engine->clock ? engine->clock() : 0;
}

/* Adds `jobs` that ran in groups of `lanes` to the report. */
void ecc_report_groups(ecc_engine *engine, unsigned lanes, size_t jobs, uint64_t time);

#endif
