#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/cpu.h"
#include "checks.h"

static const char USAGE[] =
    "usage: check agreement|constant-time|residue|products|timing|list|choice [OPTION...]\n"
    "  --only WORD     rows whose kernel or algorithm contains WORD\n"
    "  --variant NAME  one variant (may be repeated) instead of all\n"
    "  --brief         fewer and smaller calls\n"
    "  --sparse        fewer still\n"
    "  --no-sha        as on a CPU without the SHA extensions\n"
    "  --planted       the planted faults instead of the table\n"
    "  --digests       for agreement: print a digest of each row's outputs\n"
    "  --seconds N     for timing: what the rows share on each variant (85)\n";

#define NAME_OF(name, unused) #name,
static const char *const VARIANT_NAMES[] = {FOR_EACH_VARIANT(NAME_OF, 0)};

static bool sha_hidden;

bool REAL(ecc_cpu_has)(cpu_feature feature);

bool WRAPPED(ecc_cpu_has)(cpu_feature feature) {
    return !(sha_hidden && feature == CPU_SHA) && REAL(ecc_cpu_has)(feature);
}

static bool can_run(uint32_t index) {
#ifdef VARIANTS_X86_64
#ifdef ECC_CHECK_VALGRIND
    /* valgrind emulates ADX without announcing it, and this build has the twin for AVX-512. */
    const bool mulx = ecc_cpu_has(CPU_AVX2);
    const bool avx512ifma = true;
#else
    const bool mulx = ecc_cpu_has(CPU_MULX);
    const bool avx512ifma = ecc_backend_available(ECC_BACKEND_AVX512IFMA);
#endif
    const bool runs[VARIANT_COUNT] = {[VARIANT_portable] = true,
                                      [VARIANT_mulx] = mulx,
                                      [VARIANT_avx2] = ecc_backend_available(ECC_BACKEND_AVX2),
                                      [VARIANT_avx512ifma] = avx512ifma};
    return runs[index];
#else
    return index < VARIANT_COUNT;
#endif
}

/* The variant that each available back end runs, and the back end that is chosen by default. */
static void print_choice(void) {
    static const char *const BACKENDS[] = {[ECC_BACKEND_PORTABLE] = "portable",
                                           [ECC_BACKEND_AVX2] = "avx2",
                                           [ECC_BACKEND_AVX512IFMA] = "avx512ifma",
                                           [ECC_BACKEND_NEON] = "neon"};
    for (size_t i = 0; i < COUNT_OF(BACKENDS); i++) {
        ecc_engine engine;
        if (ecc_engine_init(&engine, (ecc_backend)i, 8)) {
            printf("%s=%s ", BACKENDS[i], VARIANT_NAMES[engine.variant]);
        }
    }
    printf("auto=%s\n", BACKENDS[ecc_backend_best()]);
}

static _Noreturn void usage(void) {
    (void)fputs(USAGE, stderr);
    exit(2);
}

static size_t index_of(const char *word, const char *const *names, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (strcmp(word, names[i]) == 0) {
            return i;
        }
    }
    usage();
}

typedef struct {
    options chosen;
    const table_row *rows;
    const char *only;
    unsigned variants; /* a bit each; none means all */
} arguments;

static arguments parse(char **words) {
    arguments given = {.chosen.seconds = 85, .rows = TABLE, .only = ""};
    for (; *words; words++) {
        if (strcmp(*words, "--brief") == 0) {
            given.chosen.brief = true;
        } else if (strcmp(*words, "--sparse") == 0) {
            given.chosen.brief = given.chosen.sparse = true;
        } else if (strcmp(*words, "--digests") == 0) {
            given.chosen.digests = true;
        } else if (strcmp(*words, "--no-sha") == 0) {
            sha_hidden = true;
        } else if (strcmp(*words, "--planted") == 0) {
            given.rows = PLANTED;
        } else if (strcmp(*words, "--only") == 0 && words[1]) {
            given.only = *++words;
        } else if (strcmp(*words, "--variant") == 0 && words[1]) {
            given.variants |= 1U << index_of(*++words, VARIANT_NAMES, VARIANT_COUNT);
        } else if (strcmp(*words, "--seconds") == 0 && words[1]) {
            given.chosen.seconds = strtod(*++words, NULL);
        } else {
            usage();
        }
    }
    if (!(given.chosen.seconds > 0)) {
        usage();
    }
    return given;
}

static void choose_variants(options *chosen, unsigned wanted) {
    for (uint32_t i = 0; i < VARIANT_COUNT; i++) {
        if (wanted != 0 && !(wanted & (1U << i))) {
            continue;
        }
        if (can_run(i)) {
            chosen->variants[chosen->variant_count++] = (variant){VARIANT_NAMES[i], i};
        } else {
            printf("SKIPPED %s: this CPU cannot run it\n", VARIANT_NAMES[i]);
        }
    }
}

static size_t choose_rows(const arguments *given, const table_row **rows) {
    size_t count = 0;
    for (const table_row *entry = given->rows; entry->work; entry++) {
        if (strstr(entry->work->kernel, given->only) || strstr(entry->algorithm, given->only)) {
            assert(count < MAX_ROWS);
            rows[count++] = entry;
        }
    }
    return count;
}

typedef enum { AGREEMENT, CONSTANT_TIME, RESIDUE, PRODUCTS, TIMING, LIST, CHOICE } command;

static void run_check(command check, const options *chosen, const table_row *const *rows,
                      size_t count) {
    static void (*const OF_A_ROW[])(const options *, const table_row *) = {
        check_agreement, check_constant_time, check_residue, count_products};
    if (check == TIMING) {
        check_timing(chosen, rows, count);
        return;
    }
    if (check == AGREEMENT) {
        check_compressors(chosen);
        check_element_maps(chosen);
        check_rounding();
    }
    if (check == PRODUCTS) {
        print_issue_rate();
    }
    for (size_t i = 0; i < count; i++) {
        OF_A_ROW[check](chosen, rows[i]);
    }
}

int main(int count, char **words) {
    static const char *const NAMES[] = {"agreement", "constant-time", "residue", "products",
                                        "timing",    "list",          "choice"};
    if (count < 2) {
        usage();
    }
    (void)setvbuf(stdout, NULL, _IOLBF, 0);
    const command asked = (command)index_of(words[1], NAMES, COUNT_OF(NAMES));
    arguments given = parse(words + 2);
    const table_row *rows[MAX_ROWS];
    const size_t row_count = choose_rows(&given, rows);
    if (asked == CHOICE) {
        print_choice();
    } else if (asked == LIST) {
        for (size_t i = 0; i < row_count; i++) {
            printf("%s %s\n", rows[i]->work->kernel, rows[i]->algorithm);
        }
    } else {
        choose_variants(&given.chosen, given.variants);
        run_check(asked, &given.chosen, rows, row_count);
        printf("%s: %zu rows on", words[1], row_count);
        for (size_t v = 0; v < given.chosen.variant_count; v++) {
            printf(" %s", given.chosen.variants[v].name);
        }
        printf("\n");
    }
    return row_count == 0 || any_trial_failed;
}
