/* GLS254 on integer multiplications, and the table of the base point that every width shares. */
#define CLMUL_BITS 0
#define CLMUL_LANES 1
#define GLS254_SYMBOL ecc_gls254_portable
#include "curve/gls254/gls254_ops.h"

#include <pthread.h>

static gls254_window base_table[BASE_WINDOWS];

/* With one lane, an affine point has the layout of an entry. */
static void build_base_table(void) {
    _Static_assert(sizeof(gls254_window) == sizeof(affine[CHUNK_GROUPS]), "a window is a chunk");
    point_chunk window;
    memcpy(window.tops, FIRST_WINDOW, sizeof window.tops);
    memcpy(&base_table[0], window.tops, sizeof window.tops);
    for (int j = 1; j < BASE_WINDOWS; j++) {
        for (size_t i = 0; i < BASE_ENTRIES; i++) {
            point q = point_from(window.tops[i]);
            for (int bit = 0; bit < BASE_DIGIT_BITS; bit++) {
                point_double(&q);
            }
            chunk_set(&window, i, &q);
        }
        make_affine(window.tops, window.z, BASE_ENTRIES);
        memcpy(&base_table[j], window.tops, sizeof window.tops);
    }
}

const gls254_window *ecc_gls254_base_table(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, build_base_table);
    return base_table;
}
