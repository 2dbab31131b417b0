/* The quadratic extension of the field of 2^372 3^239 - 1, for SIDH, which has been broken since
 * 2022. It has the names of the core's fields, at one lane, so that the core's formulas run on it.
 *
 * Values are in Montgomery's form and always below 2p, so no weight needs a carry. */
#ifndef ECC_LAB_SIDH_FIELD_H
#define ECC_LAB_SIDH_FIELD_H

#include "simd/group.h"

#define FP_WORDS 12
#define FP_BYTES 94

typedef struct {
    uint64_t word[FP_WORDS];
} fp;

typedef struct {
    fp real;
    fp imaginary;
} fe_loose;

typedef struct {
    fe_loose ready;
} fe;

typedef struct {
    uint64_t products;
    uint64_t squares;
} field_counts;

/* Of this thread so far. */
extern _Thread_local field_counts ecc_lab_fp2_counts;

/* Results may alias operands. */
void ecc_lab_fp2_add(fe_loose *r, const fe_loose *a, const fe_loose *b);
void ecc_lab_fp2_sub(fe_loose *r, const fe_loose *a, const fe_loose *b);
void ecc_lab_fp2_mul(fe_loose *r, const fe_loose *a, const fe_loose *b);
void ecc_lab_fp2_sqr(fe_loose *r, const fe_loose *a);
void ecc_lab_fp2_small(fe *r, uint32_t value);

/* With one inversion. If a value is zero, all become zero. `scratch` has room for `count`. */
void ecc_lab_fp2_invert_all(fe *values, fe *scratch, int count);

/* The real part and then the imaginary, each FP_BYTES little-endian. */
void ecc_lab_fp2_load(fe *r, const uint8_t *bytes);
void ecc_lab_fp2_store(uint8_t *bytes, const fe *a);

#define loose_add ecc_lab_fp2_add
#define loose_sub ecc_lab_fp2_sub
#define limbs_mul ecc_lab_fp2_mul
#define limbs_sqr ecc_lab_fp2_sqr
#define fe_small ecc_lab_fp2_small

NOINLINE void loose_select(fe_loose *r, vmask mask, const fe_loose *if_set,
                           const fe_loose *if_clear) {
    for (int i = 0; i < FP_WORDS; i++) {
        r->real.word[i] = select_word(mask, if_set->real.word[i], if_clear->real.word[i]);
        r->imaginary.word[i] =
            select_word(mask, if_set->imaginary.word[i], if_clear->imaginary.word[i]);
    }
}

#include "isogeny/fe_names.h"

#endif
