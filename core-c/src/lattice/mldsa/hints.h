/* The hints at the end of a signature (FIPS 204, Algorithms 20 and 21): omega bytes that list their
 * places, then for each polynomial the count so far. All of it is public. */
#ifndef ECC_LATTICE_MLDSA_HINTS_H
#define ECC_LATTICE_MLDSA_HINTS_H

#include <string.h>

#include "lattice/mldsa/params.h"

/* A bit for each coefficient. */
typedef struct {
    uint64_t word[MLDSA_N / 64];
} hint_bits;

/* There are at most omega. */
static inline void pack_hints_vartime(const mldsa_set *set, uint8_t *to, const hint_bits *hints) {
    memset(to, 0, set->omega);
    unsigned count = 0;
    for (unsigned i = 0; i < set->k; i++) {
        for (unsigned w = 0; w < MLDSA_N / 64; w++) {
            for (uint64_t left = hints[i].word[w]; left != 0; left &= left - 1) {
                to[count++] = (uint8_t)((64 * w) + (unsigned)__builtin_ctzll(left));
            }
        }
        to[set->omega + i] = (uint8_t)count;
    }
}

/* Only one encoding of the hints is valid, or anyone could make a second signature from a first. */
static inline bool hints_are_well_formed_vartime(const mldsa_set *set, const uint8_t *hints) {
    unsigned start = 0;
    bool good = true;
    for (unsigned i = 0; i < set->k; i++) {
        const unsigned end = hints[set->omega + i];
        if (end < start || end > set->omega) {
            return false;
        }
        for (unsigned at = start + 1; at < end; at++) {
            good &= hints[at - 1] < hints[at];
        }
        start = end;
    }
    for (unsigned at = start; at < set->omega; at++) {
        good &= hints[at] == 0;
    }
    return good;
}

/* Those of polynomial i, as a byte for each coefficient. */
static inline void unpack_hints_vartime(const mldsa_set *set, uint8_t *out, const uint8_t *hints,
                                        unsigned i) {
    const uint8_t *ends = hints + set->omega;
    memset(out, 0, MLDSA_N);
    for (unsigned at = i > 0 ? ends[i - 1] : 0; at < ends[i]; at++) {
        out[hints[at]] = 1;
    }
}

#endif
