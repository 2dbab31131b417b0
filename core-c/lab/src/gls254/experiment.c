/* The two formulas that Binary Elligator Squared brings for its constant-time encoder. */
#include <string.h>

#include "gls254/trials.h"
#include "lab.h"

#define CHECKED_WINDOWS 16

static const gls254_trials *trials_for(const ecc_engine *engine) {
#ifdef GLS254_CLMUL
    if (ecc_gls254_ops((chunk_shape){engine, 1, 1}) == &ecc_gls254_x1) {
        return &ecc_lab_gls254_x1;
    }
#endif
    (void)engine;
    return &ecc_lab_gls254_portable;
}

/* On multiples of the base point from one window of its table. */
static void set_up(gls254_trial forms[GLS254_FORMS], size_t n, size_t window) {
    for (size_t form = 0; form < GLS254_FORMS; form++) {
        forms[form] = (gls254_trial){.form = form, .n = n};
        memcpy(forms[form].points, ecc_gls254_base_table()[window].word, sizeof forms[form].points);
    }
}

static void check(const ecc_lab_host *host) {
    const gls254_trials *run = trials_for(host->engine);
    for (size_t window = 0; window < CHECKED_WINDOWS; window++) {
        gls254_trial forms[GLS254_FORMS];
        set_up(forms, 1 + (window % GLS254_SUMS), window);
        run->add(&forms[FORM_CORE]);
        for (size_t form = 0; form < FORM_CORE; form++) {
            run->add(&forms[form]);
            lab_check(host,
                      memcmp(forms[form].results, forms[FORM_CORE].results,
                             sizeof forms[form].results) == 0,
                      "every addition gives the core's sums");
        }
        for (size_t form = 0; form < GLS254_FORMS; form++) {
            run->solve(&forms[form]);
            lab_check(host,
                      memcmp(forms[form].results[0][0], forms[form].results[0][1], GLS254_BYTES) ==
                          0,
                      "every half-trace gives the even root");
        }
    }
}

static void measure_row(const ecc_lab_host *host, const char *name, void (*run)(void *), size_t n,
                        double paper) {
    gls254_trial forms[GLS254_FORMS];
    ecc_lab_trial trials[GLS254_FORMS];
    double nanos[GLS254_FORMS];
    const double cycles = host->cycles_per_nano / (double)n;
    set_up(forms, n, 0);
    for (size_t form = 0; form < GLS254_FORMS; form++) {
        trials[form] = (ecc_lab_trial){run, &forms[form]};
    }
    lab_race(host, trials, nanos, GLS254_FORMS);
    LAB_ROW(host, lab_text(name), lab_number(nanos[FORM_EARLIER] * cycles, 0),
            lab_number(nanos[FORM_PAPER] * cycles, 0), lab_number(nanos[FORM_CORE] * cycles, 0),
            lab_ratio(nanos[FORM_PAPER], nanos[FORM_CORE]), lab_number(paper, 0));
}

static void measure(const ecc_lab_host *host) {
    const gls254_trials *run = trials_for(host->engine);
    LAB_TABLE(host, "An affine sum in constant time, in cycles", "inversions", "two inversions",
              "one inversion", "core: projective", "paper's over core's", "paper");
    measure_row(host, "its own", run->add, 1, 2137);
    measure_row(host, "shared by four", run->add, GLS254_SUMS, NAN);
    lab_note(host,
             "The core's encoder tries four candidates at once, and they share an inversion.");
    LAB_TABLE(host, "A quadratic equation in constant time, in cycles", "", "two half-traces",
              "merged", "core: matrices", "paper's over core's", "paper");
    measure_row(host, "a root", run->solve, 1, 1245);
    lab_note(host, "The paper's figures are from Table 2, on Haswell.");
}

const ecc_lab_experiment ecc_lab_gls254 = {
    .name = "gls254",
    .summary = "The one-inversion addition and the merged half-trace, beside the core's forms",
    .paper = PAPER_ELLIGATOR,
    .check = check,
    .measure = measure,
};
