/* Two independent products. Where a job's slots all hold the same values and there are at least
 * two, the job is `paired`: the products share one multiplication, in its even and odd slots, and
 * every slot gets both. */
#ifndef ECC_FIELD_PAIR_H
#define ECC_FIELD_PAIR_H

#ifndef ECC_FIELD_FE_H
#error "include a field first"
#endif

#define EVEN_FROM_FIRST (0x76543210U + (VEC_LANES * 0x10101010U))
#define EVEN_LANES 0x66442200U
#define ODD_LANES 0x77553311U

/* Calls a function whose first argument must be constant. */
#define WITH_PAIRING(paired, function, ...)                                                        \
    do {                                                                                           \
        if (VEC_LANES > 1 && (paired)) {                                                           \
            function(VEC_LANES > 1, __VA_ARGS__);                                                  \
        } else {                                                                                   \
            function(false, __VA_ARGS__);                                                          \
        }                                                                                          \
    } while (0)

INLINE bool is_paired(group jobs) {
    return group_slots(jobs) > 1;
}

INLINE void pair_join(fe_loose *r, const fe_loose *even, const fe_loose *odd) {
    loose_permute(r, even, odd, EVEN_FROM_FIRST);
}

INLINE void pair_split(fe_loose *even, fe_loose *odd, const fe_loose *a) {
    loose_permute(even, a, a, EVEN_LANES);
    loose_permute(odd, a, a, ODD_LANES);
}

/* r = a b and s = c d; r may not alias c or d. */
INLINE void loose_mul_pair(bool paired, fe_loose *r, const fe_loose *a, const fe_loose *b,
                           fe_loose *s, const fe_loose *c, const fe_loose *d) {
    if (paired) {
        fe_loose left;
        fe_loose right;
        pair_join(&left, a, c);
        pair_join(&right, b, d);
        loose_mul(&left, &left, &right);
        pair_split(r, s, &left);
    } else {
        loose_mul(r, a, b);
        loose_mul(s, c, d);
    }
}

/* r = a^2 and s = c^2; r may not alias c. */
INLINE void loose_sqr_pair(bool paired, fe_loose *r, const fe_loose *a, fe_loose *s,
                           const fe_loose *c) {
    if (paired) {
        fe_loose both;
        pair_join(&both, a, c);
        loose_sqr(&both, &both);
        pair_split(r, s, &both);
    } else {
        loose_sqr(r, a);
        loose_sqr(s, c);
    }
}

/* r = a^2 and s = c d; r may not alias c or d. */
INLINE void loose_sqr_mul_pair(bool paired, fe_loose *r, const fe_loose *a, fe_loose *s,
                               const fe_loose *c, const fe_loose *d) {
    if (paired) {
        loose_mul_pair(true, r, a, a, s, c, d);
    } else {
        loose_sqr(r, a);
        loose_mul(s, c, d);
    }
}

/* As loose_mul_pair, for carried values and a pairing that need not be constant. */
NOINLINE void fe_mul_pair(bool paired, fe *r, const fe *a, const fe *b, fe *s, const fe *c,
                          const fe *d) {
    if (VEC_LANES > 1 && paired) {
        fe left;
        fe right;
        pair_join(&left.ready, &a->ready, &c->ready);
        pair_join(&right.ready, &b->ready, &d->ready);
        fe_mul(&left, &left, &right);
        pair_split(&r->ready, &s->ready, &left.ready);
    } else {
        fe_mul(r, a, b);
        fe_mul(s, c, d);
    }
}

#endif
