/* Polynomials modulo q and X^256 + 1, and their transform (FIPS 204, 7.5 and 7.6). */
#ifndef ECC_LATTICE_MLDSA_NTT_H
#define ECC_LATTICE_MLDSA_NTT_H

#include "generated/mldsa.h"
#include "lattice/mldsa/params.h"

#define POLY_VECTORS (MLDSA_N / I32_LANES)
#define FOR_POLY(v) for (size_t v = 0; v < POLY_VECTORS; v++)

/* Consecutive coefficients fill each vector. */
typedef struct {
    i32v at[POLY_VECTORS];
} poly;

/* A block of 2^BLOCK_BITS vectors stays in registers through all the layers within it. */
#if defined(ECC_AVX512IFMA)
#define BLOCK_BITS 4
#elif defined(ECC_PORTABLE)
#define BLOCK_BITS 1
#else
#define BLOCK_BITS 3
#endif
#define BLOCK (1 << BLOCK_BITS)
#define BLOCKS (POLY_VECTORS / BLOCK)

/* From [-q, 2q) to [0, q). */
INLINE i32v canonical(i32v a) {
    return i32_sub_if_at_least(i32_add_if_negative(a, MLDSA_Q), MLDSA_Q);
}

/* Lane i takes root m + i mod `period`. A layer with g groups of butterflies has roots g to 2g - 1.
 */
INLINE i32_factor roots(size_t m, int period) {
    return i32_factors(ROOTS + m, ROOTS_QUOTIENTS + m, period);
}

INLINE i32_factor inverse_roots(size_t m, int period) {
    return i32_factors(INVERSE_ROOTS + m, INVERSE_ROOTS_QUOTIENTS + m, period);
}

INLINE void butterfly(i32v *low, i32v *high, i32_factor root) {
    const i32v product = i32_mul_mod(*high, root, MLDSA_Q);
    *high = i32_sub(*low, product);
    *low = i32_add(*low, product);
}

INLINE void inverse_butterfly(i32v *low, i32v *high, i32_factor root) {
    const i32v difference = i32_sub(*low, *high);
    *low = i32_add(*low, *high);
    *high = i32_mul_mod(difference, root, MLDSA_Q);
}

/* Rotates the bits of a coefficient's place in two vectors: the top bit of its lane comes to choose
 * the vector, so that the next layer's butterflies are again between whole vectors. */
INLINE void zip_pair(i32v *pair) {
    const i32v first = i32_zip(pair[0], pair[1], 0);
    pair[1] = i32_zip(pair[0], pair[1], 1);
    pair[0] = first;
}

INLINE void unzip_pair(i32v *pair) {
    const i32v first = i32_unzip(pair[0], pair[1], 0);
    pair[1] = i32_unzip(pair[0], pair[1], 1);
    pair[0] = first;
}

/* `m` numbers the root of the layer that halves this block. */
INLINE void ntt_block(i32v *block, size_t m) {
    i32v r[BLOCK];
    FOR_RANGE (i, BLOCK) {
        r[i] = block[i];
    }
    FOR_RANGE (layer, BLOCK_BITS) {
        const int half = BLOCK >> (layer + 1);
        FOR_RANGE (i, BLOCK) {
            if (!(i & half)) {
                butterfly(&r[i], &r[i + half],
                          roots((m << layer) + (i >> (BLOCK_BITS - layer)), 1));
            }
        }
    }
    FOR_RANGE (layer, I32_LANE_BITS) {
        FOR_RANGE (pair, BLOCK / 2) {
            i32v *two = &r[2 * pair];
            zip_pair(two);
            butterfly(two, two + 1, roots(((m * (BLOCK / 2)) + pair) << (layer + 1), 2 << layer));
        }
    }
    FOR_RANGE (pair, BLOCK / 2) {
        zip_pair(&r[2 * pair]);
        block[2 * pair] = r[2 * pair];
        block[(2 * pair) + 1] = r[(2 * pair) + 1];
    }
}

/* Each layer adds about q to the size of a coefficient; none reduces. */
NOINLINE void ntt(poly *p) {
    for (size_t groups = 1, half = POLY_VECTORS / 2; groups < BLOCKS; groups *= 2, half /= 2) {
        for (size_t group = 0; group < groups; group++) {
            const i32_factor root = roots(groups + group, 1);
            for (i32v *at = p->at + (2 * half * group), *end = at + half; at < end; at++) {
                butterfly(at, at + half, root);
            }
        }
    }
    for (size_t block = 0; block < BLOCKS; block++) {
        ntt_block(p->at + (BLOCK * block), BLOCKS + block);
    }
}

