/* The checks, each of one row on the variants that were asked for and that can run. */
#ifndef ECC_TESTS_CHECKS_H
#define ECC_TESTS_CHECKS_H

#include "base/variant.h"
#include "trial.h"

/* The Makefile has the linker send calls of some functions of the core to WRAPPED(name). */
#define WRAPPED(name) __wrap_##name
#define REAL(name) __real_##name

typedef struct {
    const char *name;
    uint32_t index;
} variant;

typedef struct {
    variant variants[VARIANT_COUNT];
    size_t variant_count;
    bool brief;  /* few shapes, for the slow builds */
    bool sparse; /* with `brief`: one group at each width of the widest variant, for emulators */
    bool digests;
    double seconds; /* of timing, on each variant */
} options;

/* A call of jobs [first, first + n) under a lane limit. */
typedef struct {
    uint32_t max_lanes;
    size_t first;
    size_t n;
} shape;

#define MAX_ROWS 1024
#define MAX_SHAPES 16

/* The jobs that a trial needs for shapes_for. */
size_t jobs_for(const options *chosen, const table_row *entry);

/* Fills `shapes` with calls that reach every width of the variant; returns how many. */
size_t shapes_for(const options *chosen, const trial *t, variant which, shape *shapes);

ecc_engine engine_for(variant which, uint32_t max_lanes);

_Noreturn void fail_at(const trial *t, variant which, shape call, const char *what);

/* Fails unless exactly the spoiled jobs of the call have failed. */
void expect_statuses(const trial *t, variant which, shape call);

static inline bool in_call(const region *part, shape call) {
    return part->job >= call.first && part->job < call.first + call.n;
}

static inline bool is_output(const region *part) {
    return part->kind == PUBLIC_OUTPUT || part->kind == SECRET_OUTPUT;
}

void check_agreement(const options *chosen, const table_row *entry);
void check_compressors(const options *chosen);
void check_constant_time(const options *chosen, const table_row *entry);
void check_element_maps(const options *chosen);
void check_residue(const options *chosen, const table_row *entry);
void check_rounding(void);
double wall_seconds(void);
void print_issue_rate(void);
void count_products(const options *chosen, const table_row *entry);
void check_timing(const options *chosen, const table_row *const *rows, size_t count);

#endif
