/* Scalar multiplication on GLS254, in constant time.
 *
 * k1 and k2 are written with odd signed digits d and e, so the scalar's digits are the Gaussian
 * integers (d + e i) / (1 + i). A table holds those with d, e > 0; the rest are these times i, -1
 * or -i, which cost no multiplication.
 *
 * Digits are odd and the radix is even, so the two terms of an addition never add up or subtract
 * to 0 as numbers. As points they could only if that gave a modulus of sqrt(r) or more, which
 * takes the last digit. There a sum of 0 would be the scalar 0, and equal terms are handled. */
#ifndef ECC_CURVE_GLS254_GLS254_MULTIPLY_H
#define ECC_CURVE_GLS254_GLS254_MULTIPLY_H

#include "curve/ops/gls254.h"
#include "curve/gls254/gls254_keys.h"

CLMUL_BEGIN

#define DIGIT_BITS 2
#define WINDOWS 64
#define ENTRIES 4

/* For n bits in all, digit j of an odd k is 2 m - (2^bits - 1), where m is window j of
 * (k - 1) / 2 + 2^(n - 1). That addition only flips the top bit, so this holds (k - 1) / 2, from
 * bit 127 down, for k1 and k2 as the two words of a job. */
typedef struct {
    pack high;
    pack low;
} digit_reader;

INLINE digit_reader digits_of(group jobs, const gls254_scalar *scalars) {
    pack_words k1;
    pack_words k2;
    for (size_t lane = 0; lane < CLMUL_LANES; lane++) {
        memcpy(k1.word[lane], &scalars[job_in(jobs, lane)].half[0], sizeof(int128));
        memcpy(k2.word[lane], &scalars[job_in(jobs, lane)].half[1], sizeof(int128));
    }
    return (digit_reader){pack_seconds(k1.whole, k2.whole), pack_firsts(k1.whole, k2.whole)};
}

/* Masks of bit `index` of m, for k1 and k2. `top` is n - 1. */
INLINE pack digit_bit(const digit_reader *digits, int index, int top) {
    const int stored = index < 127 ? index : 127;
    const pack word = stored < 64 ? digits->low : digits->high;
    const pack masks = pack_mask_if_top_bit(pack_shift_left(word, 63 - (stored & 63)));
    return index == top ? pack_not(masks) : masks;
}

/* Masks that pick an entry and turn it into the digit's multiple. */
typedef struct {
    pack is_entry[BASE_ENTRIES];
    pack rotate;
    pack negate;
} digit;

/* Keeps the `count` masks where `bit` is clear, and appends them where it is set. */
INLINE void split_masks(pack *masks, int count, pack bit) {
    for (int i = 0; i < count; i++) {
        masks[count + i] = pack_and(masks[i], bit);
        masks[i] = pack_xor(masks[i], masks[count + i]);
    }
}

INLINE void read_digit(digit *out, const digit_reader *digits, int window, int bits, int windows) {
    const int top = (bits * windows) - 1;
    const pack negative = pack_not(digit_bit(digits, (bits * window) + bits - 1, top));
    out->negate = pack_seconds(negative, negative);
    out->rotate = word_sums(negative, negative);
    /* Bit i of |d| / 2 and of |e| / 2; a rotation swaps the two. */
    pack magnitude[BASE_DIGIT_BITS - 1];
    FOR_RANGE (i, bits - 1) {
        const pack both = pack_xor(digit_bit(digits, (bits * window) + i, top), negative);
        magnitude[i] = pack_xor(both, pack_and(out->rotate, word_sums(both, both)));
    }
    out->is_entry[0] = pack_not(pack_zero());
    FOR_RANGE (i, bits - 1) {
        split_masks(out->is_entry, 1 << i, pack_seconds(magnitude[i], magnitude[i]));
    }
    FOR_RANGE (i, bits - 1) {
        split_masks(out->is_entry, 1 << (bits - 1 + i), pack_firsts(magnitude[i], magnitude[i]));
    }
}

INLINE affine accumulate_if(pack mask, affine sum, affine entry) {
    return (affine){gf_add_if(mask, sum.x, entry.x), gf_add_if(mask, sum.lambda, entry.lambda)};
}

