/* What each instruction set exports for the experiment on GLS254. */
#ifndef ECC_LAB_GLS254_TRIALS_H
#define ECC_LAB_GLS254_TRIALS_H

#include "curve/ops/gls254.h"

#define GLS254_SUMS GLS254_CANDIDATES

/* What the paper improves on, its own form, and the core's. */
enum { FORM_EARLIER, FORM_PAPER, FORM_CORE, GLS254_FORMS };

/* Points are laid out as in gls254_window. */
typedef struct {
    size_t form;
    size_t n; /* sums of the first point and another, which share their inversions */
    uint64_t points[GLS254_SUMS + 1][2][4];
    uint64_t results[GLS254_SUMS][2][4];
} gls254_trial;

/* Each takes a gls254_trial. */
typedef struct {
    void (*add)(void *trial);
    void (*solve)(void *trial);
} gls254_trials;

extern const gls254_trials ecc_lab_gls254_portable;
#ifdef GLS254_CLMUL
extern const gls254_trials ecc_lab_gls254_x1;
#endif

#endif
