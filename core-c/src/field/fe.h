/* Field operations that are the same for every prime; limbs.h says what they rest on.
 *
 * The loose_ functions inline, for hot formulas that place their own carries. The fe_ functions
 * take and give carried values. Results may alias operands. */
#ifndef ECC_FIELD_FE_H
#define ECC_FIELD_FE_H

#if !defined(FE_BITS) || !defined(FE_LIMBS) || !defined(FE_MODULUS) || !defined(FE_FREE_WEIGHT)
#error "define FE_BITS, FE_LIMBS, FE_MODULUS and FE_FREE_WEIGHT first"
#endif

INLINE void loose_copy(fe_loose *r, const fe_loose *a) {
    FOR_LIMBS (i) {
        r->limb[i] = a->limb[i];
    }
}

#ifndef FE_FULL_WORDS
INLINE void loose_add(fe_loose *r, const fe_loose *a, const fe_loose *b) {
    FOR_LIMBS (i) {
        r->limb[i] = vec_add(a->limb[i], b->limb[i]);
    }
}

/* Needs b of weight 1. */
INLINE void loose_sub(fe_loose *r, const fe_loose *a, const fe_loose *b) {
    FOR_LIMBS (i) {
        r->limb[i] = vec_sub(vec_add(a->limb[i], vec_splat(limbs_bias(i))), b->limb[i]);
    }
}

/* Needs a of weight 1. */
INLINE void loose_negate(fe_loose *r, const fe_loose *a) {
    FOR_LIMBS (i) {
        r->limb[i] = vec_sub(vec_splat(limbs_bias(i)), a->limb[i]);
    }
}
#endif

INLINE void loose_select(fe_loose *r, vmask mask, const fe_loose *if_set,
                         const fe_loose *if_clear) {
    FOR_LIMBS (i) {
        r->limb[i] = vec_select(mask, if_set->limb[i], if_clear->limb[i]);
    }
}

INLINE void loose_permute(fe_loose *r, const fe_loose *a, const fe_loose *b, lane_order order) {
    FOR_LIMBS (i) {
        r->limb[i] = vec_permute(a->limb[i], b->limb[i], order);
    }
}

/* Lane i takes lane i ^ distance. */
NOINLINE void loose_exchange(fe_loose *r, const fe_loose *a, int distance) {
    FOR_LIMBS (i) {
        r->limb[i] = vec_exchange(a->limb[i], distance);
    }
}

#ifndef FE_HAS_MUL_ALONE
#define limbs_mul_alone limbs_mul
#endif
#ifndef FE_HAS_FACTOR_CARRY
#define limbs_carry_factor limbs_carry
#endif

/* Makes a value of this weight fit to multiply, and for nothing else, as cheaply as can be. */
INLINE void loose_ready(fe_loose *r, const fe_loose *a, int weight) {
    if (weight > FE_FREE_WEIGHT) {
        limbs_carry_factor(r, a);
    } else {
        loose_copy(r, a);
    }
}

/* Where products are ready as they are, they are carried too. */
INLINE void carry_product(fe *product) {
    if (FE_FREE_WEIGHT == 0) {
        limbs_carry(&product->ready, &product->ready);
    }
}

NOINLINE void fe_carry(fe *r, const fe_loose *a) {
    limbs_carry(&r->ready, a);
}

INLINE void fe_constant(fe *r, const scalar *value) {
    FOR_LIMBS (i) {
        r->ready.limb[i] = vec_splat(limb_of(value, i));
    }
    limbs_from_integer(&r->ready);
}

INLINE void fe_small(fe *r, uint32_t value) {
    fe_constant(r, &(const scalar){{value}});
}

NOINLINE void fe_add(fe *r, const fe *a, const fe *b) {
    fe_loose sum;
    loose_add(&sum, &a->ready, &b->ready);
    limbs_carry(&r->ready, &sum);
}

NOINLINE void fe_sub(fe *r, const fe *a, const fe *b) {
    fe_loose difference;
    loose_sub(&difference, &a->ready, &b->ready);
    limbs_carry(&r->ready, &difference);
}

