/* Any back end's 32-bit lanes in plain C: their definition, and the portable back end. With
 * ECC_CHECK_BOUNDS a vector carries the range that its lanes could span for any input. */
#ifndef ECC_SIMD_I32_TWIN_H
#define ECC_SIMD_I32_TWIN_H

#ifdef ECC_CHECK_BOUNDS
#include "simd/interval.h"
#define I32_BOUNDS(...) __VA_ARGS__
#else
#define I32_BOUNDS(...)
#endif

typedef struct {
    int32_t lane[I32_LANES];
    I32_BOUNDS(int64_t min; int64_t max;)
} i32v;

/* Sums of products. */
typedef struct {
    int64_t lane[I32_LANES];
    I32_BOUNDS(int128 largest;)
} i32_wide;

/* Constants w with |w| <= q/2, each with the integer nearest to w 2^32 / q. */
typedef struct {
    i32v value;
    i32v quotient;
} i32_factor;

#ifdef ECC_CHECK_BOUNDS
/* The range must fit 32 bits, and is checked against the data too. */
INLINE i32v i32_ranged(i32v a, int64_t min, int64_t max, const char *operation) {
    require_bound(min >= INT32_MIN && max <= INT32_MAX, operation);
    for (int i = 0; i < I32_LANES; i++) {
        require_bound(a.lane[i] >= min && a.lane[i] <= max, operation);
    }
    a.min = min;
    a.max = max;
    return a;
}

INLINE int64_t i32_least(int64_t a, int64_t b) {
    return a < b ? a : b;
}

INLINE int64_t i32_most(int64_t a, int64_t b) {
    return a > b ? a : b;
}

INLINE int64_t i32_magnitude(i32v a) {
    return i32_most(-a.min, a.max);
}

/* What no bitwise operation on these can pass, on either side. */
INLINE int64_t i32_bit_span(i32v a, i32v b) {
    int64_t span = 1;
    while (span <= i32_most(a.max, b.max) || -span > i32_least(a.min, b.min)) {
        span *= 2;
    }
    return span;
}
#endif

/* Returns the vector whose lane i has this value, within [min, max]. */
#define I32_RETURN(value, min, max)                                                                \
    i32v result;                                                                                   \
    FOR_RANGE (i, I32_LANES) {                                                                     \
        result.lane[i] = (int32_t)(value);                                                         \
    }                                                                                              \
    I32_BOUNDS(result = i32_ranged(result, min, max, __func__);)                                   \
    return result

#define I32_RETURN_BITS(value)                                                                     \
    I32_RETURN(value, a.min < 0 || b.min < 0 ? -i32_bit_span(a, b) : 0, i32_bit_span(a, b) - 1)

/* For constants only: the range is the value. */
INLINE i32v i32_splat(int32_t value) {
    I32_RETURN(value, value, value);
}

/* The caller states the range of what it loads. */
INLINE i32v i32_load(const int32_t *from, int32_t min, int32_t max) {
    (void)min, (void)max;
    I32_RETURN(from[i], min, max);
}

/* The range that a later load may state is proved here. */
INLINE void i32_store(int32_t *to, i32v a, int32_t min, int32_t max) {
    (void)min, (void)max;
    I32_BOUNDS(require_bound(a.min >= min && a.max <= max, __func__);)
    memcpy(to, a.lane, sizeof a.lane);
}

/* Stores the lanes whose bit is set in the public `picked`, in order, and counts them. It may write
 * a whole vector. */
INLINE unsigned i32_store_picked(int32_t *to, i32v a, unsigned picked) {
    if (picked == I32_ALL_LANES) {
        memcpy(to, a.lane, sizeof a.lane);
        return I32_LANES;
    }
    return i32_pick_one_by_one(to, a.lane, picked);
}

INLINE uint32_t i32_field_at(const uint8_t *from, unsigned bit) {
    uint32_t bytes = 0;
    memcpy(&bytes, from + (bit / 8), sizeof bytes);
    return bytes >> (bit % 8);
}

INLINE i32v i32_load_fields(const uint8_t *from, const i32_fields *fields) {
    I32_RETURN(i32_field_at(from, i * fields->bits) & (uint32_t)fields->mask, 0, fields->mask);
}

/* Every lane must fit its field. */
INLINE void i32_store_fields(uint8_t *to, i32v a, const i32_fields *fields) {
    I32_BOUNDS(require_bound(a.min >= 0 && a.max <= fields->mask, __func__);)
    const unsigned bits = fields->bits;
    FOR_RANGE (four, I32_LANES / 4) {
        const int32_t *lane = a.lane + (4 * four);
        const uint64_t low = (uint64_t)lane[0] | ((uint64_t)lane[1] << bits);
        const uint64_t high = (uint64_t)lane[2] | ((uint64_t)lane[3] << bits);
        const uint64_t packed[2] = {low | (high << (2 * bits)), high >> (64 - (2 * bits))};
        memcpy(to + (four * bits / 2), packed, sizeof packed);
    }
}

/* Sums, differences, products and left shifts must not overflow. */
INLINE i32v i32_add(i32v a, i32v b) {
    I32_RETURN(a.lane[i] + b.lane[i], a.min + b.min, a.max + b.max);
}

