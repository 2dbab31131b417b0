/* What the combs, the ladder and verification share. The includer has curve/edwards/decaf.h, for
 * one lane. */
#ifndef ECC_LAB_GOLDILOCKS_DECAF_BASICS_H
#define ECC_LAB_GOLDILOCKS_DECAF_BASICS_H

static const group LONE_JOB = {.jobs = 1};

/* The includer defines it. */
static void group_generator(edwards_point *r);

/* An affine addend, less its 1. */
typedef struct {
    _Alignas(word_pair) fe stored[3]; /* it is scanned in pairs of words */
} table_entry;

NOINLINE void table_entry_of(table_entry *r, const edwards_point *p) {
    edwards_addend addend;
    edwards_addend_of(1, &addend, p);
    fe inverse = {addend.ready.vector[2]};
    fe_invert_uniform(&inverse);
    for (int c = 0; c < 3; c++) {
        fe_mul(&r->stored[c], &(fe){addend.ready.vector[STORED_COORDINATES[c]]}, &inverse);
    }
}

NOINLINE void add_table_entry(edwards_point *p, const table_entry *entry, vmask negative) {
    edwards_addend q;
    FOR_RANGE (c, 3) {
        q.ready.vector[STORED_COORDINATES[c]] = entry->stored[c].ready;
    }
    edwards_add_inline(1, p, &q, negative, true);
}

/* The odd one of k and its negative. The mask is set for the latter. */
NOINLINE vmask odd_up_to_sign(scalar *odd, const scalar *k) {
    const vmask negated = mask_from_bit(~k->word[0] & 1);
    *odd = (scalar){{0}};
    words_sub(EDWARDS_ORDER.words, odd, &EDWARDS_ORDER.value, k);
    for (int i = 0; i < EDWARDS_ORDER.words; i++) {
        odd->word[i] = select_word(negated, odd->word[i], k->word[i]);
    }
    return negated;
}

NOINLINE void store_s(uint8_t *encoded, const fe *s) {
    fe_store(&encoded, 0, LONE_JOB, s);
}

/* Whether the public s is canonical, even and not the identity's. */
NOINLINE bool load_s(fe *s, const uint8_t *encoded) {
    uint8_t canonical[FE_BYTES];
    fe_load(s, LONE_JOB, &encoded);
    store_s(canonical, s);
    return memcmp(canonical, encoded, FE_BYTES) == 0 && !(encoded[0] & 1) && !fe_is_zero(s);
}

/* The paper's encoding of any point, by one square root. For either root W of ZZ + XX,
 * s = (W - Z) / X and 2 s / t = T / W. */
NOINLINE void encode_element(uint8_t *encoded, const edwards_point *p) {
    fe c[4];
    fe ww;
    fe one;
    fe product;
    fe over_wx;
    vmask was_square;
    quad_unpack(1, c, p, 4);
    fe_sqr(&product, &c[COORDINATE_X]);
    fe_sqr(&ww, &c[COORDINATE_Z]);
    fe_add(&ww, &ww, &product);
    fe_mul(&product, &product, &ww);
    fe_small(&one, 1);
    fe_sqrt_ratio(&over_wx, &was_square, &one, &product, 1);

    fe w;
    fe ratio;
    fe over_x;
    fe s;
    fe_mul(&w, &over_wx, &c[COORDINATE_X]);
    fe_mul(&ratio, &w, &c[COORDINATE_T]);
    fe_mul(&w, &w, &ww);
    fe_mul(&over_x, &over_wx, &w);
    fe_negate_if(&w, is_negative_ratio(&ratio), &w);
    fe_sub(&s, &w, &c[COORDINATE_Z]);
    fe_mul(&s, &s, &over_x);
    fe_abs(&s, &s);
    store_s(encoded, &s);
}

NOINLINE bool decode_element(edwards_point *r, const uint8_t *encoded) {
    fe s;
    vmask on_curve;
    const bool well_formed = load_s(&s, encoded);
    element_decode(r, &on_curve, &s, 1);
    return well_formed && on_curve;
}

#endif
