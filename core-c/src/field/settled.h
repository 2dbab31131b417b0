/* Completes a field whose products may be left uncarried, as the Weierstrass formulas want them. A
 * prime's header includes this in place of fe.h. Beside what limbs.h lists, less the products, it
 * defines:
 *
 *   loose_mul, loose_sqr    ready factors; the result has weight 1, and need not be ready
 *   limbs_settle            makes a light sum ready
 *   settle_product          the same for a product, in place
 *   settle_factor, settle_product_factor   cheaper forms, for a value that is only multiplied
 *   TOP_LIMB, TOP_LIMB_MAX  the last limb, and its bound in a settled product
 *   loose_scale             only with FE_FULL_WORDS */
#ifndef ECC_FIELD_SETTLED_H
#define ECC_FIELD_SETTLED_H

#if !defined(TOP_LIMB) || !defined(TOP_LIMB_MAX)
#error "define TOP_LIMB and TOP_LIMB_MAX first"
#endif

INLINE void limbs_mul(fe_loose *r, const fe_loose *a, const fe_loose *b) {
    loose_mul(r, a, b);
    settle_product(r);
}

INLINE void limbs_sqr(fe_loose *r, const fe_loose *a) {
    loose_sqr(r, a);
    settle_product(r);
}

#include "field/fe.h"

#ifndef FE_FULL_WORDS
/* a * 2^bits, limb by limb. */
INLINE void loose_scale(fe_loose *r, const fe_loose *a, int bits) {
    FOR_LIMBS (i) {
        r->limb[i] = bits == 1 ? vec_double(a->limb[i]) : vec_scale(a->limb[i], bits);
    }
}
#endif

INLINE void loose_triple(fe_loose *r, const fe_loose *a) {
    fe_loose twice;
    loose_scale(&twice, a, 1);
    loose_add(r, &twice, a);
}

NOINLINE void fe_triple(fe *r, const fe *a) {
    fe_loose tripled;
    loose_triple(&tripled, &a->ready);
    limbs_carry(&r->ready, &tripled);
}

#endif
