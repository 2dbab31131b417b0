/* SIDH-751, which has been broken since 2022: Castryck and Decru recover a secret from the public
 * key. Keys are those of SIKEp751, whose isogenies fix the model of each curve. */
#include "sidh/ladders.h"

#include "generated/sidh751.h"

#define ELEMENT_BYTES (2 * FP_BYTES)
#define MOST_PENDING 16 /* the strategies keep fewer points */

typedef struct {
    int isogenies;
    void (*multiply)(xz_point *r, const xz_point *p, const xz_curve *curve); /* by the degree */
    void (*from_kernel)(isogeny *map, xz_curve *image, const xz_point *generator);
    void (*evaluate)(xz_point *p, const isogeny *map);
} isogeny_family;

/* (A' - 2) / 4 = (1 - 3u)^3 (1 + u) / (16 u) */
static void three_isogeny(isogeny *map, xz_curve *image, const xz_point *generator) {
    fe twice_x;
    fe twice_z;
    fe factor;
    map->mixed = xz_mixed(generator);
    fe_add(&twice_x, &generator->x, &generator->x);
    fe_sub(&factor, &generator->z, &generator->x);
    fe_sub(&factor, &factor, &twice_x);
    fe_sqr(&image->top, &factor);
    fe_mul(&factor, &factor, &map->mixed.x);
    fe_mul(&image->top, &image->top, &factor);

    fe_add(&twice_z, &generator->z, &generator->z);
    fe_mul(&factor, &twice_x, &twice_z);
    fe_sqr(&image->bottom, &twice_z);
    fe_mul(&image->bottom, &image->bottom, &factor);
}

/* u(P) u(P + K) u(P - K) */
static void through_three_isogeny(xz_point *p, const isogeny *map) {
    xz_point others;
    xz_sum_times_difference(&others, p, &map->mixed);
    fe_mul(&p->x, &p->x, &others.x);
    fe_mul(&p->z, &p->z, &others.z);
}

static const isogeny_family FAMILIES[] = {
    [ECC_LAB_SIDH_ALICE] = {186, quadruple, four_isogeny, through_four_isogeny},
    [ECC_LAB_SIDH_BOB] = {239, xz_triple, three_isogeny, through_three_isogeny},
};

/* Divides the curve of `basis` by P + secret Q, and carries `count` points along. */
static void walk(xz_curve *curve, xz_point *carried, int count, ecc_lab_sidh_party party,
                 ecc_lab_sidh_ladder ladder, const torsion_basis *basis, const uint8_t *secret) {
    const isogeny_family *family = &FAMILIES[party];
    /* Multiples of the generator, each with the isogenies that it takes to vanish. */
    xz_point pending[MOST_PENDING];
    int heights[MOST_PENDING] = {family->isogenies};
    ecc_lab_sidh_kernel(&pending[0], ladder, basis, secret);
    curve->top = basis->a24;
    fe_small(&curve->bottom, 1);
    for (int last = 0; last >= 0; last--) {
        for (; heights[last] > 1; last++) {
            const int split = SIDH_SPLITS[party][heights[last]];
            pending[last + 1] = pending[last];
            heights[last + 1] = heights[last] - split;
            for (int i = 0; i < split; i++) {
                family->multiply(&pending[last + 1], &pending[last + 1], curve);
            }
        }
        isogeny map;
        family->from_kernel(&map, curve, &pending[last]);
        for (int i = 0; i < last; i++) {
            family->evaluate(&pending[i], &map);
            heights[i]--;
        }
        for (int i = 0; i < count; i++) {
            family->evaluate(&carried[i], &map);
        }
    }
}

void ecc_lab_sidh_public_key(ecc_lab_sidh_start start, ecc_lab_sidh_party party,
                             ecc_lab_sidh_ladder ladder, const uint8_t *secret,
                             uint8_t *public_key) {
    const torsion_basis *other = ecc_lab_sidh_basis(start, !party);
    xz_point images[3];
    xz_curve curve;
    for (int i = 0; i < 3; i++) {
        xz_from_affine(&images[i], &other->u[i]);
    }
    walk(&curve, images, 3, party, ladder, ecc_lab_sidh_basis(start, party), secret);

    fe inverses[3] = {images[0].z, images[1].z, images[2].z};
    fe scratch[3];
    ecc_lab_fp2_invert_all(inverses, scratch, 3);
    for (size_t i = 0; i < 3; i++) {
        fe_mul(&images[i].x, &images[i].x, &inverses[i]);
        ecc_lab_fp2_store(public_key + (i * ELEMENT_BYTES), &images[i].x);
    }
}

static void divide(fe *r, const fe *top, const fe *bottom) {
    fe inverse = *bottom;
    ecc_lab_fp2_invert_all(&inverse, NULL, 1);
    fe_mul(r, top, &inverse);
}

/* j = 256 (A^2 - 3)^3 / (A^2 - 4), where A^2 - 4 = 16 a24 (a24 + 1) = n / bottom^2. */
static void j_invariant(fe *j, const xz_curve *curve) {
    fe n;
    fe bottom_squared;
    fe constant;
    fe factor;
    fe_small(&constant, 16);
    fe_add(&n, &curve->top, &curve->bottom);
    fe_mul(&n, &n, &curve->top);
    fe_mul(&n, &n, &constant);
    fe_sqr(&bottom_squared, &curve->bottom);
    fe_add(&factor, &n, &bottom_squared);
    fe_sqr(j, &factor);
    fe_mul(j, j, &factor);
    fe_small(&constant, 256);
    fe_mul(j, j, &constant);
    fe_sqr(&factor, &bottom_squared);
    fe_mul(&factor, &factor, &n);
    divide(j, j, &factor);
}

void ecc_lab_sidh_shared(ecc_lab_sidh_party party, ecc_lab_sidh_ladder ladder,
                         const uint8_t *secret, const uint8_t *peer_public_key, uint8_t *shared) {
    torsion_basis basis = {.bits = sidh_secret_bits(party)};
    xz_curve curve;
    fe j;
    for (size_t i = 0; i < 3; i++) {
        ecc_lab_fp2_load(&basis.u[i], peer_public_key + (i * ELEMENT_BYTES));
    }
    xz_curve_through(&curve, &basis.u[0], &basis.u[1], &basis.u[2]);
    divide(&basis.a24, &curve.top, &curve.bottom);
    walk(&curve, NULL, 0, party, ladder, &basis, secret);
    j_invariant(&j, &curve);
    ecc_lab_fp2_store(shared, &j);
}
