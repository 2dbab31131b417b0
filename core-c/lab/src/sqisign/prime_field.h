/* Integers modulo p = COFACTOR 2^TWOS - 1, in lanes and in Montgomery's form.
 *
 * In limbs of RADIX bits p is (TOP - 1, all ones, ..., all ones), so a step of Montgomery's
 * reduction is a single product by TOP. R has one limb more than p, which brings every product
 * down to about p.
 *
 * Every function leaves its result *settled*: the top limb is at most TOP + 64 and the others are
 * below 2^RADIX. So a value is below 2p, and no formula has to count carries. Results may alias
 * operands. */
#ifndef ECC_LAB_SQISIGN_PRIME_FIELD_H
#define ECC_LAB_SQISIGN_PRIME_FIELD_H

#include <pthread.h>

#include "simd/group.h"

#if !defined(TWOS) || !defined(COFACTOR) || !defined(PART_BYTES)
#error "define TWOS, COFACTOR and PART_BYTES first"
#endif

/* A column is a sum of products of limbs. It has room for those of six products of settled values:
 * at most 6 * 25 * 2^52 on IFMA, 6 * 25 * 2^56 in 64 bits, and 6 * 13 * 2^112 in 128. */
#if defined(VEC_MADD52)
#define RADIX 52
typedef vec column;
#else
#define RADIX (VEC_FACTOR_BITS * 7 / 8)
typedef vec_wide column;
#endif

#define LIMBS ((TWOS / RADIX) + 1)
#define COLUMNS (2 * LIMBS)
#define LIMB_MASK (((uint64_t)1 << RADIX) - 1)
#define TOP_SHIFT (TWOS % RADIX)
#define TOP ((uint64_t)COFACTOR << TOP_SHIFT)
#define PART_WORDS WORDS_IN(PART_BYTES)

_Static_assert(TOP > 256 && TOP < 2 * LIMB_MASK && COFACTOR < 32 && LIMBS <= 24,
               "the bounds in this file assume it");

typedef struct {
    vec limb[LIMBS];
} fp;

INLINE uint64_t prime_limb(int i) {
    return i < LIMBS - 1 ? LIMB_MASK : TOP - 1;
}

/* Limb i of 4p, which is more than that limb of two settled values. */
INLINE vec bias_limb(int i) {
    return vec_splat(4 * prime_limb(i));
}

#ifdef VEC_MADD52

INLINE vec times_small(vec a, uint64_t b) {
    return vec_madd52_whole(vec_zero(), a, vec_splat(b));
}

INLINE void add_product(column *t, vec a, vec b) {
    t[0] = vec_madd52_low(t[0], a, b);
    t[1] = vec_madd52_high(t[1], a, b);
}

#define column_low(t) (t)
#define factor_of(a) vec_as_factor(a)

#else

INLINE vec times_small(vec a, uint64_t b) {
    return vec_mul_low(a, vec_splat(b));
}

INLINE void add_product(column *t, vec a, vec b) {
    t[0] = wide_add(t[0], wide_mul(a, b));
}

#define column_low(t) wide_low(t)
#define factor_of(a) vec_low_bits(a, RADIX)

#endif

/* a + b or a - b + 2p of settled values, fit to multiply and no more. Only IFMA needs a carry for
 * that. */
INLINE void fp_factor(fp *r, const fp *a, int sign, const fp *b) {
    vec carry = vec_zero();
    FOR_RANGE (i, LIMBS) {
        const vec term = sign > 0 ? b->limb[i] : (2 * prime_limb(i)) - b->limb[i];
        r->limb[i] = a->limb[i] + term + carry;
#ifdef VEC_MADD52
        carry = r->limb[i] >> RADIX; /* the multiplier drops these bits */
#endif
    }
}

/* For limbs of up to 16 times a settled value's. The quotient by TOP is exact up to 2^16 / 32. */
INLINE void fp_settle(fp *r, const fp *a) {
    const vec top = a->limb[LIMBS - 1];
    const vec quotient = times_small(top >> TOP_SHIFT, (65536 / COFACTOR) + 1) >> 16;
    vec carry = quotient;
    FOR_RANGE (i, LIMBS - 1) {
        const vec sum = a->limb[i] + carry;
        r->limb[i] = vec_low_bits(sum, RADIX);
        carry = sum >> RADIX;
    }
    r->limb[LIMBS - 1] = top - times_small(quotient, TOP) + carry;
}

