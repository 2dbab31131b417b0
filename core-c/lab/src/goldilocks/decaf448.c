/* Goldilocks, as the group decaf448. */
#include "curve/curve448/decaf448.h"

#define MONTGOMERY_A24 39081
#define GROUP_SYMBOL ecc_lab_decaf448

#include "goldilocks/decaf_instance.h"

static void group_generator(edwards_point *r) {
    fe x;
    fe y;
    fe_constant(&x, &EDWARDS_BASE_X);
    fe_constant(&y, &EDWARDS_BASE_Y);
    edwards_from_affine(1, r, &x, &y);
    edwards_double(1, r, ROUND_TRIP_DOUBLINGS);
}

/* The paper's choice for 32-bit machines. */
static table_entry short_comb_entries[COMB_ENTRIES(8, 4)];
static const comb_set SHORT_COMBS = {8, 4, short_comb_entries};

static void build_short_combs(void) {
    comb_build(&SHORT_COMBS);
}

static void base_by_short_combs(uint8_t *product, const scalar *k) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    edwards_point p;
    pthread_once(&once, build_short_combs);
    comb_multiply(&SHORT_COMBS, &p, k);
    encode_element(product, &p);
}

static void base_by_windows(uint8_t *product, const scalar *k) {
    edwards_point p;
    edwards_multiply_base(&p, LONE_JOB, k);
    edwards_double(1, &p, ROUND_TRIP_DOUBLINGS);
    encode_element(product, &p);
}

const fixed_base_method ecc_lab_decaf448_fixed_base[FIXED_BASE_METHODS] = {
    {"5 combs of 5 teeth", sizeof comb_entries, base_by_combs},
    {"8 combs of 4 teeth", sizeof short_comb_entries, base_by_short_combs},
    {"the core's 6-bit windows", sizeof base_table, base_by_windows},
};
