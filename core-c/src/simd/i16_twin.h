/* Any back end's 16-bit lanes in plain C: the definition of simd/i16.h.
 *
 * With ECC_CHECK_BOUNDS a vector carries one range for all its lanes. As in interval.h, it is that
 * of the true integer: a sum may wrap, and fails only in an operation that needs it whole. */
#ifndef ECC_SIMD_I16_TWIN_H
#define ECC_SIMD_I16_TWIN_H

#ifdef ECC_CHECK_BOUNDS
#include "simd/interval.h"
#define I16_BOUNDS(...) __VA_ARGS__
#else
#define I16_BOUNDS(...)
#endif

typedef struct {
    int16_t lane[I16_LANES];
    I16_BOUNDS(interval range;)
} i16v;

/* A 32-bit sum for each pair of neighbouring lanes. */
typedef struct {
    int32_t pair[I16_LANES / 2];
    I16_BOUNDS(interval range;)
} i16_sums;

/* Returns the vector whose lane i has this value, with this range. */
#define RETURN_I16(value, value_range)                                                             \
    i16v result;                                                                                   \
    for (int i = 0; i < I16_LANES; i++) {                                                          \
        result.lane[i] = (int16_t)(value);                                                         \
    }                                                                                              \
    I16_BOUNDS(result.range = (value_range);)                                                      \
    return result

#ifdef ECC_CHECK_BOUNDS

#define I16_ANY interval_of(INT16_MIN, INT16_MAX)

INLINE interval i16_range_within(interval a, int64_t min, int64_t max) {
    require_bound(a.min >= min && a.max <= max, "16-bit lanes");
    return a;
}

INLINE interval i16_whole(i16v a) {
    return i16_range_within(a.range, INT16_MIN, INT16_MAX);
}

INLINE interval i16_product_range(i16v a, i16v b) {
    const interval x = i16_whole(a);
    const interval y = i16_whole(b);
    const int128 corners[] = {x.min * y.min, x.min * y.max, x.max * y.min, x.max * y.max};
    interval all = {corners[0], corners[0]};
    for (size_t i = 1; i < COUNT_OF(corners); i++) {
        all = interval_union(all, interval_of(corners[i], corners[i]));
    }
    return all;
}

INLINE interval i16_range_of_data(const int16_t *lanes, int count) {
    interval all = {lanes[0], lanes[0]};
    for (int i = 1; i < count; i++) {
        all = interval_union(all, interval_of(lanes[i], lanes[i]));
    }
    return all;
}

#endif

/* For constants only, as is the next: the range is that of the values. */
INLINE i16v i16_splat(int value) {
    RETURN_I16(value, interval_of(value, value));
}

/* `count` lanes, a power of two from 2 to I16_LANES, over and over. */
INLINE i16v i16_repeat(const int16_t *constants, int count) {
    RETURN_I16(constants[i & (count - 1)], i16_range_of_data(constants, count));
}

/* From any address. */
INLINE i16v i16_load(const void *from) {
    int16_t lanes[I16_LANES];
    memcpy(lanes, from, sizeof lanes);
    RETURN_I16(lanes[i], I16_ANY);
}

INLINE void i16_store(void *to, i16v a) {
    I16_BOUNDS(i16_whole(a);)
    memcpy(to, a.lane, sizeof a.lane);
}

/* States bounds that intervals cannot derive; the caller gives the reason. Checked on the data. */
INLINE i16v i16_known_within(i16v a, int min, int max) {
    (void)min;
    (void)max;
    RETURN_I16(a.lane[i], (i16_range_within(i16_range_of_data(a.lane, I16_LANES), min, max),
                           interval_of(min, max)));
}

INLINE i16v i16_add(i16v a, i16v b) {
    RETURN_I16(a.lane[i] + b.lane[i], interval_add(a.range, b.range));
}

INLINE i16v i16_sub(i16v a, i16v b) {
    RETURN_I16(a.lane[i] - b.lane[i], interval_sub(a.range, b.range));
}

/* `mask` is not negative. */
INLINE i16v i16_and(i16v a, int mask) {
    RETURN_I16(a.lane[i] & mask, interval_of(0, mask));
}

INLINE i16v i16_or(i16v a, i16v b) {
    RETURN_I16(a.lane[i] | b.lane[i], I16_ANY);
}

INLINE i16v i16_shl(i16v a, int bits) {
    RETURN_I16((unsigned)a.lane[i] << bits, interval_shl(a.range, bits));
}