INLINE affine apply_unit(const digit *chosen, affine entry) {
    return affine_negate_if(chosen->negate, affine_rotate_if(chosen->rotate, entry));
}

NOINLINE void look_up(affine *out, const affine *table, const digit_reader *digits, int window) {
    digit chosen;
    read_digit(&chosen, digits, window, DIGIT_BITS, WINDOWS);
    affine entry = {gf_zero(), gf_zero()};
    FOR_RANGE (i, ENTRIES) {
        entry = accumulate_if(chosen.is_entry[i], entry, table[i]);
    }
    *out = apply_unit(&chosen, entry);
}

NOINLINE void look_up_base(affine *out, const gls254_window *table, const digit_reader *digits,
                           int window) {
    digit chosen;
    read_digit(&chosen, digits, window, BASE_DIGIT_BITS, BASE_WINDOWS);
    affine entry = {gf_zero(), gf_zero()};
    for (int i = 0; i < BASE_ENTRIES; i++) {
        const gf_words *stored = (const gf_words *)table[window].word[i];
        entry = accumulate_if(chosen.is_entry[i], entry,
                              (affine){gf_constant(&stored[0]), gf_constant(&stored[1])});
    }
    *out = apply_unit(&chosen, entry);
}

/* p times 1, 2 + i, 2 - i and 3. */
NOINLINE void make_table(affine *table, const affine *p) {
    const pack always = pack_not(pack_zero());
    const affine rotated = affine_rotate_if(always, *p);
    const affine addends[ENTRIES - 1] = {rotated, affine_negate_if(always, rotated), *p};
    gf z[ENTRIES - 1];
    table[0] = *p;
    for (int i = 0; i < ENTRIES - 1; i++) {
        point q = point_from(*p);
        point_double_add(&q, &addends[i]);
        table[i + 1] = (affine){q.x, q.lambda};
        z[i] = q.z;
    }
    make_affine(table + 1, z, ENTRIES - 1);
}

/* From the top digit down. */
NOINLINE void multiply_group(point *q, const affine *p, const digit_reader *digits) {
    affine table[ENTRIES];
    affine addend;
    make_table(table, p);
    look_up(&addend, table, digits, WINDOWS - 1);
    *q = point_from(addend);
    for (int window = WINDOWS - 2; window >= 0; window--) {
        point_double(q);
        look_up(&addend, table, digits, window);
        if (window > 0) {
            point_double_add(q, &addend);
        }
    }
    point_double(q);
    point_add_any(q, &addend);
}

NOINLINE void multiply(size_t n, const gls254_scalar *scalars, const ecc_bytes *public_keys,
                       uint8_t *const *secrets, bool *valid) {
    point_chunk points;
    read_keys(points.tops, n, public_keys, valid);
    for (size_t g = 0; g < group_count(n); g++) {
        const digit_reader digits = digits_of(group_at(n, g), scalars);
        point q;
        multiply_group(&q, &points.tops[g], &digits);
        chunk_set(&points, g, &q);
    }
    make_affine(points.tops, points.z, group_count(n));
    for (size_t g = 0; g < group_count(n); g++) {
        gf_store(secrets, 0, group_at(n, g), gf_canonical(points.tops[g].x));
    }
}

/* From the bottom digit up, with a table for each. */
NOINLINE void multiply_base(size_t n, const gls254_scalar *scalars, uint8_t *const *public_keys) {
    const gls254_window *table = ecc_gls254_base_table();
    point_chunk points;
    for (size_t g = 0; g < group_count(n); g++) {
        const digit_reader digits = digits_of(group_at(n, g), scalars);
        affine addend;
        look_up_base(&addend, table, &digits, 0);
        point q = point_from(addend);
        for (int window = 1; window < BASE_WINDOWS; window++) {
            look_up_base(&addend, table, &digits, window);
            (window + 1 < BASE_WINDOWS ? point_add : point_add_any)(&q, &addend);
        }
        chunk_set(&points, g, &q);
    }
    write_keys(public_keys, n, &points);
}

CLMUL_END

#endif