INLINE void fp_add(fp *r, const fp *a, const fp *b) {
    fp sum;
    FOR_RANGE (i, LIMBS) {
        sum.limb[i] = a->limb[i] + b->limb[i];
    }
    fp_settle(r, &sum);
}

INLINE void fp_sub(fp *r, const fp *a, const fp *b) {
    fp difference;
    FOR_RANGE (i, LIMBS) {
        difference.limb[i] = a->limb[i] + bias_limb(i) - b->limb[i];
    }
    fp_settle(r, &difference);
}

NOINLINE void fp_negate(fp *r, const fp *a) {
    fp_sub(r, &(const fp){0}, a);
}

static const column NO_COLUMNS[COLUMNS];

/* Step k of Montgomery's reduction, once column k is complete. */
INLINE void reduce_column(fp *r, column sums[COLUMNS + 1], int k) {
    if (k <= LIMBS) {
        add_product(&sums[k + LIMBS - 1], factor_of(column_low(sums[k])), vec_splat(TOP));
    } else {
        r->limb[k - LIMBS - 1] = vec_low_bits(column_low(sums[k]), RADIX);
    }
    sums[k + 1] += column_low(sums[k] >> RADIX);
}

/* Reduces from column `first` on. */
INLINE void finish_reduction(fp *r, column sums[COLUMNS + 1], int first) {
    FOR_RANGE (k, COLUMNS - first) {
        reduce_column(r, sums, first + k);
    }
    r->limb[LIMBS - 1] = column_low(sums[COLUMNS]);
}

#ifdef VEC_MADD52

/* By rows, whose products go to different columns and so do not wait for each other. With a
 * `reduced` result, the reduction's carries run beside them. */
INLINE void multiply_rows(fp *reduced, column *t, const column *start, const fp *a, const fp *b) {
    column sums[COLUMNS + 1];
    FOR_RANGE (k, LIMBS) {
        sums[k] = start[k];
    }
    sums[COLUMNS] = vec_zero();
    FOR_RANGE (i, LIMBS) {
        sums[i + LIMBS] = start[i + LIMBS];
        FOR_RANGE (j, LIMBS) {
            add_product(&sums[i + j], a->limb[i], b->limb[j]);
        }
        if (reduced) {
            reduce_column(reduced, sums, i);
        }
        KEEP_ORDER();
    }
    if (reduced) {
        finish_reduction(reduced, sums, LIMBS);
    } else {
        FOR_RANGE (k, COLUMNS) {
            t[k] = sums[k];
        }
    }
}

/* Longer products gain nothing from being inlined, and take long to compile. */
#if LIMBS <= 7
#define PRODUCT INLINE
#else
#define PRODUCT NOINLINE
#endif

PRODUCT void fp_product(column *t, const column *start, const fp *a, const fp *b) {
    multiply_rows(NULL, t, start, a, b);
}

PRODUCT void fp_mul_add(fp *r, const column *start, const fp *a, const fp *b) {
    fp result;
    multiply_rows(&result, NULL, start, a, b);
    FOR_RANGE (i, LIMBS) {
        r->limb[i] = result.limb[i];
    }
}

#else

/* As many rows at a time as stay in registers. */
#define ROWS (VEC_LANES == 1 ? LIMBS : 6)
_Static_assert(LIMBS % ROWS == 0, "no row is left over");

NOINLINE void fp_product(column *t, const column *start, const fp *a, const fp *b) {
    for (int row = 0; row < LIMBS; row += ROWS) {
        vec factors[ROWS];
        const column *from = row == 0 ? start : t;
        FOR_RANGE (i, ROWS) {
            factors[i] = a->limb[row + i];
        }
        FOR_RANGE (k, LIMBS + ROWS) {
            column sum = (k < LIMBS ? from : start)[row + k];
            FOR_RANGE (i, ROWS) {
                if (k - i >= 0 && k - i < LIMBS) {
                    add_product(&sum, factors[i], b->limb[k - i]);
                }
            }
            t[row + k] = sum;
        }
    }
}

