/* The rest of the names that the core's formulas use, for a field whose values never need a carry.
 *
 * The includer defines fe_loose, loose_add, loose_sub, limbs_mul, limbs_sqr and loose_select. A job
 * has one slot. */
#ifndef ECC_LAB_ISOGENY_FE_NAMES_H
#define ECC_LAB_ISOGENY_FE_NAMES_H

#include "simd/group.h"

#ifndef limbs_mul
#error "include a field first"
#endif

#define limbs_mul_alone limbs_mul

INLINE void loose_copy(fe_loose *r, const fe_loose *a) {
    *r = *a;
}

INLINE void loose_ready(fe_loose *r, const fe_loose *a, int weight) {
    (void)weight;
    *r = *a;
}

INLINE void loose_negate(fe_loose *r, const fe_loose *a) {
    loose_sub(r, &(const fe_loose){0}, a);
}

INLINE void loose_permute(fe_loose *r, const fe_loose *a, const fe_loose *b, lane_order order) {
    *r = ORDER_AT(order, 0) == 0 ? *a : *b;
}

INLINE void fe_carry(fe *r, const fe_loose *a) {
    r->ready = *a;
}

INLINE void fe_add(fe *r, const fe *a, const fe *b) {
    loose_add(&r->ready, &a->ready, &b->ready);
}

INLINE void fe_sub(fe *r, const fe *a, const fe *b) {
    loose_sub(&r->ready, &a->ready, &b->ready);
}

INLINE void fe_mul(fe *r, const fe *a, const fe *b) {
    limbs_mul(&r->ready, &a->ready, &b->ready);
}

INLINE void fe_sqr(fe *r, const fe *a) {
    limbs_sqr(&r->ready, &a->ready);
}

INLINE void fe_select(fe *r, vmask mask, const fe *if_set, const fe *if_clear) {
    loose_select(&r->ready, mask, &if_set->ready, &if_clear->ready);
}

#endif
