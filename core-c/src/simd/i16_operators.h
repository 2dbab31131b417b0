/* What the compiler's vector operators do well on every back end of simd/i16.h. */
#ifndef ECC_SIMD_I16_OPERATORS_H
#define ECC_SIMD_I16_OPERATORS_H

#define I16_VIEW(type, name) typedef type name __attribute__((vector_size(2 * I16_LANES)))

I16_VIEW(int16_t, i16v);
I16_VIEW(int32_t, i16_sums);
/* The same bits, unsigned: by lane, by pair and by four. */
I16_VIEW(uint16_t, i16_singles);
I16_VIEW(uint32_t, i16_pairs);
I16_VIEW(uint64_t, i16_fours);

INLINE i16v i16_splat(int value) {
    return (i16v){0} + (int16_t)value;
}

INLINE i16v i16_load(const void *from) {
    i16v a;
    memcpy(&a, from, sizeof a);
    return a;
}

INLINE void i16_store(void *to, i16v a) {
    memcpy(to, &a, sizeof a);
}

/* i16_repeat of 2 or 4 lanes, or of a whole vector. */
INLINE i16v i16_repeat_word(const int16_t *constants, int count) {
    uint32_t pair = 0;
    uint64_t four = 0;
    switch (count) {
    case 2:
        memcpy(&pair, constants, sizeof pair);
        return (i16v)((i16_pairs){0} + pair);
    case 4:
        memcpy(&four, constants, sizeof four);
        return (i16v)((i16_fours){0} + four);
    default:
        return i16_load(constants);
    }
}

INLINE i16v i16_known_within(i16v a, int min, int max) {
    (void)min;
    (void)max;
    return a;
}

INLINE i16v i16_add(i16v a, i16v b) {
    return (i16v)((i16_singles)a + (i16_singles)b);
}

INLINE i16v i16_sub(i16v a, i16v b) {
    return (i16v)((i16_singles)a - (i16_singles)b);
}

INLINE i16v i16_and(i16v a, int mask) {
    return a & (int16_t)mask;
}

INLINE i16v i16_or(i16v a, i16v b) {
    return a | b;
}

INLINE i16v i16_shl(i16v a, int bits) {
    return (i16v)((i16_singles)a << bits);
}

INLINE i16v i16_shr(i16v a, int bits) {
    return a >> bits;
}

INLINE i16v i16_mul_low(i16v a, i16v b) {
    return (i16v)((i16_singles)a * (i16_singles)b);
}

INLINE i16_sums i16_no_sums(void) {
    return (i16_sums){0};
}

INLINE i16v i16_low_halves(i16_sums even, i16_sums odd) {
    return (i16v)(((i16_pairs)even & 0xffff) | ((i16_pairs)odd << 16));
}

INLINE i16v i16_high_halves(i16_sums even, i16_sums odd) {
    return (i16v)(((i16_pairs)even >> 16) | ((i16_pairs)odd & 0xffff0000));
}

INLINE i16v i16_swap_in_pairs(i16v a) {
    return (i16v)(((i16_pairs)a << 16) | ((i16_pairs)a >> 16));
}

/* From four fields at the bottom of each 64 bits, under anything, to one in each lane. */
INLINE i16v i16_spread_fields(i16_fours fields, int bits) {
    const uint64_t two = ((uint64_t)1 << (2 * bits)) - 1;
    const uint32_t one = (1U << bits) - 1;
    const i16_pairs pairs =
        (i16_pairs)((fields & two) | ((fields << (32 - (2 * bits))) & (two << 32)));
    return (i16v)((pairs & one) | ((pairs << (16 - bits)) & (one << 16)));
}

/* Its inverse, with zeros above the fields. */
INLINE i16_fours i16_join_fields(i16v a, int bits) {
    const i16_fours pairs = (i16_fours)(((i16_pairs)a & 0xffff) | (((i16_pairs)a >> 16) << bits));
    return (pairs & UINT32_MAX) | ((pairs >> 32) << (2 * bits));
}

/* i16_store_fields through general registers, eight fields at a time. */
INLINE void i16_store_fields_by_eight(uint8_t *to, i16v a, int bits) {
    const i16_fours fours = i16_join_fields(a, bits);
    FOR_RANGE (i, I16_LANES / 8) {
        const uint64_t second = fours[(2 * i) + 1];
        const uint64_t low = fours[2 * i] | (second << (4 * bits));
        const uint64_t high = second >> (64 - (4 * bits));
        memcpy(to + (i * bits), &low, bits < 8 ? bits : 8);
        if (bits > 8) {
            memcpy(to + (i * bits) + 8, &high, bits - 8);
        }
    }
}

#endif
