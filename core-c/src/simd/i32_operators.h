/* What the native back ends of i32.h share. The includer defines I32_MIN_UNSIGNED(a, b), and goes
 * on to define the operations that are only declared here. */
#ifndef ECC_SIMD_I32_OPERATORS_H
#define ECC_SIMD_I32_OPERATORS_H

#ifndef I32_MIN_UNSIGNED
#error "define I32_MIN_UNSIGNED first"
#endif

typedef int32_t i32v __attribute__((vector_size(4 * I32_LANES)));
typedef uint32_t i32_wrapping __attribute__((vector_size(4 * I32_LANES)));

typedef struct {
    i32v value;
    i32v quotient;
    i32v odd_quotient; /* those of the odd lanes, in the even ones: x86 multiplies only these */
} i32_factor;

/* Lane i takes from[i mod period]. */
INLINE i32v i32_load_repeated(const int32_t *from, int period);

/* The upper 32 bits of a times the quotient. */
INLINE i32v i32_mul_high(i32v a, i32_factor w);

INLINE i32v i32_splat(int32_t value) {
    return (i32v){0} + value;
}

INLINE i32v i32_load(const int32_t *from, int32_t min, int32_t max) {
    (void)min, (void)max;
    i32v loaded;
    memcpy(&loaded, from, sizeof loaded);
    return loaded;
}

INLINE void i32_store(int32_t *to, i32v a, int32_t min, int32_t max) {
    (void)min, (void)max;
    memcpy(to, &a, sizeof a);
}

INLINE unsigned i32_store_picked(int32_t *to, i32v a, unsigned picked) {
    if (picked == I32_ALL_LANES) {
        memcpy(to, &a, sizeof a);
        return I32_LANES;
    }
#ifdef I32_COMPRESS
    a = (i32v)I32_COMPRESS(a, picked);
    memcpy(to, &a, sizeof a);
    return (unsigned)__builtin_popcount(picked);
#else
    int32_t lanes[I32_LANES];
    memcpy(lanes, &a, sizeof a);
    return i32_pick_one_by_one(to, lanes, picked);
#endif
}

INLINE i32v i32_add(i32v a, i32v b) {
    return a + b;
}

INLINE i32v i32_sub(i32v a, i32v b) {
    return a - b;
}

INLINE i32v i32_scale(i32v a, int32_t by) {
    return a * by;
}

INLINE i32v i32_shr(i32v a, int bits) {
    return a >> bits;
}

INLINE i32v i32_and(i32v a, i32v mask) {
    return a & mask;
}

INLINE i32v i32_or(i32v a, i32v b) {
    return a | b;
}

INLINE i32v i32_xor(i32v a, i32v b) {
    return a ^ b;
}

INLINE i32v i32_sign(i32v a) {
    return a >> 31;
}

/* A negative number is a large unsigned one. */
INLINE i32v i32_add_if_negative(i32v a, int32_t m) {
    return (i32v)I32_MIN_UNSIGNED(a, a + m);
}

INLINE i32v i32_sub_if_at_least(i32v a, int32_t m) {
    return (i32v)I32_MIN_UNSIGNED(a, a - m);
}

INLINE i32_factor i32_factors(const int32_t *values, const int32_t *quotients, int period) {
    return (i32_factor){i32_load_repeated(values, period), i32_load_repeated(quotients, period),
                        i32_load_repeated(quotients + (period > 1), period)};
}

INLINE i32v i32_mul_mod(i32v a, i32_factor w, int32_t q) {
    HIDE(q); /* or a sparse q becomes four shifts and sums */
    return (i32v)(((i32_wrapping)a * (i32_wrapping)w.value) -
                  ((i32_wrapping)i32_mul_high(a, w) * (uint32_t)q));
}

#endif
