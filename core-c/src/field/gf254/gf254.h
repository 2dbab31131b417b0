/* GF(2^254) = GF(2^127)[u] / (u^2 + u + 1), in constant time.
 *
 * The halves of x0 + x1 u lie side by side, so one reduction serves both and moves no word across a
 * register. A mask is a pack that is all ones or zero for each job. */
#ifndef ECC_FIELD_GF254_GF254_H
#define ECC_FIELD_GF254_GF254_H

#include "base/kernel.h"
#include "field/gf254/gf127.h"

CLMUL_BEGIN

typedef struct {
    pack low;  /* bits 0 to 63 of x0 and x1 */
    pack high; /* bits 64 to 127 */
} gf;

static const gf_words GF_ONE = {{1, 0, 0, 0}};
static const gf_words GF_U = {{0, 1, 0, 0}};

INLINE gf gf_constant(const gf_words *a) {
    return (gf){pack_repeat(a->word), pack_repeat(a->word + 2)};
}

/* gcc copies a structure in 16-byte pieces, and a wider load of those stalls. This moves whole
 * registers, so it surrounds the calls that are not inlined. */
INLINE gf gf_copy(const gf *a) {
    return (gf){pack_copy(&a->low), pack_copy(&a->high)};
}

INLINE gf gf_zero(void) {
    return (gf){pack_zero(), pack_zero()};
}

INLINE gf gf_add(gf a, gf b) {
    return (gf){pack_xor(a.low, b.low), pack_xor(a.high, b.high)};
}

INLINE gf gf_add_if(pack mask, gf a, gf b) {
    return gf_add(a, (gf){pack_and(mask, b.low), pack_and(mask, b.high)});
}

INLINE gf gf_add_one_if(pack mask, gf a) {
    return gf_add_if(mask, a, gf_constant(&GF_ONE));
}

INLINE gf gf_select(pack mask, gf if_set, gf if_clear) {
    return gf_add_if(mask, if_clear, gf_add(if_set, if_clear));
}

INLINE gf gf_of(gf127 x0, gf127 x1) {
    return (gf){pack_firsts(x0, x1), pack_seconds(x0, x1)};
}

INLINE gf127 gf_x0(gf a) {
    return pack_firsts(a.low, a.high);
}

INLINE gf127 gf_x1(gf a) {
    return pack_seconds(a.low, a.high);
}

/* x1, as an element: a plus this is the conjugate of a. */
INLINE gf gf_conjugate_offset(gf a) {
    return (gf){pack_seconds(a.low, pack_zero()), pack_seconds(a.high, pack_zero())};
}

/* x1 + (x0 + x1) u */
INLINE gf gf_times_u(gf a) {
    const gf offset = {pack_firsts(pack_zero(), a.low), pack_firsts(pack_zero(), a.high)};
    return gf_add((gf){pack_seconds(a.low, a.low), pack_seconds(a.high, a.high)}, offset);
}

/* Reduces w0 + w1 z^64 + w2 z^128 + w3 z^192, of degree below 255. */
INLINE gf gf_reduce(pack w0, pack w1, pack w2, pack w3) {
    const pack over = pack_xor(w2, w3);
    const pack carried = pack_xor(pack_twice(w3), pack_shift_right(w2, 63));
    return (gf){pack_xor(w0, pack_twice(over)), pack_xor(pack_xor(w1, carried), over)};
}

/* (a0 + a1 u)(b0 + b1 u) for single words, by Karatsuba's method. */
INLINE gf word_product(pack a, pack b, pack sums) {
    const pack firsts = pack_clmul_firsts(a, b);
    return gf_of(pack_xor(firsts, pack_clmul_seconds(a, b)),
                 pack_xor(firsts, pack_clmul_across(sums)));
}

/* For inner loops. Karatsuba's method again: nine carry-less products in all. */
INLINE gf gf_mul_inline(gf a, gf b) {
    const pack low_sums = word_sums(a.low, b.low);
    const pack high_sums = word_sums(a.high, b.high);
    const gf low = word_product(a.low, b.low, low_sums);
    const gf high = word_product(a.high, b.high, high_sums);
    const gf middle = word_product(pack_xor(a.low, a.high), pack_xor(b.low, b.high),
                                   pack_xor(low_sums, high_sums));
    const pack shared = pack_xor(low.high, high.low);
    return gf_reduce(low.low, pack_xor(pack_xor(shared, low.low), middle.low),
                     pack_xor(pack_xor(shared, high.high), middle.high), high.high);
}