INLINE i32v i32_sub(i32v a, i32v b) {
    I32_RETURN(a.lane[i] - b.lane[i], a.min - b.max, a.max - b.min);
}

/* By a constant that is not negative. */
INLINE i32v i32_scale(i32v a, int32_t by) {
    I32_RETURN(a.lane[i] * by, a.min * by, a.max * by);
}

/* Rounds down. */
INLINE i32v i32_shr(i32v a, int bits) {
    I32_RETURN(a.lane[i] >> bits, a.min >> bits, a.max >> bits);
}

/* `mask` is not negative. */
INLINE i32v i32_and(i32v a, i32v mask) {
    I32_BOUNDS(require_bound(mask.min >= 0, __func__);)
    I32_RETURN(a.lane[i] & mask.lane[i], 0, mask.max);
}

INLINE i32v i32_or(i32v a, i32v b) {
    I32_RETURN_BITS(a.lane[i] | b.lane[i]);
}

INLINE i32v i32_xor(i32v a, i32v b) {
    I32_RETURN_BITS(a.lane[i] ^ b.lane[i]);
}

INLINE int32_t i32_lane_sign(int32_t a) {
    return (int32_t)opaque((uint64_t)(a >> 31));
}

/* -1 in the negative lanes, 0 in the others. */
INLINE i32v i32_sign(i32v a) {
    I32_RETURN(i32_lane_sign(a.lane[i]), -1, 0);
}

/* A bit for each negative lane. */
INLINE unsigned i32_sign_bits(i32v a) {
    unsigned bits = 0;
    FOR_RANGE (i, I32_LANES) {
        bits |= ((uint32_t)a.lane[i] >> 31) << i;
    }
    return bits;
}

/* Needs a >= -m. */
INLINE i32v i32_add_if_negative(i32v a, int32_t m) {
    I32_BOUNDS(require_bound(a.min >= -m, __func__);)
    I32_RETURN(a.lane[i] + (i32_lane_sign(a.lane[i]) & m), 0, i32_most(a.max, m - 1));
}

/* Needs a >= 0. */
INLINE i32v i32_sub_if_at_least(i32v a, int32_t m) {
    I32_BOUNDS(require_bound(a.min >= 0, __func__);)
    return i32_add_if_negative(i32_sub(a, i32_splat(m)), m);
}

/* Half of a0 b0 a1 b1 ...: the first (0) or the second (1). */
INLINE i32v i32_zip(i32v a, i32v b, int half) {
    I32_RETURN((i % 2 ? b : a).lane[(half * I32_LANES / 2) + (i / 2)], i32_least(a.min, b.min),
               i32_most(a.max, b.max));
}

/* The inverse: the even (0) or odd (1) lanes of a, then those of b. */
INLINE i32v i32_unzip(i32v a, i32v b, int odd) {
    I32_RETURN((i < I32_LANES / 2 ? a : b).lane[((2 * i) + odd) % I32_LANES],
               i32_least(a.min, b.min), i32_most(a.max, b.max));
}

/* Lane i takes entry i mod `period`, a power of two. One more quotient may be read. */
INLINE i32_factor i32_factors(const int32_t *values, const int32_t *quotients, int period) {
    i32_factor factor;
    FOR_RANGE (i, I32_LANES) {
        factor.value.lane[i] = values[i & (period - 1)];
        factor.quotient.lane[i] = quotients[i & (period - 1)];
    }
    return factor;
}

INLINE uint32_t i32_lane_mul_mod(int32_t a, int32_t value, int32_t quotient, int32_t q) {
    const uint32_t multiple = (uint32_t)(((int64_t)a * quotient) >> 32);
    return ((uint32_t)a * (uint32_t)value) - (multiple * (uint32_t)q);
}

/* a w mod q by Barrett's method. The quotient is off by at most 1/2, so the result is outside
 * [0, q] by at most |a| q / 2^33. */
INLINE i32v i32_mul_mod(i32v a, i32_factor w, int32_t q) {
    I32_BOUNDS(const int64_t excess = (i32_magnitude(a) * q) >> 33;)
    I32_RETURN(i32_lane_mul_mod(a.lane[i], w.value.lane[i], w.quotient.lane[i], q), -excess,
               q + excess);
}

INLINE i32_wide i32_wide_zero(void) {
    return (i32_wide){.lane = {0}};
}

INLINE i32_wide i32_wide_add_product(i32_wide sum, i32v a, i32v b) {
    FOR_RANGE (i, I32_LANES) {
        sum.lane[i] += (int64_t)a.lane[i] * b.lane[i];
    }
    I32_BOUNDS(sum.largest += (int128)i32_magnitude(a) * i32_magnitude(b);)
    I32_BOUNDS(require_bound(sum.largest < (int128)1 << 62, __func__);)
    return sum;
}

/* sum / 2^32 mod q by Montgomery's method, where q `inverse` = 1 mod 2^32. */
INLINE i32v i32_wide_reduce(i32_wide sum, int32_t q, uint32_t inverse) {
    I32_BOUNDS(const int64_t largest = (int64_t)(sum.largest >> 32) + (q / 2) + 1;)
    I32_RETURN((sum.lane[i] - ((int64_t)(int32_t)((uint32_t)sum.lane[i] * inverse) * q)) >> 32,
               -largest, largest);
}

#endif
