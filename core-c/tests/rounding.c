/* ML-KEM's compression, for every input that it may get, against the standard's definition. */
#include <stdio.h>

#include "checks.h"
#include "lattice/mlkem/encoding.h"

#define LIMIT (1 << 14)

/* round(x * 2^bits / q) modulo 2^bits, where halves go up. */
static int defined_compression(int x, int bits) {
    const int canonical = (x + (5 * MLKEM_Q)) % MLKEM_Q;
    return (((canonical << (bits + 1)) + MLKEM_Q) / (2 * MLKEM_Q)) % (1 << bits);
}

static bool compresses_from(int first, int bits) {
    int16_t lanes[I16_LANES];
    for (int i = 0; i < I16_LANES; i++) {
        lanes[i] = (int16_t)(first + i);
    }
    i16_store(lanes, compress(i16_repeat(lanes, I16_LANES), bits));
    bool right = true;
    for (int i = 0; i < I16_LANES; i++) {
        right &= lanes[i] == defined_compression(first + i, bits);
    }
    return right;
}

void check_rounding(void) {
    static const int WIDTHS[] = {1, 4, 5, 10, 11};
    for (size_t w = 0; w < COUNT_OF(WIDTHS); w++) {
        for (int first = -LIMIT; first < LIMIT; first += I16_LANES) {
            if (!compresses_from(first, WIDTHS[w])) {
                printf("FAILED compressing from %d to %d bits\n", first, WIDTHS[w]);
                any_trial_failed = true;
                return;
            }
        }
    }
}
