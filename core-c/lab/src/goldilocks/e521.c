/* E-521, on the core's field of P-521. It has the shape of Goldilocks: p is 3 modulo 4, neither d
 * nor 1 - d is a square, and the cofactor is 4. So the same code makes a Decaf group of it. */
#include "generated/p521.h"
#include "field/nist/nist.h"
#include "field/sqrt_3mod4.h"
#include "generated/e521.h"

#define EDWARDS_ORDER ORDER_E521
#define EDWARDS_ORDER_BITS 519
#define BASE_SCALAR_BITS 522
#define GROUP_SYMBOL ecc_lab_e521

/* For the ladder, which only adds to the result: its lowest limb may pass the radix by 2^22. */
INLINE void limbs_mul_small(fe_loose *r, const fe_loose *a, uint32_t small) {
    vec carry = 0;
    FOR_LIMBS (i) {
        const int bits = i == TOP_LIMB ? TOP_LIMB_BITS : FE_RADIX;
        const vec_wide sum = wide_add(wide_mul(a->limb[i], small), carry);
        r->limb[i] = vec_low_bits(wide_low(sum), bits);
        carry = wide_shr(sum, bits);
    }
    r->limb[0] += carry;
}

/* edwards_multiply_base comes along, and must not be called: it fits neither Montgomery's form nor
 * an order of nine words. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Warray-bounds"
#include "curve/edwards/isogenous.h"
#pragma GCC diagnostic pop

#include "curve/edwards/decaf.h"
#include "goldilocks/decaf_instance.h"

static void group_generator(edwards_point *r) {
    fe x;
    fe y;
    fe_constant(&x, &EDWARDS_BASE_X);
    fe_constant(&y, &EDWARDS_BASE_Y);
    edwards_from_affine(1, r, &x, &y);
}

/* (x / z, y / z) on x^2 + y^2 = 1 + d x^2 y^2. */
typedef struct {
    fe x;
    fe y;
    fe z;
} textbook_point;

/* Edwards's complete law, with its denominators cleared. */
static void textbook_add(textbook_point *p, const textbook_point *q) {
    fe xx;
    fe yy;
    fe zz;
    fe x_top;
    fe y_top;
    fe x_bottom;
    fe y_bottom;
    fe t;
    fe_mul(&xx, &p->x, &q->x);
    fe_mul(&yy, &p->y, &q->y);
    fe_mul(&zz, &p->z, &q->z);
    fe_mul(&x_top, &p->x, &q->y);
    fe_mul(&t, &p->y, &q->x);
    fe_add(&x_top, &x_top, &t);
    fe_mul(&x_top, &x_top, &zz);
    fe_sub(&y_top, &yy, &xx);
    fe_mul(&y_top, &y_top, &zz);
    fe_mul(&t, &xx, &yy);
    fe_mul_constant(&t, &t, &STANDARD_D);
    fe_sqr(&zz, &zz);
    fe_add(&x_bottom, &zz, &t);
    fe_sub(&y_bottom, &zz, &t);
    fe_mul(&p->x, &x_top, &y_bottom);
    fe_mul(&p->y, &y_top, &x_bottom);
    fe_mul(&p->z, &x_bottom, &y_bottom);
}

bool ecc_lab_e521_textbook_base_vartime(uint8_t *product, const scalar *k) {
    textbook_point base;
    fe_constant(&base.x, &STANDARD_BASE_X);
    fe_constant(&base.y, &STANDARD_BASE_Y);
    fe_small(&base.z, 1);
    textbook_point sum = {.y = base.z, .z = base.z};
    for (int bit = FE_BITS - 1; bit >= 0; bit--) {
        textbook_add(&sum, &sum);
        if (scalar_bit(k, bit)) {
            textbook_add(&sum, &base);
        }
    }
    edwards_point inner;
    fe_invert_uniform(&sum.z);
    fe_mul(&sum.x, &sum.x, &sum.z);
    fe_mul(&sum.y, &sum.y, &sum.z);
    edwards_from_standard(1, &inner, &sum.x, &sum.y);
    encode_element(product, &inner);
    return fe_is_zero(&sum.x) && fe_equal(&sum.y, &base.z);
}
