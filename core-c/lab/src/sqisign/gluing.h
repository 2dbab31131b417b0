/* The first step of the chain, from a product of two curves to a surface in theta coordinates. */
#ifndef ECC_LAB_SQISIGN_GLUING_H
#define ECC_LAB_SQISIGN_GLUING_H

#include "sqisign/theta.h"

/* A point of the product. */
typedef struct {
    xz_point on[2];
} couple;

/* 2^k T and (2^k - 1) T for a generator T. An x does not tell (P1, P2) from (P1, -P2), which have
 * different images; the second multiple does. */
typedef struct {
    couple even;
    couple odd;
} multiple;

/* Adding a point of order 2, as the matrix ((a, b), (c, -a)) / scale on (x, z). */
typedef struct {
    fe a;
    fe b;
    fe c;
    fe scale;
} translation;

/* Each theta coordinate as a linear form in (x1 x2, x1 z2, z1 x2, z1 z2). */
typedef struct {
    theta form[4];
} coordinates;

/* By 2T, with the sign that leaves the coordinates of T, of order 4, as they are. For x = z and
 * x = -z, 2T is (0, 0). */
NOINLINE void translation_under(translation *r, const xz_point *t) {
    xz_point squares;
    fe_sqr(&squares.x, &t->x);
    fe_sqr(&squares.z, &t->z);
    squares = xz_mixed(&squares);
    fe_mul(&r->c, &t->x, &t->z);
    fe_add(&r->c, &r->c, &r->c);
    fe_negate(&r->b, &r->c);
    const vmask swaps = fe_is_zero(&squares.z);
    fe_select(&r->a, swaps, &squares.z, &squares.x);
    fe_select(&r->b, swaps, &t->x, &r->b);
    fe_select(&r->c, swaps, &t->x, &r->c);
    fe_select(&r->scale, swaps, &t->z, &squares.z);
}

/* The form after a translation on curve 0 or 1, times its scale. */
NOINLINE void translate(theta *form, int which, const translation *by) {
    const size_t to_z = which == 0 ? 2 : 1;
    for (size_t i = 0; i < 2; i++) {
        fe *x = &form->c[i * (3 - to_z)];
        fe *z = x + to_z;
        fe terms[2];
        fe_mul(&terms[0], z, &by->c);
        fe_mul(&terms[1], z, &by->a);
        fe_mul(z, x, &by->b);
        fe_mul(x, x, &by->a);
        fe_add(x, x, &terms[0]);
        fe_sub(z, z, &terms[1]);
    }
}

/* The form without that translation, at the same scale. */
NOINLINE void leave(theta *form, const translation *by) {
    for (int c = 0; c < 4; c++) {
        fe_mul(&form->c[c], &form->c[c], &by->scale);
    }
}

/* The first form is x1 x2 summed over the kernel, which then leaves it as it is. The others are its
 * translates by one half of a kernel point. `fours` lie above the kernel's generators. */
NOINLINE void adapt_coordinates(coordinates *r, const couple fours[2]) {
    translation by[2][2];
    theta fixed = {0};
    fe_small(&fixed.c[0], 1);
    for (int g = 0; g < 2; g++) {
        theta moved = fixed;
        for (int which = 0; which < 2; which++) {
            translation_under(&by[g][which], &fours[g].on[which]);
            translate(&moved, which, &by[g][which]);
            leave(&fixed, &by[g][which]);
        }
        for (int c = 0; c < 4; c++) {
            fe_add(&fixed.c[c], &fixed.c[c], &moved.c[c]);
        }
    }
    for (int c = 0; c < 4; c++) {
        r->form[c] = fixed;
        for (int which = 0; which < 2; which++) {
            if (c & (2 >> which)) {
                translate(&r->form[c], which, &by[which][which]);
            } else {
                leave(&r->form[c], &by[which][which]);
            }
        }
    }
}

NOINLINE void couple_to_theta(theta *r, const coordinates *adapted, const couple *p) {
    theta products;
    for (int c = 0; c < 4; c++) {
        fe_mul(&products.c[c], c & 2 ? &p->on[0].z : &p->on[0].x,
               c & 1 ? &p->on[1].z : &p->on[1].x);
    }
    for (int c = 0; c < 4; c++) {
        theta terms;
        theta_mul(&terms, &adapted->form[c], &products);
        hadamard(&terms, &terms);
        r->c[c] = terms.c[0];
    }
}

/* The image of 2^k T times the image of T, coordinate by coordinate, is the Hadamard transform of
 * theta(2^k T + T) theta(2^k T - T). This divides it by one of the two, given its inverse. */
