/* The NTT and its inverse (FIPS 203, 4.3), eight vectors at a time. README.md has the picture. */
#ifndef ECC_LATTICE_MLKEM_NTT_H
#define ECC_LATTICE_MLKEM_NTT_H

#include "lattice/mlkem/poly.h"

/* Layer l joins coefficients that are 2^l apart. Layers 7 to 5 run on vectors that are 32
 * coefficients apart, and layers 4 to 1 on neighbours. */
#define WIDE_SPACING_BITS 5
#define PASSES (POLY_VECTORS / 8)

typedef struct {
    i16v x[8];
    int first;        /* the coefficient that x[0] starts with */
    int spacing_bits; /* and the distance to that of x[1] */
} octet;

INLINE int octet_vector(const octet *part, int i) {
    return (part->first >> I16_LANE_BITS) + (i << (part->spacing_bits - I16_LANE_BITS));
}

INLINE void octet_load(octet *part, const poly *p, int first, int spacing_bits) {
    part->first = first;
    part->spacing_bits = spacing_bits;
    FOR_RANGE (i, 8) {
        part->x[i] = p->at[octet_vector(part, i)];
    }
}

INLINE void octet_store(poly *p, const octet *part) {
    FOR_RANGE (i, 8) {
        p->at[octet_vector(part, i)] = part->x[i];
    }
}

/* Brings partners that share a vector into the same lanes of two. I16_LANE_BITS of these in a row
 * restore the order. */
INLINE void octet_shuffle(octet *part, bool inverse) {
    FOR_RANGE (i, 4) {
        const i16v a = part->x[2 * i];
        const i16v b = part->x[(2 * i) + 1];
        FOR_RANGE (half, 2) {
            part->x[(2 * i) + half] = inverse ? i16_unzip(a, b, half) : i16_zip(a, b, half);
        }
    }
}

INLINE void ntt_layer(octet *part, int layer, bool inverse) {
    const bool within_vectors = layer < I16_LANE_BITS;
    const int step = within_vectors ? 1 : 1 << (layer - part->spacing_bits);
    const int zeta_lanes = within_vectors ? 2 << (I16_LANE_BITS - layer) : 2;
    /* An inverse layer doubles its sums: from 2,750 to 22,000 after the third, and from 2,250 to
     * 18,000 after the sixth. */
    const bool reduces = layer == 3 || layer == 6;
    if (within_vectors && !inverse) {
        octet_shuffle(part, false);
    }
    FOR_RANGE (i, 8) {
        if (i & step) {
            continue;
        }
        const int zeta = 2 * (((MLKEM_N + (i << part->spacing_bits)) >> (layer + 1)) +
                              (part->first >> (layer + 1)));
        const i16v a = part->x[i];
        const i16v b = part->x[i + step];
        if (inverse) {
            part->x[i] = reduces ? reduce(i16_add(a, b)) : i16_add(a, b);
            part->x[i + step] =
                times(i16_sub(a, b), FACTOR_AT(MLKEM_INVERSE_ZETAS, zeta, zeta_lanes));
        } else {
            const i16v product = times(b, FACTOR_AT(MLKEM_ZETAS, zeta, zeta_lanes));
            part->x[i] = i16_add(a, product);
            part->x[i + step] = i16_sub(a, product);
        }
    }
    if (within_vectors && inverse) {
        octet_shuffle(part, true);
    }
}

/* Half of a transform, on `count` polynomials. A layer has only four independent butterflies, and
 * the CPU overlaps the next octet's with them far better than the other half's, which depend on
 * them. */
INLINE void ntt_half(poly *p, unsigned count, bool wide, bool inverse) {
    const int layers = wide ? 3 : 4;
    const int lowest = wide ? WIDE_SPACING_BITS : 1;
    for (int pass = 0; pass < PASSES; pass++) {
        for (unsigned n = 0; n < count; n++) {
            octet part;
            octet_load(&part, &p[n], pass * (wide ? 1 : 8) * I16_LANES,
                       wide ? WIDE_SPACING_BITS : I16_LANE_BITS);
            if (!wide && inverse) {
                octet_shuffle(&part, true);
            }
            FOR_RANGE (i, layers) {
                ntt_layer(&part, lowest + (inverse ? i : layers - 1 - i), inverse);
            }
            if (!wide && !inverse) {
                octet_shuffle(&part, false);
            }
            octet_store(&p[n], &part);
        }
    }
}

/* From at most q to at most 16,800. */
NOINLINE void ntt(poly *p, unsigned count) {
    ntt_half(p, count, true, false);
    ntt_half(p, count, false, false);
}

/* Without the division by 128. From what `dot` gives to at most 4,300. */
NOINLINE void inverse_ntt(poly *p, unsigned count) {
    ntt_half(p, count, false, true);
    ntt_half(p, count, true, true);
}

#endif
