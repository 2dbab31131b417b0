/* Polynomials modulo 3329 with their coefficients in order across the lanes, and Montgomery's
 * product with R = 2^16. Bounds in comments are on absolute values; the twin proves them. */
#ifndef ECC_LATTICE_MLKEM_POLY_H
#define ECC_LATTICE_MLKEM_POLY_H

#include "generated/mlkem.h"
#include "lattice/mlkem/mlkem.h"
#include "simd/i16.h"

#define POLY_VECTORS (MLKEM_N / I16_LANES)

typedef struct {
    i16v at[POLY_VECTORS];
} poly;

/* Moves the pointer `p` over `count` polynomials, and `v` over the vectors of each. */
#define FOR_EACH_VECTOR(p, count, v)                                                               \
    for (const poly *const end = (p) + (count); (p) < end; (p)++)                                  \
        for (int(v) = 0; (v) < POLY_VECTORS; (v)++)

/* A constant times R, and that over q modulo R. */
typedef struct {
    i16v scaled;
    i16v twisted;
} factor;

/* `count` lanes of a generated table from `first` on, over and over. */
#define FACTOR_AT(table, first, count)                                                             \
    ((factor){i16_repeat(&(table)[0][first], count), i16_repeat(&(table)[1][first], count)})
#define FACTOR(table) FACTOR_AT(table, 0, 2)

/* x / R, given the high half of x, and its low half over q. At most q / 2 more than that half. */
INLINE i16v montgomery_reduce(i16v high, i16v low_over_q) {
    return i16_sub(high, i16_mul_high(low_over_q, i16_splat(MLKEM_Q)));
}

/* At most q / 2 + |a| / 39, and so below q for any a. */
INLINE i16v times(i16v a, factor constant) {
    return montgomery_reduce(i16_mul_high(a, constant.scaled), i16_mul_low(a, constant.twisted));
}

INLINE i16v reduce(i16v a) {
    return times(a, FACTOR(MLKEM_ONE));
}

/* The second operand of MultiplyNTTs. A pair (a0, a1) times (b0, b1) is the dot product of the
 * former with (b0, gamma * b1), then that with (b1, b0). */
typedef struct {
    poly even;
    poly odd;
} multiplier;

/* `scale` is MLKEM_RADIX, which cancels the reduction of a product, or MLKEM_RADIX_OVER_128, which
 * also does the division that ends the inverse NTT. The result is at most 2,100. */
NOINLINE void make_multipliers(multiplier *out, const poly *b, unsigned count,
                               const int16_t (*scale)[2]) {
    const factor constant = FACTOR(scale);
    for (int v = 0; v < POLY_VECTORS; v++) {
        const factor gammas = FACTOR_AT(MLKEM_GAMMAS, v * I16_LANES, I16_LANES);
        for (unsigned i = 0; i < count; i++) {
            const i16v scaled = times(b[i].at[v], constant);
            out[i].even.at[v] = times(scaled, gammas);
            out[i].odd.at[v] = i16_swap_in_pairs(scaled);
        }
    }
}

/* k polynomials as arrays of 16-bit coefficients, each a 12-bit field. */
typedef struct {
    const void *entries[MLKEM_MAX_K];
} row;

/* The sum of k products, reduced once: at most 2,750. */
NOINLINE void dot(poly *out, const row *a, const multiplier *b, unsigned k) {
    for (int first = 0; first < POLY_VECTORS; first += 4) {
        i16_sums even[4];
        i16_sums odd[4];
        FOR_RANGE (v, 4) {
            even[v] = odd[v] = i16_no_sums();
        }
        for (unsigned j = 0; j < k; j++) {
            const uint8_t *entry = (const uint8_t *)a->entries[j] + (2 * first * I16_LANES);
            FOR_RANGE (v, 4) {
                const i16v pairs =
                    i16_known_within(i16_load(entry + (2 * v * I16_LANES)), 0, 0xfff);
                even[v] = i16_add_products(even[v], pairs, b[j].even.at[first + v]);
                odd[v] = i16_add_products(odd[v], pairs, b[j].odd.at[first + v]);
            }
        }
        FOR_RANGE (v, 4) {
            const i16v low = i16_low_halves(even[v], odd[v]);
            out->at[first + v] = montgomery_reduce(i16_high_halves(even[v], odd[v]),
                                                   i16_mul_low(low, i16_splat(MLKEM_Q_INVERSE)));
        }
    }
}

#endif
