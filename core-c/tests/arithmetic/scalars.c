/* Arithmetic modulo a group's order. Every result must be the least residue. */
#include "differential.h"

typedef struct {
    const subject *tested;
    operand_source *source;
    int words;
    mpz_t r_inverse;
    mpz_t held[3];
    scalar operands[3];
    mpz_t found;
    mpz_t expected;
} scalar_test;

static void draw_operands(scalar_test *t) {
    operand_source *source = t->source;
    source->bits = (int)mpz_sizeinbase(source->modulus, 2);
    draw_operand(source, t->held[0]);
    draw_partner(source, t->held[2], t->held[0]);
    mpz_mod(t->held[0], t->held[0], source->modulus);
    mpz_mod(t->held[2], t->held[2], source->modulus);
    source->bits = word_start(t->words);
    draw_partner(source, t->held[1], t->held[0]);
    for (int k = 0; k < 3; k++) {
        t->operands[k] = (scalar){{0}};
        mpz_export(t->operands[k].word, NULL, -1, sizeof(uint64_t), 0, 0, t->held[k]);
    }
}

static void expect(scalar_test *t, scalar_op op) {
    mpz_ptr r = t->expected;
    mpz_srcptr m = t->source->modulus;
    mpz_srcptr a = t->held[0];
    mpz_srcptr b = t->held[1];
    mpz_srcptr c = t->held[2];
    switch (op) {
    case SCALAR_ADD:
    case SCALAR_PLANTED:
        mpz_add(r, a, c);
        break;
    case SCALAR_HALVE:
        mpz_add_ui(r, m, 1);
        mpz_fdiv_q_2exp(r, r, 1);
        mpz_mul(r, r, a);
        break;
    case SCALAR_MONTGOMERY_MUL:
        mpz_mul(r, a, b);
        mpz_mul(r, r, t->r_inverse);
        break;
    case SCALAR_MUL_ADD:
    case SCALAR_SIGN:
        mpz_mul(r, a, b);
        mpz_add(r, r, c);
        break;
    case SCALAR_REDUCE:
        mpz_set(r, b);
        break;
    case SCALAR_REDUCE_WIDE:
        mpz_set(r, a);
        for (int i = 0; i < 2; i++) {
            mpz_mul_2exp(r, r, word_start(t->words));
            mpz_add(r, r, b);
        }
        break;
    case SCALAR_REDUCE_DIGEST:
        mpz_mul_2exp(r, b, word_start(t->words));
        mpz_add(r, r, c);
        break;
    case SCALAR_IS_REDUCED:
        mpz_set_ui(r, mpz_cmp(b, m) < 0);
        break;
    case SCALAR_INVERT:
        invert_or_zero(r, a, m);
        break;
    }
    mpz_mod(r, r, m);
}

static bool agrees(scalar_test *t, scalar_op op) {
    scalar result;
    t->tested->scalar(op, &result, t->operands);
    mpz_import(t->found, t->words, -1, sizeof(uint64_t), 0, 0, result.word);
    expect(t, op);
    if (mpz_cmp(t->found, t->expected) != 0) {
        gmp_printf("scalar_op %d: %#Zx, %#Zx, %#Zx gave %#Zx, not %#Zx\n", op, t->held[0],
                   t->held[1], t->held[2], t->found, t->expected);
        return false;
    }
    return true;
}

static uint64_t run_rounds(scalar_test *t, uint64_t wanted, bool planted) {
    uint64_t done = 0;
    for (uint64_t round = 0; done < wanted; round++) {
        draw_operands(t);
        const scalar_op last = round % ROUNDS_AN_INVERSION ? SCALAR_IS_REDUCED : SCALAR_INVERT;
        for (scalar_op op = SCALAR_ADD; op <= last; op++, done++) {
            if (!agrees(t, planted ? SCALAR_PLANTED : op)) {
                return 0;
            }
        }
    }
    return done;
}

uint64_t compare_scalars(const subject *tested, operand_source *source, uint64_t wanted,
                         bool planted) {
    scalar_test t = {.tested = tested, .source = source};
    t.words = (int)(mpz_sizeinbase(source->modulus, 2) + 63) / 64;
    source->limb_start = word_start;
    mpz_inits(t.r_inverse, t.held[0], t.held[1], t.held[2], t.found, t.expected, NULL);
    mpz_setbit(t.r_inverse, word_start(t.words));
    invert_or_zero(t.r_inverse, t.r_inverse, source->modulus);

    const uint64_t done = run_rounds(&t, wanted, planted);

    mpz_clears(t.r_inverse, t.held[0], t.held[1], t.held[2], t.found, t.expected, NULL);
    return done;
}