/* The last layer also divides by 256, and reduces. */
INLINE void last_butterfly(i32v *low, i32v *high) {
    inverse_butterfly(low, high, inverse_roots(1, 1));
    *low = canonical(i32_mul_mod(*low, inverse_roots(0, 1), MLDSA_Q));
    *high = canonical(*high);
}

INLINE void inverse_ntt_block(i32v *block, size_t m) {
    i32v r[BLOCK];
    FOR_RANGE (pair, BLOCK / 2) {
        r[2 * pair] = block[2 * pair];
        r[(2 * pair) + 1] = block[(2 * pair) + 1];
        unzip_pair(&r[2 * pair]);
    }
    FOR_RANGE (step, I32_LANE_BITS) {
        const int bits = I32_LANE_BITS - step;
        FOR_RANGE (pair, BLOCK / 2) {
            i32v *two = &r[2 * pair];
            inverse_butterfly(two, two + 1,
                              inverse_roots(((m * (BLOCK / 2)) + pair) << bits, 1 << bits));
            unzip_pair(two);
        }
        KEEP_ORDER();
    }
    FOR_RANGE (step, BLOCK_BITS) {
        const int half = 1 << step;
        FOR_RANGE (i, BLOCK) {
            if (i & half) {
                continue;
            }
            if (half == POLY_VECTORS / 2) {
                last_butterfly(&r[i], &r[i + half]);
            } else {
                const size_t root = (m << (BLOCK_BITS - 1 - step)) + (i >> (step + 1));
                inverse_butterfly(&r[i], &r[i + half], inverse_roots(root, 1));
            }
        }
        KEEP_ORDER();
    }
    FOR_RANGE (i, BLOCK) {
        block[i] = r[i];
    }
}

/* Also multiplies by 2^32, and leaves coefficients in [0, q). Sums double in each layer, and 256 q
 * just fits 31 bits: so the input must be below q in size. */
NOINLINE void inverse_ntt(poly *p) {
    for (size_t block = 0; block < BLOCKS; block++) {
        inverse_ntt_block(p->at + (BLOCK * block), BLOCKS + block);
    }
    for (size_t groups = BLOCKS / 2, half = BLOCK; groups > 1; groups /= 2, half *= 2) {
        for (size_t group = 0; group < groups; group++) {
            const i32_factor root = inverse_roots(groups + group, 1);
            for (i32v *at = p->at + (2 * half * group), *end = at + half; at < end; at++) {
                inverse_butterfly(at, at + half, root);
            }
        }
    }
    for (size_t v = 0; BLOCKS > 1 && v < POLY_VECTORS / 2; v++) {
        last_butterfly(&p->at[v], &p->at[v + (POLY_VECTORS / 2)]);
    }
}

INLINE i32v key_vector(const int32_t *coefficients, size_t v) {
    return i32_load(coefficients + (v * I32_LANES), 0, MLDSA_Q - 1);
}

/* Transforms `p`, and writes it as a key holds it. */
NOINLINE void ntt_into_key(key_poly *out, poly *p) {
    ntt(p);
    FOR_POLY(v) {
        const i32v reduced = canonical(i32_mul_mod(p->at[v], roots(0, 1), MLDSA_Q));
        i32_store(out->at + (v * I32_LANES), reduced, 0, MLDSA_Q - 1);
    }
}

/* Vectors whose sums are built side by side. */
#ifdef ECC_PORTABLE
#define SUMS 1
#else
#define SUMS 4
#endif

/* The sum of the products row[j] column[j] for j below `count`, at most 8. The factors are
 * transformed, and the result is not: its coefficients are in [0, q). */
NOINLINE void inner_product(poly *out, const int32_t *const *row, const poly *column,
                            unsigned count) {
    for (size_t v = 0; v < POLY_VECTORS; v += SUMS) {
        i32_wide sums[SUMS];
        FOR_RANGE (i, SUMS) {
            sums[i] = i32_wide_zero();
        }
        for (unsigned j = 0; j < count; j++) {
            FOR_RANGE (i, SUMS) {
                sums[i] =
                    i32_wide_add_product(sums[i], key_vector(row[j], v + i), column[j].at[v + i]);
            }
        }
        FOR_RANGE (i, SUMS) {
            out->at[v + i] = i32_wide_reduce(sums[i], MLDSA_Q, Q_INVERSE);
        }
    }
    inverse_ntt(out);
}

/* The same, for a row that lies in a key. */
INLINE void key_product(poly *out, const key_poly *row, const poly *column, unsigned count) {
    const int32_t *entries[MAX_L + 1];
    for (unsigned j = 0; j < count; j++) {
        entries[j] = row[j].at;
    }
    inner_product(out, entries, column, count);
}

#endif
