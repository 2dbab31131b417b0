/* One level of SQIsign 3.0 in one variant: the commitment curve that a signature leads to.
 *
 * The challenge gives an isogeny from the key's curve. The signature's matrix then names a kernel
 * in the product of that challenge curve and the auxiliary curve, and the quotient must split into
 * the commitment curve and another. Every chain has a fixed length, so the lanes keep in step. */
#ifndef ECC_LAB_SQISIGN_COMMITMENT_H
#define ECC_LAB_SQISIGN_COMMITMENT_H

#if !defined(LEVEL) || !defined(CHALLENGE_BITS) || !defined(RESPONSE_BITS)
#error "define LEVEL, CHALLENGE_BITS and RESPONSE_BITS first"
#endif

#include "sqisign/challenge.h"
#include "sqisign/extremes.h"
#include "sqisign/gluing.h"
#include "sqisign/level.h"

_Static_assert(RESPONSE_BITS <= 400, "MOST_PENDING assumes it");

/* `rows` is scratch memory for the coefficients. */
NOINLINE void challenge_curve(curve *e, uint8_t *const *rows, verdicts *lanes,
                              const sqisign_pack *pack, bool old) {
    xz_point basis[BASIS_POINTS];
    xz_point generator;
    vec challenge[CHALLENGE_BITS / 64];
    group_load_rows(challenge, (group){.jobs = pack->jobs}, pack->challenge, CHALLENGE_BITS / 8);
    curve_load(e, lanes, pack->key_curve);
    basis_from_hints(basis, lanes, e, pack->hint[KEY_CURVE], GENERATOR_BITS);
    require_nonzero(lanes, &basis[BASIS_DIFFERENCE].x);
    require_nonzero(lanes, &basis[BASIS_DIFFERENCE].z);
    challenge_generator(&generator, basis, e, challenge, old);
    store_challenge_curve(rows, lanes, e, &generator);
    curve_load(e, lanes, (const uint8_t *const *)rows);
}

/* Column g of the matrix on the challenge curve, beside point g of the auxiliary basis. */
NOINLINE void kernel_generators(fe xs[4], verdicts *lanes, const curve *const curves[2],
                                const sqisign_pack *pack) {
    xz_point basis[BASIS_POINTS];
    xz_point points[4];
    differences of_challenge;
    basis_from_hints(basis, lanes, curves[0], pack->hint[CHALLENGE_CURVE], ENTRY_BITS);
    differences_of(&of_challenge, lanes, basis);
    basis_from_hints(basis, lanes, curves[1], pack->hint[AUXILIARY_CURVE], ENTRY_BITS);
    for (size_t g = 0; g < 2; g++) {
        vec entries[2][WORDS_IN(ENTRY_BYTES)];
        for (int row = 0; row < 2; row++) {
            group_load_rows(entries[row], (group){.jobs = pack->jobs}, pack->matrix[row][g],
                            ENTRY_BYTES);
        }
        combine(&points[2 * g], &of_challenge, curves[0], entries[0], entries[1]);
        points[(2 * g) + 1] = basis[g];
    }
    to_affine(xs, points, 4);
}

static unsigned commitments(uint8_t *const *rows, const sqisign_pack *pack, bool old) {
    verdicts lanes = {pack->jobs, vmask_from_bits((1U << pack->jobs) - 1)};
    curve challenge;
    curve auxiliary;
    const curve *const curves[2] = {&challenge, &auxiliary};
    fe xs[4];
    generators pending[MOST_PENDING];
    theta null;
    challenge_curve(&challenge, rows, &lanes, pack, old);
    curve_load(&auxiliary, &lanes, pack->auxiliary_curve);
    kernel_generators(xs, &lanes, curves, pack);
    finish_chain(&null, &lanes, pending, glue(pending, &lanes, curves, xs));
    store_first_factor(rows, &lanes, &null);
    return vmask_bits(lanes.alive);
}

static void ladder_alone(bool old) {
    const vec challenge[CHALLENGE_BITS / 64] = {vec_splat(0x5555555555555555)};
    xz_point basis[BASIS_POINTS];
    xz_point generator;
    curve e = {0};
    for (int i = 0; i < BASIS_POINTS; i++) {
        load_constant_point(&basis[i], PASTE(SQISIGN_BASIS_, LEVEL)[i % 2]);
    }
    challenge_generator(&generator, basis, &e, challenge, old);
    __asm__("" : : "r"(&generator) : "memory");
}

const sqisign_level PASTE(VARIANT_SYMBOL(lab_sqisign), LEVEL) = {
    .twos = TWOS,
    .cofactor = COFACTOR,
    .part_bytes = PART_BYTES,
    .challenge_bytes = CHALLENGE_BITS / 8,
    .entry_bits = ENTRY_BITS,
    .commitments = commitments,
    .ladder = ladder_alone,
    .holds_at_the_bounds = holds_at_the_bounds,
};

#endif
