/* Compiled for each SUBJECT, after its constants, with the flags of the variant under test. */
#include "subject.h"

#ifdef SUBJECT_p25519
#include "field/p25519/order25519.h"
#include "field/p25519/p25519.h"
#define ORDER ORDER25519
#elif defined(SUBJECT_p448)
#include "field/p448/p448.h"
#define ORDER ORDER448
#elif defined(SUBJECT_secp256k1)
#include "field/secp256k1/secp256k1.h"
#else
#include "field/nist/nist.h"
#endif

#include "field/fe_invert.h"

_Static_assert(FE_LIMBS <= MAX_LIMBS && VEC_LANES <= MAX_LANES, "lane_values is too small");

static int limb_start(int limb) {
#ifdef FE_FULL_WORDS
    return 64 * limb;
#else
    return LIMB_START(limb);
#endif
}

NOINLINE void heavy(fe_loose *r, int weight, const fe *a, const fe *c) {
    *r = a->ready;
    for (int i = 1; i < (weight > 2 ? weight - 2 : weight); i++) {
        loose_add(r, r, &a->ready);
    }
    if (weight > 2) {
        loose_sub(r, r, &c->ready);
    }
}

NOINLINE void heavy_factor(fe_loose *r, int weight, const fe *a, const fe *c) {
    heavy(r, weight, a, c);
    loose_ready(r, r, weight);
}

static void heavy_product(field_op op, int weight, fe *r, const fe *a, const fe *b, const fe *c) {
    fe_loose left;
    fe_loose right;
    heavy_factor(&left, weight, a, c);
    if (op == FIELD_HEAVY_MUL) {
        heavy_factor(&right, weight, b, c);
        limbs_mul(&left, &left, &right);
    } else if (op == FIELD_HEAVY_SQR) {
        limbs_sqr(&left, &left);
    } else {
#ifdef CURVE_A
        fe factor;
        fe_small(&factor, SMALL_FACTOR);
        limbs_mul(&left, &left, &factor.ready);
#else
        limbs_mul_small(&left, &left, SMALL_FACTOR);
#endif
    }
    fe_carry(r, &left);
}

#ifdef FE_FULL_WORDS
static void add_losing_a_carry(fe_loose *r, const fe_loose *a, const fe_loose *b) {
    loose_add(r, a, b);
    r->limb[2] -= a->limb[0] + b->limb[0] < a->limb[0] && a->limb[1] + b->limb[1] == UINT64_MAX;
}
#else
static void add_losing_a_carry(fe_loose *r, const fe_loose *a, const fe_loose *b) {
    vec carry = vec_zero();
    for (int i = 0; i < FE_LIMBS - 1; i++) {
        const vec sum = vec_add(a->limb[i], b->limb[i]);
        r->limb[i] = vec_low_bits(vec_add(sum, carry), LIMB_BITS(i));
        carry = vec_shr(sum, LIMB_BITS(i));
    }
    r->limb[FE_LIMBS - 1] = vec_add(vec_add(a->limb[FE_LIMBS - 1], b->limb[FE_LIMBS - 1]), carry);
}
#endif

static void compute(field_op op, int weight, fe *r, const fe *a, const fe *b, const fe *c) {
    switch (op) {
    case FIELD_ADD:
        fe_add(r, a, b);
        break;
    case FIELD_SUB:
        fe_sub(r, a, b);
        break;
    case FIELD_NEG:
        fe_neg(r, a);
        break;
    case FIELD_MUL:
        fe_mul(r, a, b);
        break;
    case FIELD_SQR:
        fe_sqr(r, a);
        break;
    case FIELD_HEAVY_CARRY:
        heavy(&r->ready, weight, a, c);
        fe_carry(r, &r->ready);
        break;
    case FIELD_HEAVY_MUL:
    case FIELD_HEAVY_SQR:
    case FIELD_MUL_SMALL:
        heavy_product(op, weight, r, a, b, c);
        break;
    case FIELD_TO_WORDS:
        fe_to_words(r->ready.limb, a);
        break;
    case FIELD_EQUAL:
        r->ready.limb[0] = vec_select(fe_equal(a, b), vec_splat(1), vec_zero());
        break;
    case FIELD_FROM_WORDS:
        fe_from_bits(r, a->ready.limb, FE_WORDS, 0);
        break;
    case FIELD_INVERT:
        *r = *a;
        fe_invert_all(r, 1, 0);
        break;
    case FIELD_PLANTED:
        add_losing_a_carry(&r->ready, &a->ready, &b->ready);
        break;
    }
}

