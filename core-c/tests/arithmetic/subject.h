/* One prime field and its curve's group order, as one variant computes in them. */
#ifndef ECC_TESTS_ARITHMETIC_SUBJECT_H
#define ECC_TESTS_ARITHMETIC_SUBJECT_H

#include "field/scalar.h"

#define MAX_LIMBS 20
#define MAX_LANES 8
#define MAX_WEIGHT 8

/* A value in each lane: its limbs as the field holds them, or the words of an integer. */
typedef struct {
    uint64_t limb[MAX_LIMBS][MAX_LANES];
} lane_values;

/* heavy(a, c) has the weight that is asked for, w: it is w a up to 2, and then (w - 2) a - c. */
typedef enum {
    FIELD_ADD,
    FIELD_SUB,
    FIELD_NEG,
    FIELD_MUL,
    FIELD_SQR,
    FIELD_HEAVY_CARRY, /* heavy(a, c) */
    FIELD_HEAVY_MUL,   /* heavy(a, c) heavy(b, c), with no carry that the field can do without */
    FIELD_HEAVY_SQR,   /* heavy(a, c)^2, likewise */
    FIELD_MUL_SMALL,   /* heavy(a, c) SMALL_FACTOR */
    FIELD_TO_WORDS,    /* gives words */
    FIELD_EQUAL,       /* gives one word, 0 or 1 */
    FIELD_FROM_WORDS,  /* takes words */
    FIELD_INVERT,
    FIELD_PLANTED, /* a + b, with a carry lost where it should cross a limb of all ones */
} field_op;

#define SMALL_FACTOR 121665

/* a and c are reduced; b need only fit the words. */
typedef enum {
    SCALAR_ADD,            /* a + c */
    SCALAR_HALVE,          /* a / 2 */
    SCALAR_MONTGOMERY_MUL, /* a b / R */
    SCALAR_MUL_ADD,        /* a b + c */
    SCALAR_REDUCE,         /* b */
    SCALAR_REDUCE_WIDE,    /* b + b R + a R^2 */
    SCALAR_REDUCE_DIGEST,  /* c + b R, as EdDSA does it */
    SCALAR_SIGN,           /* a b + c, as EdDSA does it */
    SCALAR_IS_REDUCED,     /* b < m */
    SCALAR_INVERT,         /* 1 / a */
    SCALAR_PLANTED,        /* a + c, with a carry lost as above */
} scalar_op;

typedef struct {
    int bits;
    int lanes;
    int limbs;
    bool montgomery;   /* the limbs hold a 2^limb_start(limbs) */
    bool full_words;   /* they hold any 256 bits or, in Montgomery's form, only least residues */
    bool short_ratios; /* verification on its curve uses them */
    int (*limb_start)(int limb);
    void (*field)(field_op op, int weight, lane_values *result, const lane_values operands[3]);
    void (*scalar)(scalar_op op, scalar *result, const scalar operands[3]);
} subject;

extern const subject subject_p25519, subject_p448, subject_p256, subject_p384, subject_p521,
    subject_secp256k1;

#endif
