/* Four limbs of 64 bits on MULX and ADX, for a prime just under 2^256. Every function takes any
 * words at all and loses no carry, so there are no limb bounds to prove.
 *
 * Sums cannot be left uncarried here. Every value therefore has weight 1, and the includer defines
 * loose_add, loose_sub and loose_negate itself, or else FE_WRAP, a word that is 2^256 modulo p. */
#ifndef ECC_FIELD_FULL_WORDS_H
#define ECC_FIELD_FULL_WORDS_H

#define FE_FULL_WORDS
#define FE_FREE_WEIGHT 8

#include "field/limbs.h"

#define FOUR_WORDS(constraint, name, words)                                                        \
    [name##0] constraint((words)[0]), [name##1] constraint((words)[1]),                            \
        [name##2] constraint((words)[2]), [name##3] constraint((words)[3])

INLINE void words_copy(uint64_t r[4], const uint64_t a[4]) {
    FOR_RANGE (i, 4) {
        r[i] = a[i];
    }
}

/* r += b; returns all ones for a carry out, or else zero. */
INLINE uint64_t words_add_to(uint64_t r[4], const uint64_t b[4]) {
    uint64_t carry = 0;
    __asm__("add %[b0], %[r0]\n"
            "adc %[b1], %[r1]\n"
            "adc %[b2], %[r2]\n"
            "adc %[b3], %[r3]\n"
            "sbb %[carry], %[carry]"
            : FOUR_WORDS("+&r", r, r), [carry] "+r"(carry)
            : FOUR_WORDS("rme", b, b)
            : "cc");
    return carry;
}

/* r -= b; returns all ones for a borrow, or else zero. */
INLINE uint64_t words_take_from(uint64_t r[4], const uint64_t b[4]) {
    uint64_t borrow = 0;
    __asm__("sub %[b0], %[r0]\n"
            "sbb %[b1], %[r1]\n"
            "sbb %[b2], %[r2]\n"
            "sbb %[b3], %[r3]\n"
            "sbb %[borrow], %[borrow]"
            : FOUR_WORDS("+&r", r, r), [borrow] "+r"(borrow)
            : FOUR_WORDS("rme", b, b)
            : "cc");
    return borrow;
}

/* r = factor b; returns the fifth word. */
INLINE uint64_t words_scale(uint64_t r[4], uint64_t factor, const uint64_t b[4]) {
    uint64_t low = 0;
    uint64_t top = 0;
    __asm__("mulx %[b0], %[r0], %[r1]\n"
            "mulx %[b1], %[low], %[r2]\n"
            "add %[low], %[r1]\n"
            "mulx %[b2], %[low], %[r3]\n"
            "adc %[low], %[r2]\n"
            "mulx %[b3], %[low], %[top]\n"
            "adc %[low], %[r3]\n"
            "adc $0, %[top]"
            : FOUR_WORDS("=&r", r, r), [low] "=&r"(low), [top] "=r"(top)
            : "d"(factor), FOUR_WORDS("rm", b, b)
            : "cc");
    return top;
}

/* r += factor b; returns the fifth word. Low and high halves each have their own carry flag. */
INLINE uint64_t words_add_scaled(uint64_t r[4], uint64_t factor, const uint64_t b[4]) {
    uint64_t low = 0;
    uint64_t high = 0;
    __asm__("xor %k[low], %k[low]\n"
            "mulx %[b0], %[low], %[high]\n"
            "adcx %[low], %[r0]\n"
            "adox %[high], %[r1]\n"
            "mulx %[b1], %[low], %[high]\n"
            "adcx %[low], %[r1]\n"
            "adox %[high], %[r2]\n"
            "mulx %[b2], %[low], %[high]\n"
            "adcx %[low], %[r2]\n"
            "adox %[high], %[r3]\n"
            "mulx %[b3], %[low], %[high]\n"
            "adcx %[low], %[r3]\n"
            "mov $0, %k[low]\n"
            "adox %[low], %[high]\n"
            "adcx %[low], %[high]"
            : FOUR_WORDS("+&r", r, r), [low] "=&r"(low), [high] "=&r"(high)
            : "d"(factor), FOUR_WORDS("rm", b, b)
            : "cc");
    return high;
}

INLINE void words_mul(uint64_t r[8], const uint64_t a[4], const uint64_t b[4]) {
    r[4] = words_scale(r, a[0], b);
    FOR_RANGE (i, 3) {
        r[i + 5] = words_add_scaled(&r[i + 1], a[i + 1], b);
    }
}

/* Each pair of distinct words once; then one carry flag doubles that, and the other adds the
 * squares. */
INLINE void words_sqr(uint64_t r[8], const uint64_t a[4]) {
    uint64_t low = 0;
    uint64_t high = 0;
    __asm__("mov (%[a]), %%rdx\n"
            "xor %k[s3], %k[s3]\n"
            "mulx 8(%[a]), %[r1], %[r2]\n"
            "mulx 16(%[a]), %[low], %[r3]\n"
            "adcx %[low], %[r2]\n"
            "mulx 24(%[a]), %[low], %[s0]\n"
            "adcx %[low], %[r3]\n"
            "mov 24(%[a]), %%rdx\n"
            "mulx 8(%[a]), %[low], %[s1]\n"
            "adcx %[low], %[s0]\n"
            "mulx 16(%[a]), %[low], %[s2]\n"
            "adcx %[low], %[s1]\n"
            "adcx %[s3], %[s2]\n"
            "mov 8(%[a]), %%rdx\n"
            "mulx 16(%[a]), %[low], %[high]\n"
            "adox %[low], %[r3]\n"
            "adox %[high], %[s0]\n"
            "adox %[s3], %[s1]\n"
            "adox %[s3], %[s2]\n"

            "xor %k[s3], %k[s3]\n"
            "mov (%[a]), %%rdx\n"
            "mulx %%rdx, %[r0], %[high]\n"
            "adcx %[r1], %[r1]\n"
            "adox %[high], %[r1]\n"
            "mov 8(%[a]), %%rdx\n"
            "mulx %%rdx, %[low], %[high]\n"
            "adcx %[r2], %[r2]\n"
            "adox %[low], %[r2]\n"
            "adcx %[r3], %[r3]\n"
            "adox %[high], %[r3]\n"
            "mov 16(%[a]), %%rdx\n"
            "mulx %%rdx, %[low], %[high]\n"
            "adcx %[s0], %[s0]\n"
            "adox %[low], %[s0]\n"
            "adcx %[s1], %[s1]\n"
            "adox %[high], %[s1]\n"
            "mov 24(%[a]), %%rdx\n"
            "mulx %%rdx, %[low], %[high]\n"
            "adcx %[s2], %[s2]\n"
            "adox %[low], %[s2]\n"
            "adcx %[s3], %[s3]\n"
            "adox %[high], %[s3]"
            : FOUR_WORDS("=&r", r, r),
              FOUR_WORDS("=&r", s, r + 4), [low] "=&r"(low), [high] "=&r"(high)
            : [a] "r"(a), "m"(*(const fe_loose *)a)
            : "rdx", "cc");
}

/* r = a - p where that is not negative, or else a. A non-zero `carry` stands for 2^256 more. */
INLINE void words_reduce_once(uint64_t r[4], const uint64_t a[4], uint64_t carry) {
    uint64_t less[4];
    words_copy(less, a);
    __asm__("sub %[p0], %[r0]\n"
            "sbb %[p1], %[r1]\n"
            "sbb %[p2], %[r2]\n"
            "sbb %[p3], %[r3]\n"
            "sbb $0, %[carry]\n"
            "cmovc %[a0], %[r0]\n"
            "cmovc %[a1], %[r1]\n"
            "cmovc %[a2], %[r2]\n"
            "cmovc %[a3], %[r3]"
            : FOUR_WORDS("+&r", r, less), [carry] "+&r"(carry)
            : FOUR_WORDS("r", a, a), FOUR_WORDS("me", p, FE_MODULUS.value.word)
            : "cc");
    words_copy(r, less);
}

#ifdef FE_WRAP
/* A second carry leaves less than FE_WRAP, so nothing carries again; likewise for borrows. */
INLINE void loose_add(fe_loose *r, const fe_loose *a, const fe_loose *b) {
    uint64_t sum[4];
    words_copy(sum, a->limb);
    const uint64_t wrapped[4] = {words_add_to(sum, b->limb) & FE_WRAP};
    const uint64_t again = words_add_to(sum, wrapped) & FE_WRAP;
    sum[0] += again;
    words_copy(r->limb, sum);
}

INLINE void loose_sub(fe_loose *r, const fe_loose *a, const fe_loose *b) {
    uint64_t difference[4];
    words_copy(difference, a->limb);
    const uint64_t wrapped[4] = {words_take_from(difference, b->limb) & FE_WRAP};
    const uint64_t again = words_take_from(difference, wrapped) & FE_WRAP;
    difference[0] -= again;
    words_copy(r->limb, difference);
}

INLINE void loose_negate(fe_loose *r, const fe_loose *a) {
    loose_sub(r, &(const fe_loose){{0}}, a);
}
#endif

#endif
