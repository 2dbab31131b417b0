/* Abelian surfaces in theta coordinates of level 2, and the (2, 2)-isogenies between them
 * (Dartois, Maino, Pope and Robert). Points are kept in dual coordinates. Results may alias
 * operands. */
#ifndef ECC_LAB_SQISIGN_THETA_H
#define ECC_LAB_SQISIGN_THETA_H

#include "sqisign/curve.h"

typedef struct {
    fe c[4];
} theta;

/* Multiples of the two generators of a chain's kernel. At height 1 they have order 8, and their
 * fourth multiples generate the kernel of the next step. */
typedef struct {
    theta point[2];
    int height;
} generators;

typedef struct {
    theta null;         /* the dual null point (A, B, C, D) */
    theta inverse_null; /* (1/A, 1/B, 1/C, 1/D) */
} surface;

/* (x + y + z + t, x - y + z - t, x + y - z - t, x - y - z + t), each settled once. */
NOINLINE void hadamard(theta *r, const theta *p) {
    for (int part = 0; part < PARTS; part++) {
        fp sums[4];
        FOR_RANGE (i, LIMBS) {
            const vec x = PART(&p->c[0], part)->limb[i] + bias_limb(i);
            const vec y = PART(&p->c[1], part)->limb[i];
            const vec z = PART(&p->c[2], part)->limb[i];
            const vec t = PART(&p->c[3], part)->limb[i];
            sums[0].limb[i] = (x + y) + (z + t);
            sums[1].limb[i] = (x - y) + (z - t);
            sums[2].limb[i] = (x + y) - (z + t);
            sums[3].limb[i] = (x - y) - (z - t);
        }
        FOR_RANGE (c, 4) {
            fp_settle(PART(&r->c[c], part), &sums[c]);
        }
    }
}

NOINLINE void theta_sqr(theta *r, const theta *p) {
    for (int c = 0; c < 4; c++) {
        fe_sqr(&r->c[c], &p->c[c]);
    }
}

NOINLINE void theta_mul(theta *r, const theta *p, const theta *q) {
    for (int c = 0; c < 4; c++) {
        fe_mul(&r->c[c], &p->c[c], &q->c[c]);
    }
}

INLINE void hadamard_of_squares(theta *r, const theta *p) {
    theta_sqr(r, p);
    hadamard(r, r);
}

/* The inverse of each coordinate, times their product. r may not alias p. */
NOINLINE void theta_invert(theta *r, const theta *p) {
    for (int half = 0; half < 4; half += 2) {
        fe others;
        fe_mul(&others, &p->c[2 - half], &p->c[3 - half]);
        fe_mul(&r->c[half], &p->c[half + 1], &others);
        fe_mul(&r->c[half + 1], &p->c[half], &others);
    }
}

/* The image of a point under the next step, times the null point of the surface that it reaches. */
NOINLINE void unscaled_image(theta *r, const theta *p) {
    hadamard(r, p);
    hadamard_of_squares(r, r);
}

/* Doubles on from `pending[last]` down to height 1, and returns the index of that. */
NOINLINE int descend(generators *pending, int last, const surface *on) {
    theta squares;
    theta inverse_squares;
    hadamard_of_squares(&squares, &on->null);
    theta_invert(&inverse_squares, &squares);
    for (; pending[last].height > 1; last++) {
        const int doublings = descent(pending[last].height);
        pending[last + 1].height = pending[last].height - doublings;
        for (int g = 0; g < 2; g++) {
            theta *p = &pending[last + 1].point[g];
            for (int i = 0; i < doublings; i++) {
                hadamard_of_squares(p, i == 0 ? &pending[last].point[g] : p);
                theta_sqr(p, p);
                theta_mul(p, p, &inverse_squares);
                hadamard(p, p);
                theta_mul(p, p, &on->inverse_null);
            }
        }
    }
    return last;
}

/* The points of order 8 have the images (x, x, y, y) and (z, w, z, w), so their unscaled images
 * (A x, B x, C y, D y) and (A z, B w, C z, D w) give the null point without a square root. Returns
 * the lanes in which they do have that form, with no zero: a zero would mean that the chain splits
 * too early. */
NOINLINE vmask next_surface(surface *r, const generators *eights) {
    theta first;
    theta second;
    fe factor;
    fe *inverse = r->inverse_null.c;
    unscaled_image(&first, &eights->point[0]);
    unscaled_image(&second, &eights->point[1]);
    for (int i = 0; i < 2; i++) {
        fe_mul(&factor, &first.c[1 - i], &second.c[3 - i]);
        fe_mul(&inverse[i], &factor, &second.c[2 + i]);
        fe_mul(&inverse[2 + i], &factor, &second.c[i]);
    }
    fe_mul(&factor, &second.c[0], &second.c[1]);
    for (int i = 0; i < 2; i++) {
        fe_mul(&r->null.c[i], &factor, &first.c[i]);
        r->null.c[2 + i] = inverse[3 - i];
    }
    const vmask zero = vmask_or(fe_is_zero(&inverse[2]), fe_is_zero(&inverse[3]));
    return vmask_and(vmask_not(zero),
                     fe_products_equal(&first.c[2], &inverse[2], &first.c[3], &inverse[3]));
}

/* Takes the steps that are left, and gives the last null point. `pending[last]` has height 1. The
 * last step is judged by whether it splits. */
NOINLINE void finish_chain(theta *null, verdicts *lanes, generators *pending, int last) {
    surface reached;
    vmask sound = next_surface(&reached, &pending[last]);
    while (last > 0) {
        require(lanes, sound);
        for (int i = 0; i < last; i++) {
            for (int g = 0; g < 2; g++) {
                theta *p = &pending[i].point[g];
                unscaled_image(p, p);
                theta_mul(p, p, &reached.inverse_null);
            }
            pending[i].height--;
        }
        last--;
        if (pending[last].height > 1) {
            last = descend(pending, last, &reached);
        }
        sound = next_surface(&reached, &pending[last]);
    }
    *null = reached.null;
}

/* The last surface must be a product of two curves. With the theta structure that the gluing chose,
 * (A + C, B + D, B - D, A - C) is then the tensor product of their null points. Writes the
 * canonical coefficient of the first. */
NOINLINE void store_first_factor(uint8_t *const *rows, verdicts *lanes, const theta *null) {
    const xz_point outer = xz_mixed(&(xz_point){null->c[0], null->c[2]});
    const xz_point inner = xz_mixed(&(xz_point){null->c[1], null->c[3]});
    xz_point second = {outer.x, inner.x};
    require(lanes, fe_products_equal(&outer.x, &outer.z, &inner.x, &inner.z));
    require_nonzero(lanes, &outer.x);
    require_nonzero(lanes, &outer.z);
    fourth_powers(&second, &second);
    require_nonzero(lanes, &second.z);
    store_canonical_curve(rows, lanes, &(xz_point){outer.x, inner.z});
}

#endif