NOINLINE void fe_neg(fe *r, const fe *a) {
    fe_loose negated;
    loose_negate(&negated, &a->ready);
    limbs_carry(&r->ready, &negated);
}

NOINLINE void fe_mul(fe *r, const fe *a, const fe *b) {
    limbs_mul_alone(&r->ready, &a->ready, &b->ready);
    carry_product(r);
}

NOINLINE void fe_sqr(fe *r, const fe *a) {
    limbs_sqr(&r->ready, &a->ready);
    carry_product(r);
}

NOINLINE void fe_mul_constant(fe *r, const fe *a, const scalar *constant) {
    fe factor;
    fe_constant(&factor, constant);
    fe_mul(r, a, &factor);
}

INLINE void fe_select(fe *r, vmask mask, const fe *if_set, const fe *if_clear) {
    loose_select(&r->ready, mask, &if_set->ready, &if_clear->ready);
}

NOINLINE void fe_negate_if(fe *r, vmask mask, const fe *a) {
    fe negated;
    fe_neg(&negated, a);
    fe_select(r, mask, &negated, a);
}

NOINLINE void fe_freeze(fe *r, const fe *a) {
    limbs_freeze(&r->ready, &a->ready);
}

NOINLINE vmask fe_is_zero(const fe *a) {
    fe least;
    fe_freeze(&least, a);
    vec any = vec_zero();
    FOR_LIMBS (i) {
        any = vec_or(any, least.ready.limb[i]);
    }
    return vec_equal(any, vec_zero());
}

INLINE vmask fe_equal(const fe *a, const fe *b) {
    fe difference;
    fe_sub(&difference, a, b);
    return fe_is_zero(&difference);
}

/* The "negative" of RFC 8032 and RFC 9496, and sgn0 of RFC 9380. */
INLINE vmask fe_is_odd(const fe *a) {
    fe least;
    fe_freeze(&least, a);
    return vec_bit_set(least.ready.limb[0], 0);
}

/* The one of a and -a that is odd where `odd` is set and even elsewhere. */
INLINE void fe_with_parity(fe *r, const fe *a, vmask odd) {
    fe_negate_if(r, vmask_xor(fe_is_odd(a), odd), a);
}

INLINE void fe_abs(fe *r, const fe *a) {
    fe_negate_if(r, fe_is_odd(a), a);
}

/* FE_BITS bits of an integer of `count` words, from bit `start`. They may exceed p. */
INLINE void fe_from_bits(fe *r, const vec *words, int count, int start) {
    FOR_LIMBS (i) {
        r->ready.limb[i] = vec_bit_field(words, count, start + LIMB_START(i), LIMB_BITS(i));
    }
    limbs_from_integer(&r->ready);
}

/* The least residue. */
NOINLINE void fe_to_words(vec words[FE_WORDS], const fe *a) {
    fe least;
    fe_freeze(&least, a);
    FOR_RANGE (w, FE_WORDS) {
        vec word = vec_zero();
        FOR_LIMBS (i) {
            const int shift = LIMB_START(i) - (64 * w);
            const vec limb = least.ready.limb[i];
            if (shift > -LIMB_BITS(i) && shift < 64) {
                word = vec_or(word, shift < 0 ? vec_shr(limb, -shift) : vec_shl(limb, shift));
            }
        }
        words[w] = word;
    }
}

/* Little-endian; bits past the last limb are ignored. */
NOINLINE void fe_load(fe *r, group jobs, const uint8_t *const *rows) {
    vec words[FE_WORDS];
    group_load(words, jobs, rows, FE_BYTES);
    fe_from_bits(r, words, FE_WORDS, 0);
}

NOINLINE void fe_store(uint8_t *const *rows, size_t offset, group jobs, const fe *a) {
    vec words[FE_WORDS];
    fe_to_words(words, a);
    group_store(rows, offset, jobs, words, FE_BYTES);
}

#endif