/* Keeps the sign. */
INLINE i16v i16_shr(i16v a, int bits) {
    RETURN_I16(a.lane[i] >> bits, interval_shr(i16_whole(a), bits));
}

/* From [-modulus, modulus) to [0, modulus). */
INLINE i16v i16_add_if_negative(i16v a, int modulus) {
    RETURN_I16(a.lane[i] + ((a.lane[i] >> 15) & modulus),
               (i16_range_within(a.range, -modulus, modulus - 1), interval_of(0, modulus - 1)));
}

INLINE i16v i16_mul_low(i16v a, i16v b) {
    RETURN_I16(a.lane[i] * b.lane[i], I16_ANY);
}

INLINE i16v i16_mul_high(i16v a, i16v b) {
    RETURN_I16((a.lane[i] * b.lane[i]) >> 16, interval_shr(i16_product_range(a, b), 16));
}

/* a * b / 2^15, to the nearest with halves going up. */
INLINE i16v i16_mul_rounded(i16v a, i16v b) {
    RETURN_I16(((a.lane[i] * b.lane[i]) + (1 << 14)) >> 15,
               interval_shr(interval_add(i16_product_range(a, b), interval_of(0, 1 << 14)), 15));
}

INLINE i16_sums i16_no_sums(void) {
    return (i16_sums){.pair = {0}};
}

/* Adds both products of each pair. */
INLINE i16_sums i16_add_products(i16_sums sums, i16v a, i16v b) {
    for (int i = 0; i < I16_LANES; i++) {
        sums.pair[i >> 1] += a.lane[i] * b.lane[i];
    }
    I16_BOUNDS(sums.range = interval_add(sums.range, interval_shl(i16_product_range(a, b), 1));
               i16_range_within(sums.range, INT32_MIN, INT32_MAX);)
    return sums;
}

/* Each pair gets one half of its sum in `even`, then the same half of that in `odd`. */
INLINE i16v i16_low_halves(i16_sums even, i16_sums odd) {
    RETURN_I16(i & 1 ? odd.pair[i >> 1] : even.pair[i >> 1], I16_ANY);
}

INLINE i16v i16_high_halves(i16_sums even, i16_sums odd) {
    RETURN_I16((i & 1 ? odd.pair[i >> 1] : even.pair[i >> 1]) >> 16,
               interval_shr(interval_union(even.range, odd.range), 16));
}

INLINE i16v i16_swap_in_pairs(i16v a) {
    RETURN_I16(a.lane[i ^ 1], a.range);
}

/* Takes pairs from a and from b in turn; that fills two vectors, of which this is number `half`. */
INLINE i16v i16_zip(i16v a, i16v b, int half) {
    RETURN_I16((i & 2 ? b.lane : a.lane)[(half * (I16_LANES / 2)) + ((i >> 2) << 1) + (i & 1)],
               interval_union(a.range, b.range));
}

/* Its inverse: the even or the odd pairs of a, then those of b. */
INLINE i16v i16_unzip(i16v a, i16v b, int odd) {
    RETURN_I16((i < I16_LANES / 2
                    ? a.lane
                    : b.lane)[(((i >> 1) << 2) + (2 * odd) + (i & 1)) & (I16_LANES - 1)],
               interval_union(a.range, b.range));
}

INLINE unsigned i16_field_at(const uint8_t *from, int position, int bits) {
    unsigned window = 0;
    for (int byte = (position + bits - 1) >> 3; byte >= position >> 3; byte--) {
        window = (window << 8) | from[byte];
    }
    return (window >> (position & 7)) & ((1U << bits) - 1);
}

/* Little-endian fields of 1 to 12 bits. */
INLINE i16v i16_load_fields(const uint8_t *from, int bits) {
    RETURN_I16(i16_field_at(from, i * bits, bits), interval_of_bits(bits));
}

/* Writes exactly i16_field_bytes. Each lane must fit its field. */
INLINE void i16_store_fields(uint8_t *to, i16v a, int bits) {
    I16_BOUNDS(interval_require(a.range, bits, "a field");)
    unsigned pending = 0;
    int count = 0;
    for (int i = 0; i < I16_LANES; i++) {
        pending |= (unsigned)a.lane[i] << count;
        for (count += bits; count >= 8; count -= 8, pending >>= 8) {
            *to++ = (uint8_t)pending;
        }
    }
}

/* Stores the lanes below `bound` and counts them. It may write I16_LANES in any case. */
INLINE size_t i16_keep_below_vartime(int16_t *to, i16v a, int bound) {
    return i16_keep_one_by_one_vartime(to, a.lane, bound);
}

#endif