NOINLINE void gf_mul_into(gf *product, const gf *a, const gf *b) {
    *product = gf_mul_inline(*a, *b);
}

INLINE gf gf_mul(gf a, gf b) {
    gf product = gf_copy(&a);
    const gf factor = gf_copy(&b);
    gf_mul_into(&product, &product, &factor);
    return gf_copy(&product);
}

INLINE gf gf_scale(gf a, const gf_words *constant) {
    return gf_mul(a, gf_constant(constant));
}

INLINE gf squared_words(pack a) {
    const pack x1 = pack_square_second(a);
    return gf_of(pack_xor(pack_square_first(a), x1), x1);
}

/* gf_reduce, less the carry of an odd bit: a square has none. */
INLINE gf gf_square(gf a) {
    const gf low = squared_words(a.low);
    const gf high = squared_words(a.high);
    const pack over = pack_xor(high.low, high.high);
    return (gf){pack_xor(low.low, pack_twice(over)),
                pack_xor(pack_xor(low.high, pack_twice(high.high)), over)};
}

/* Both halves below z^127. */
INLINE gf gf_canonical(gf a) {
    const pack carry = pack_shift_right(a.high, 63);
    const pack top = pack_shift_left(carry, 63);
    return (gf){pack_xor(a.low, pack_xor(carry, top)), pack_xor(a.high, top)};
}

INLINE pack gf_is_zero(gf a) {
    a = gf_canonical(a);
    const pack halves = pack_or(a.low, a.high);
    const pack any = pack_or(pack_firsts(halves, halves), pack_seconds(halves, halves));
    return pack_not(pack_mask_if_top_bit(pack_or(any, pack_negate(any))));
}

/* In GF(2^127) the trace is the constant coefficient. */
INLINE pack traces_of_halves(gf a) {
    return pack_mask_if_top_bit(pack_xor(pack_shift_left(a.low, 63), a.high));
}

/* Whether x0 has the constant coefficient 1. This tells a from a + 1, which the trace cannot. */
INLINE pack gf_is_odd(gf a) {
    const pack traces = traces_of_halves(a);
    return pack_firsts(traces, traces);
}

/* Whether the trace, which is that of x1, is 1. */
INLINE pack gf_trace(gf a) {
    const pack traces = traces_of_halves(a);
    return pack_seconds(traces, traces);
}

/* QS: the even root of s^2 + s = c, for c of trace 0. Its halves have s1^2 + s1 = c1 and
 * s0^2 + s0 = c0 + c1 + s1, and only one of the two s1 gives the latter a root. */
INLINE gf gf_solve_quadratic(gf c) {
    const gf127 s1 = gf127_map(HALF_TRACE, gf_x1(c));
    const gf127 rest = pack_xor(pack_xor(gf_x0(c), gf_x1(c)), s1);
    /* The half-trace of 1 is 0, so `rest` needs no correction. */
    const gf root = gf_of(gf127_map(HALF_TRACE, rest), s1);
    return gf_add_if(gf_is_odd(gf_of(rest, rest)), root, gf_constant(&GF_U));
}

/* The conjugate over the norm, (x0 + x1)^2 + x0 x1. */
INLINE gf gf_invert(gf a) {
    const gf127 sum = pack_xor(gf_x0(a), gf_x1(a));
    const gf127 scale = gf127_invert(pack_xor(gf127_square(sum), gf127_mul(gf_x0(a), gf_x1(a))));
    return gf_of(gf127_mul(sum, scale), gf127_mul(gf_x1(a), scale));
}

/* Montgomery's trick, for a count above 0. A zero is taken for 1, so that it spoils no other
 * element. The arrays are distinct. */
NOINLINE void gf_invert_all(gf *inverses, const gf *values, size_t count) {
    gf product = gf_add_one_if(gf_is_zero(values[0]), values[0]);
    for (size_t i = 1; i < count; i++) {
        inverses[i] = gf_copy(&product);
        product = gf_mul(product, gf_add_one_if(gf_is_zero(values[i]), values[i]));
    }
    product = gf_invert(product);
    for (size_t i = count - 1; i > 0; i--) {
        inverses[i] = gf_mul(inverses[i], product);
        product = gf_mul(product, gf_add_one_if(gf_is_zero(values[i]), values[i]));
    }
    inverses[0] = product;
}

CLMUL_END

#endif