NOINLINE void glued_image(theta *r, const coordinates *adapted, const couple *generator,
                          const multiple *m, const theta *inverse) {
    couple sum;
    theta difference;
    for (int which = 0; which < 2; which++) {
        add_over(&sum.on[which], &m->even.on[which], &generator->on[which], &m->odd.on[which]);
    }
    couple_to_theta(r, adapted, &sum);
    couple_to_theta(&difference, adapted, &m->odd);
    theta_mul(r, r, &difference);
    hadamard(r, r);
    theta_mul(r, r, inverse);
}

/* On each curve the two points of order 8 must be a basis. Gives their doubles. */
NOINLINE void require_bases(couple fours[2], verdicts *lanes, const multiple eights[2],
                            const curve *const curves[2]) {
    for (int which = 0; which < 2; which++) {
        xz_point twos[2];
        for (int g = 0; g < 2; g++) {
            xz_point identity;
            curve_double(&fours[g].on[which], &eights[g].even.on[which], curves[which]);
            curve_double(&twos[g], &fours[g].on[which], curves[which]);
            curve_double(&identity, &twos[g], curves[which]);
            require_nonzero(lanes, &twos[g].z);
            require(lanes, fe_is_zero(&identity.z));
        }
        require(lanes,
                vmask_not(fe_products_equal(&twos[0].x, &twos[1].z, &twos[1].x, &twos[0].z)));
    }
}

/* The inverses of the images (x, x, y, y) and (z, w, z, w) of the points of order 8. As in
 * next_surface, but here D = 0 if the kernel is isotropic. */
NOINLINE void invert_images_of_eights(theta inverses[2], verdicts *lanes,
                                      const coordinates *adapted, const multiple eights[2]) {
    theta unscaled[2];
    for (int g = 0; g < 2; g++) {
        couple_to_theta(&unscaled[g], adapted, &eights[g].even);
        hadamard_of_squares(&unscaled[g], &unscaled[g]);
        require(lanes, fe_is_zero(&unscaled[g].c[3]));
        require_nonzero(lanes, &unscaled[g].c[0]);
        require_nonzero(lanes, &unscaled[g].c[2]);
    }
    require_nonzero(lanes, &unscaled[0].c[1]);
    for (int g = 0; g < 2; g++) {
        const int varies = 2 >> g;
        const fe *own = unscaled[g].c;
        const fe *other = unscaled[1 - g].c;
        for (int c = 0; c < 4; c++) {
            fe_mul(&inverses[g].c[c], &own[c & varies ? 0 : varies],
                   &other[c & varies ? varies : 0]);
        }
    }
}

/* Starts the chain of RESPONSE_BITS steps whose kernel lies below two generators. xs[2 g + which]
 * is generator g on curve `which`. Fills `pending` with the images of their multiples, and returns
 * the index of the last, which has height 1. */
NOINLINE int glue(generators pending[MOST_PENDING], verdicts *lanes, const curve *const curves[2],
                  const fe xs[4]) {
    multiple multiples[MOST_PENDING][2];
    int last = 0;
    for (int i = 0; i < 4; i++) {
        xz_from_affine(&multiples[0][i / 2].even.on[i % 2], &xs[i]);
        xz_identity(&multiples[0][i / 2].odd.on[i % 2]);
    }
    for (int height = RESPONSE_BITS; height > 1; height -= descent(height), last++) {
        pending[last].height = height - 1;
        memcpy(multiples[last + 1], multiples[last], sizeof multiples[0]);
        for (int i = 0; i < 4; i++) {
            xz_point *even = &multiples[last + 1][i / 2].even.on[i % 2];
            xz_point *odd = &multiples[last + 1][i / 2].odd.on[i % 2];
            for (int k = 0; k < descent(height); k++) {
                add_over_affine(odd, odd, even, &xs[i]);
                curve_double(even, even, curves[i % 2]);
            }
        }
    }

    couple fours[2];
    coordinates adapted;
    theta inverses[2];
    require_bases(fours, lanes, multiples[last], curves);
    adapt_coordinates(&adapted, fours);
    invert_images_of_eights(inverses, lanes, &adapted, multiples[last]);
    for (int g = 0; g < 2; g++) {
        const couple *generator = &multiples[0][g].even;
        glued_image(&pending[0].point[g], &adapted, generator, &multiples[last][g], &inverses[g]);
        theta_invert(&inverses[g], &pending[0].point[g]);
        for (int i = 1; i < last; i++) {
            glued_image(&pending[i].point[g], &adapted, generator, &multiples[i][g], &inverses[g]);
        }
    }
    return last - 1;
}

#endif
