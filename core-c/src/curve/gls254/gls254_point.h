/* The group law of y^2 + x y = x^3 + u x^2 + b in lambda coordinates, lambda = x + y / x
 * (Oliveira, López, Aranha and Rodríguez-Henríquez). They have no room for the identity or for T,
 * the point of order 2: a sum that is one of those comes out with z = 0. */
#ifndef ECC_CURVE_GLS254_GLS254_POINT_H
#define ECC_CURVE_GLS254_GLS254_POINT_H

#include "field/gf254/gf254.h"

CLMUL_BEGIN

typedef struct {
    gf x;
    gf lambda;
} affine;

typedef struct {
    gf x;
    gf lambda;
    gf z;
} point;

INLINE point point_from(affine p) {
    return (point){p.x, p.lambda, gf_constant(&GF_ONE)};
}

INLINE void point_replace_if(pack mask, point *p, const point *other) {
    *p = (point){gf_select(mask, other->x, p->x), gf_select(mask, other->lambda, p->lambda),
                 gf_select(mask, other->z, p->z)};
}

INLINE affine affine_negate_if(pack mask, affine p) {
    return (affine){p.x, gf_add_one_if(mask, p.lambda)};
}

/* The endomorphism i: the conjugate of x, and that of lambda plus u. */
INLINE affine affine_rotate_if(pack mask, affine p) {
    return (affine){
        gf_add_if(mask, p.x, gf_conjugate_offset(p.x)),
        gf_add_if(mask, p.lambda, gf_add(gf_conjugate_offset(p.lambda), gf_constant(&GF_U)))};
}

/* The subgroup of prime order is the doubles, whose x has the trace of u. */
INLINE pack in_subgroup(gf x) {
    return gf_trace(x);
}

/* Has no exception. */
NOINLINE void point_double(point *q) {
    const gf zz = gf_square(q->z);
    const gf lz = gf_mul_inline(q->lambda, q->z);
    const gf xz = gf_mul_inline(q->x, q->z);
    const gf t = gf_add(gf_add(gf_square(q->lambda), gf_times_u(zz)), lz);
    const gf xxzz = gf_square(xz);
    q->z = gf_mul_inline(t, zz);
    q->x = gf_square(t);
    q->lambda = gf_add(gf_add(xxzz, gf_add(q->x, q->z)), gf_mul_inline(t, lz));
}

/* q + p. For q = p, and only then, both lambda and z are 0. */
NOINLINE void point_add(point *q, const affine *p) {
    const gf xz = gf_mul_inline(p->x, q->z);
    const gf a = gf_add(q->lambda, gf_mul_inline(p->lambda, q->z));
    const gf b = gf_square(gf_add(q->x, xz));
    const gf axz = gf_mul_inline(a, xz);
    const gf ab = gf_mul_inline(a, b);
    const gf ax = gf_mul_inline(a, q->x);
    q->lambda = gf_add(gf_mul_inline(ab, gf_add(q->lambda, q->z)), gf_square(gf_add(axz, b)));
    q->z = gf_mul_inline(ab, q->z);
    q->x = gf_mul_inline(ax, axz);
}

/* q + p, equal or not. */
NOINLINE void point_add_any(point *q, const affine *p) {
    point twice = *q;
    point_double(&twice);
    point_add(q, p);
    point_replace_if(pack_and(gf_is_zero(q->z), gf_is_zero(q->lambda)), q, &twice);
}

/* 2q + p, for 2q other than p. */
NOINLINE void point_double_add(point *q, const affine *p) {
    const gf negated = gf_add(p->lambda, gf_constant(&GF_ONE));
    const gf zz = gf_square(q->z);
    const gf shared = gf_add(gf_square(q->lambda), gf_times_u(zz));
    const gf t = gf_add(shared, gf_mul_inline(q->lambda, q->z));
    const gf xz = gf_mul_inline(q->x, q->z);
    const gf factor = gf_add(shared, gf_mul_inline(negated, zz));
    const gf xzz = gf_mul_inline(p->x, zz);
    const gf a = gf_add(gf_square(xz), gf_mul_inline(t, factor));
    const gf b = gf_square(gf_add(xzz, t));
    const gf bzz = gf_mul_inline(b, zz);
    const gf aa = gf_square(a);
    const gf sum = gf_square(gf_add(a, b));
    const gf z = gf_mul_inline(a, bzz);
    q->x = gf_mul_inline(xzz, aa);
    q->lambda = gf_add(gf_mul_inline(t, sum), gf_mul_inline(negated, z));
    q->z = z;
}

/* q + T is (sqrt(b) / x, lambda + 1). */
NOINLINE void point_add_torsion_if(pack mask, point *q) {
    const point moved = {gf_scale(gf_square(q->z), &GLS_SQRT_B),
                         gf_mul(gf_add(q->lambda, q->z), q->x), gf_mul(q->x, q->z)};
    point_replace_if(mask, q, &moved);
}

/* The points of a chunk's groups, which share an inversion. */
typedef struct {
    affine tops[CHUNK_GROUPS];
    gf z[CHUNK_GROUPS];
} point_chunk;

INLINE void chunk_set(point_chunk *chunk, size_t index, const point *q) {
    chunk->tops[index] = (affine){q->x, q->lambda};
    chunk->z[index] = q->z;
}

/* Divides each of `points` by its z, unless that is 0. `count` is at most CHUNK_GROUPS. */
NOINLINE void make_affine(affine *points, const gf *z, size_t count) {
    gf inverses[CHUNK_GROUPS];
    gf_invert_all(inverses, z, count);
    for (size_t i = 0; i < count; i++) {
        gf_mul_into(&points[i].x, &points[i].x, &inverses[i]);
        gf_mul_into(&points[i].lambda, &points[i].lambda, &inverses[i]);
    }
}

CLMUL_END

#endif