NOINLINE void fp_mul_add(fp *r, const column *start, const fp *a, const fp *b) {
    column t[COLUMNS];
    column sums[COLUMNS + 1] = {0};
    fp_product(t, start, a, b);
    FOR_RANGE (k, COLUMNS) {
        sums[k] = t[k];
    }
    finish_reduction(r, sums, 0);
}

#endif

NOINLINE void fp_mul(fp *r, const fp *a, const fp *b) {
    fp_mul_add(r, NO_COLUMNS, a, b);
}

NOINLINE void fp_select(fp *r, vmask mask, const fp *if_set, const fp *if_clear) {
    FOR_RANGE (i, LIMBS) {
        r->limb[i] = vec_select(mask, if_set->limb[i], if_clear->limb[i]);
    }
}

NOINLINE vmask fp_is_zero(const fp *a) {
    vec from_zero = vec_zero();
    vec from_prime = vec_zero();
    FOR_RANGE (i, LIMBS) {
        from_zero |= a->limb[i];
        from_prime |= a->limb[i] ^ prime_limb(i);
    }
    return vmask_or(vec_equal(from_zero, vec_zero()), vec_equal(from_prime, vec_zero()));
}

/* r = a^(2^squarings) b */
NOINLINE void fp_square_then_mul(fp *r, const fp *a, int squarings, const fp *b) {
    fp power = *a;
    for (int i = 0; i < squarings; i++) {
        fp_mul(&power, &power, &power);
    }
    fp_mul(r, &power, b);
}

/* a^((p - 3) / 4): for a square the inverse of a root. The exponent is COFACTOR - 1, followed by
 * TWOS - 2 ones. */
NOINLINE void fp_inverse_root(fp *r, const fp *a) {
    enum { RUN = 16 };
    fp ones[RUN + 1] = {[1] = *a}; /* a^(2^i - 1) */
    fp power = *a;
    for (int i = 2; i <= RUN; i++) {
        fp_square_then_mul(&ones[i], &ones[i - 1], 1, a);
    }
    for (int i = 2; i < COFACTOR; i++) {
        fp_mul(&power, &power, a);
    }
    for (int left = TWOS - 2; left > 0; left -= RUN) {
        const int run = left < RUN ? left : RUN;
        fp_square_then_mul(&power, &power, run, &ones[run]);
    }
    *r = power;
}

/* The limbs depend on the variant, so each computes this for itself. */
static fp r_squared;

static void compute_r_squared(void) {
    r_squared.limb[0] = vec_splat(1);
    for (int i = 0; i < 2 * RADIX * (LIMBS + 1); i++) {
        fp_add(&r_squared, &r_squared, &r_squared);
    }
}

NOINLINE void fp_to_montgomery(fp *a) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, compute_r_squared);
    fp_mul(a, a, &r_squared);
}

/* For values below 2^28. */
INLINE void fp_small(fp *r, vec value) {
    *r = (fp){.limb = {value}};
    fp_to_montgomery(r);
}

/* From little-endian integers below p, at `offset` in each job's row. */
NOINLINE void fp_load(fp *r, size_t jobs, const uint8_t *const *rows, size_t offset) {
    const uint8_t *starts[VEC_LANES] = {0};
    vec words[PART_WORDS];
    for (size_t job = 0; job < jobs; job++) {
        starts[job] = rows[job] + offset;
    }
    group_load_rows(words, (group){.jobs = jobs}, starts, PART_BYTES);
    for (int i = 0; i < LIMBS; i++) {
        r->limb[i] = vec_bit_field(words, PART_WORDS, i * RADIX, i < LIMBS - 1 ? RADIX : 64);
    }
    fp_to_montgomery(r);
}

/* a / R is at most p, and p only for zero. */
NOINLINE void fp_store(uint8_t *const *rows, size_t offset, size_t jobs, const fp *a) {
    fp plain = {.limb = {vec_splat(1)}};
    vec words[PART_WORDS + 1] = {0};
    fp_mul(&plain, &plain, a);
    fp_select(&plain, fp_is_zero(&plain), &(const fp){0}, &plain);
    for (int i = 0; i < LIMBS; i++) {
        const int word = i * RADIX / 64;
        const int shift = i * RADIX % 64;
        words[word] |= plain.limb[i] << shift;
        words[word + 1] |= plain.limb[i] >> 1 >> (63 - shift);
    }
    group_store(rows, offset, (group){.jobs = jobs}, words, PART_BYTES);
}

#endif
