#include "lab.h"

/* In the order in which they are listed and run. */
/* clang-format off */
#define EXPERIMENTS(X) \
    X(coordinates) \
    X(goldilocks) \
    X(elligator) \
    X(gls254) \
    X(tandem) \
    X(fixed_base) \
    X(qdsa) \
    X(sidh751) \
    X(sqisign) \
    X(sha256_streams) \
    /* end */
/* clang-format on */

#define DECLARE(name) extern const ecc_lab_experiment ecc_lab_##name;
#define ADDRESS(name) &ecc_lab_##name,

EXPERIMENTS(DECLARE)

const ecc_lab_experiment *ecc_lab_experiment_at(size_t index) {
    static const ecc_lab_experiment *const ALL[] = {EXPERIMENTS(ADDRESS)};
    return index < COUNT_OF(ALL) ? ALL[index] : NULL;
}