static void run_field(field_op op, int weight, lane_values *result, const lane_values operands[3]) {
    fe in[3];
    fe out = {0};
    for (int k = 0; k < 3; k++) {
        for (int i = 0; i < FE_LIMBS; i++) {
            in[k].ready.limb[i] = vec_load(operands[k].limb[i]);
        }
    }
    compute(op, weight, &out, &in[0], &in[1], &in[2]);
    for (int i = 0; i < FE_LIMBS; i++) {
        vec_store(result->limb[i], out.ready.limb[i]);
    }
}

NOINLINE void reduce_bytes(scalar *r, const uint64_t *words, int count) {
    scalar_reduce_bytes(&ORDER, r, (const uint8_t *)words, (size_t)8 * count);
}

static void reduce_wide(scalar *r, const scalar *a, const scalar *b) {
    uint64_t wide[3 * SCALAR_MAX_WORDS];
    for (int i = 0; i < ORDER.words; i++) {
        wide[i] = wide[ORDER.words + i] = b->word[i];
        wide[(2 * ORDER.words) + i] = a->word[i];
    }
    reduce_bytes(r, wide, 3 * ORDER.words);
}

static void add_scalars_losing_a_carry(scalar *r, const scalar *a, const scalar *c) {
    uint64_t carry = 0;
    for (int i = 0; i < ORDER.words; i++) {
        r->word[i] = a->word[i] + c->word[i] + carry;
        carry = a->word[i] + c->word[i] < a->word[i];
    }
    scalar_reduce_once(&ORDER, r, r, carry);
}

static void reduce_digest(scalar *r, const scalar *low, const scalar *high) {
    uint64_t words[2 * SCALAR_MAX_WORDS] = {0};
    memcpy(words, low->word, sizeof low->word);
    memcpy(words + ORDER.words, high->word, sizeof high->word);
#ifdef SUBJECT_p25519
    scalar wide;
    memcpy(wide.word, words, sizeof wide.word);
    order25519_reduce(r, &wide);
#else
    reduce_bytes(r, words, 2 * ORDER.words);
#endif
}

static void run_scalar(scalar_op op, scalar *r, const scalar operands[3]) {
    const scalar *a = &operands[0];
    const scalar *b = &operands[1];
    const scalar *c = &operands[2];
    switch (op) {
    case SCALAR_ADD:
        scalar_add(&ORDER, r, a, c);
        break;
    case SCALAR_HALVE:
        scalar_halve(&ORDER, r, a);
        break;
    case SCALAR_MONTGOMERY_MUL:
        scalar_montgomery_mul(&ORDER, r, a, b);
        break;
    case SCALAR_MUL_ADD:
        scalar_mul_add(&ORDER, r, a, b, c);
        break;
    case SCALAR_REDUCE:
        reduce_bytes(r, b->word, ORDER.words);
        break;
    case SCALAR_REDUCE_WIDE:
        reduce_wide(r, a, b);
        break;
    case SCALAR_REDUCE_DIGEST:
        reduce_digest(r, c, b);
        break;
    case SCALAR_SIGN:
#ifdef SUBJECT_p25519
        order25519_mul_add(r, a, b, c);
#else
        scalar_mul_add(&ORDER, r, a, b, c);
#endif
        break;
    case SCALAR_IS_REDUCED:
        *r = (scalar){{scalar_mask_if_reduced(&ORDER, b) & 1}};
        break;
    case SCALAR_INVERT:
        ecc_scalar_invert(&ORDER, r, a);
        break;
    case SCALAR_PLANTED:
        add_scalars_losing_a_carry(r, a, c);
        break;
    }
}

const subject SUBJECT = {
    .bits = FE_BITS,
    .lanes = VEC_LANES,
    .limbs = FE_LIMBS,
#ifdef FE_MONTGOMERY
    .montgomery = true,
#endif
#ifndef CURVE_A
    .short_ratios = true,
#endif
#ifdef FE_FULL_WORDS
    .full_words = true,
#endif
    .limb_start = limb_start,
    .field = run_field,
    .scalar = run_scalar,
};
