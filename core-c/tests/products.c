/* Counts the multiplier's instructions for a job of a full chunk, in the build that tracks bounds.
 */
#include <stdio.h>

#include "base/cpu.h"
#include "base/kernel.h"
#include "checks.h"
#include "simd/interval.h"

/* The best of many short runs of independent IFMA instructions, at the clock that they allow. */
void print_issue_rate(void) {
#ifdef __x86_64__
    enum { RUNS = 5000, ROUNDS = 10000, EACH_ROUND = 16 };
    double least = 1;
    if (!ecc_cpu_has(CPU_AVX512IFMA)) {
        return;
    }
    for (int run = 0; run < RUNS; run++) {
        const double start = wall_seconds();
        int left = ROUNDS;
        __asm__ volatile("1: .irp n,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n"
                         "vpmadd52luq %%zmm0, %%zmm0, %%zmm\\n\n"
                         ".endr\n"
                         "dec %0\n"
                         "jnz 1b"
                         : "+r"(left)
                         :
                         : "cc");
        const double took = wall_seconds() - start;
        least = took < least ? took : least;
    }
    printf("This CPU issues %.2f IFMA instructions a nanosecond.\n",
           ROUNDS * EACH_ROUND / least / 1e9);
#endif
}

void count_products(const options *chosen, const table_row *entry) {
    trial t;
    trial_open(&t, entry, MAX_JOBS);
    printf("%-22s %-22s", entry->work->kernel, entry->algorithm);
    for (size_t v = 0; v < chosen->variant_count; v++) {
        ecc_engine engine = engine_for(chosen->variants[v], 8);
        const size_t lanes = ecc_engine_lanes(&engine);
        const size_t jobs = chunk_capacity(lanes);
        /* A first call may build a table. */
        trial_call(&t, &engine, 0, lanes);
        ecc_lane_products = 0;
        trial_call(&t, &engine, 0, jobs);
        printf(" %s %.0f", chosen->variants[v].name,
               (double)ecc_lane_products / (double)(lanes * jobs));
    }
    printf("\n");
    trial_close(&t);
}
