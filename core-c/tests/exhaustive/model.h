/* The whole group of a tiny curve, by chords and tangents on plain integers. */
#ifndef ECC_TESTS_EXHAUSTIVE_MODEL_H
#define ECC_TESTS_EXHAUSTIVE_MODEL_H

#include <stdio.h>
#include <stdlib.h>

#include "field.h"
#include "curve/weierstrass/point.h"

/* k times the generator. Entry 0 is the identity, and holds (0, 1) for a z of 0. */
static struct {
    long x;
    long y;
} MULTIPLES[N];

static long checks;

INLINE void expect(bool holds, const char *what, long first, long second) {
    checks++;
    if (!holds) {
        printf("FAILED: %s, for %ld and %ld\n", what, first, second);
        exit(1);
    }
}

INLINE long residue(long a, long m) {
    return ((a % m) + m) % m;
}

/* By Fermat's theorem. */
INLINE long quotient(long top, long bottom, long m) {
    for (long exponent = m - 2; exponent > 0; exponent >>= 1) {
        top = exponent & 1 ? top * bottom % m : top;
        bottom = bottom * bottom % m;
    }
    return residue(top, m);
}

INLINE void list_multiples(void) {
    const long x1 = (long)BASE_X.word[0];
    const long y1 = (long)BASE_Y.word[0];
    MULTIPLES[0].y = 1;
    MULTIPLES[1].x = x1;
    MULTIPLES[1].y = y1;
    for (long k = 2; k < N; k++) {
        const long x = MULTIPLES[k - 1].x;
        const long y = MULTIPLES[k - 1].y;
        const long slope =
            k == 2 ? quotient((3 * x * x) + CURVE_A, 2 * y, P) : quotient(y - y1, x - x1, P);
        MULTIPLES[k].x = residue((slope * slope) - x - x1, P);
        MULTIPLES[k].y = residue((slope * (x - MULTIPLES[k].x)) - y, P);
    }
}

/* k times the generator in every lane, with a z that `scale` chooses. */
INLINE point model_point(long k, long scale) {
    const long z = 1 + (scale % (P - 1));
    point p;
    fe_small(&p.x, MULTIPLES[k].x * z % P);
    fe_small(&p.y, MULTIPLES[k].y * z % P);
    fe_small(&p.z, k == 0 ? 0 : z);
    return p;
}

/* Whether a lane holds k times the generator. (0, 0, 0) is no point. */
INLINE bool is_multiple(const point *p, int lane, long k) {
    const long x = (long)p->x.ready.limb[0].lane[lane];
    const long y = (long)p->y.ready.limb[0].lane[lane];
    const long z = (long)p->z.ready.limb[0].lane[lane];
    if (k % N == 0) {
        return x == 0 && y != 0 && z == 0;
    }
    return z != 0 && x == MULTIPLES[k % N].x * z % P && y == MULTIPLES[k % N].y * z % P;
}

#endif
