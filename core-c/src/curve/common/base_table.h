/* The table of a curve's base point B, read by odd digits. Every window has its own entries, so
 * nothing is doubled, and a job with several slots shares its windows out among them.
 *
 * The includer has chosen a field, and defines BASE_SCALAR_BITS and BASE_COORDINATES. */
#ifndef ECC_CURVE_COMMON_BASE_TABLE_H
#define ECC_CURVE_COMMON_BASE_TABLE_H

#ifndef ECC_FIELD_FE_H
#error "include a field first"
#endif
#if !defined(BASE_SCALAR_BITS) || !defined(BASE_COORDINATES)
#error "define BASE_SCALAR_BITS and BASE_COORDINATES first"
#endif

#include <pthread.h>

#include "curve/common/odd_digits.h"
#include "simd/group.h"

#define BASE_WINDOW_BITS 6
#define BASE_WINDOWS ((BASE_SCALAR_BITS + BASE_WINDOW_BITS - 1) / BASE_WINDOW_BITS)
#define BASE_TABLES ((BASE_WINDOWS + VEC_LANES - 1) / VEC_LANES * VEC_LANES)
#define BASE_SCALAR_WORDS ((BASE_SCALAR_BITS + 63) / 64)

/* Entry j of window i is (2 j + 1) 2^(6 i) B. */
typedef struct {
    lookup_row row[BASE_COORDINATES][FE_LIMBS];
} base_window;

static base_window base_table[BASE_TABLES];
static pthread_once_t base_table_once = PTHREAD_ONCE_INIT;

/* Lane i goes to coordinate c of windows[i]. */
INLINE void store_base_coordinate(base_window *windows, int entry, int c, const fe *value) {
    for (int i = 0; i < FE_LIMBS; i++) {
        uint64_t lanes[VEC_LANES];
        vec_store(lanes, value->ready.limb[i]);
        for (int lane = 0; lane < VEC_LANES; lane++) {
            windows[lane].row[c][i].entry[entry] = (lookup_word)lanes[lane];
        }
    }
}

/* Sets parts[s] to the lanes that are slot s of their job. Returns the number of windows, rounded
 * up so that every slot has as many. */
INLINE int share_base_windows(vmask *parts, group jobs) {
    const int slots = group_slots(jobs);
    for (int part = 0; part < slots; part++) {
        parts[part] = group_part_mask(jobs, part);
    }
    return (BASE_WINDOWS + slots - 1) & -slots;
}

/* The entry for window `first` + s in slot s of each job, of `windows` in all. Returns the lanes
 * whose digit is negative. */
INLINE vmask base_index(lookup_index *index, group jobs, const vmask *parts, const vec *k,
                        int first, int windows) {
    vec bits = vec_zero();
    for (int part = 0; part < group_slots(jobs); part++) {
        const vec window = window_of(k, BASE_SCALAR_WORDS, BASE_WINDOW_BITS, first + part, windows);
        bits = vec_select(parts[part], window, bits);
    }
    vmask negative;
    lookup_index_of(index, digit_entry(&negative, bits, BASE_WINDOW_BITS));
    return negative;
}

#endif
