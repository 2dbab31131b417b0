/* Signing (FIPS 204, Algorithm 7), in rounds of attempts that share their Keccak calls. */
#ifndef ECC_LATTICE_MLDSA_SIGN_H
#define ECC_LATTICE_MLDSA_SIGN_H

#include "lattice/mldsa/hints.h"
#include "lattice/mldsa/ops.h"
#include "lattice/mldsa/rounding.h"
#include "lattice/mldsa/sampling.h"

/* With a sound key, so many attempts are all rejected less often than once in 2^256 signatures. The
 * counter stays within its 16 bits. */
#define MOST_ATTEMPTS 1000

/* A job that is under way. */
typedef struct {
    ecc_mldsa_sign_job *job;
    const uint8_t *mu;
    const uint8_t *mask_seed;
    unsigned attempts; /* begun so far */
    bool finished;
} signer;

typedef struct {
    signer *by;
    unsigned number;
    uint8_t *y; /* l packed polynomials, as they are squeezed */
    poly *w;    /* k polynomials: A y, and then A y - c s2 */
} attempt;

/* Few jobs leave Keccak lanes to spare, which take their next attempts ahead of time. Those are
 * wasted if an earlier one is accepted, so a job gets at most three. */
INLINE unsigned attempts_in_round(unsigned signers) {
    const unsigned wanted = signers == 1 ? 3 : 2 * signers;
    return wanted < KECCAK_LANES ? wanted : KECCAK_LANES;
}

INLINE size_t y_bytes(const mldsa_set *set) {
    return (set->l * PACKED_BYTES(set->z_bits)) + I32_FIELD_SLACK;
}

static size_t sign_scratch_bytes(const mldsa_set *set, unsigned lanes) {
    return attempts_in_round(lanes) * ((set->k * sizeof(poly)) + y_bytes(set) + sizeof(commitment));
}

/* w = A y, and its high bits after mu. `y` is room for l polynomials. */
NOINLINE void commit(const mldsa_set *set, const attempt *current, commitment *out, poly *y) {
    for (unsigned j = 0; j < set->l; j++) {
        unpack_z(set, &y[j], current->y + (j * PACKED_BYTES(set->z_bits)));
        ntt(&y[j]);
    }
    const expanded_public *key = current->by->job->expanded_private_key;
    const rounding by = rounding_of(set);
    const i32_fields fields = w1_fields(set);
    memcpy(out->mu, current->by->mu, MU_BYTES);
    uint8_t *w1 = out->w1;
    for (unsigned i = 0; i < set->k; i++) {
        poly *w = &current->w[i];
        key_product(w, key->rows + ((size_t)i * (set->l + 1)), y, set->l);
        FOR_POLY(v) {
            i32_store_fields(w1, high_bits(by, w->at[v]), &fields);
            w1 += i32_field_bytes(&fields);
        }
    }
}

/* An attempt is committed as soon as its mask is whole, while that is still in the nearest cache.
 */
NOINLINE void commit_all(const mldsa_set *set, const attempt *attempts, commitment *commitments,
                         unsigned count, poly *y) {
    streams list = {.count = 0};
    uint8_t *rows[KECCAK_LANES];
    unsigned committed = 0;
    for (unsigned i = 0; i < count; i++) {
        for (unsigned j = 0; j < set->l; j++) {
            rows[list.count] = attempts[i].y + (j * PACKED_BYTES(set->z_bits));
            add_stream(&list, attempts[i].by->mask_seed, (attempts[i].number * set->l) + j);
            const unsigned whole = i + (j + 1 == set->l);
            if (list.count == KECCAK_LANES || whole == count) {
                squeeze_masks(set, &list, rows);
                for (; committed < whole; committed++) {
                    commit(set, &attempts[committed], &commitments[committed], y);
                }
            }
        }
    }
}

/* That a check rejected an attempt, and which check, is public: the attempt is thrown away, and
 * the chance does not depend on s1 or s2. No coefficient and no place is revealed. */
INLINE bool declassify_rejection(i32v excess) {
    return declassify_mask(~mask_if_zero(i32_sign_bits(excess)));
}

#define PAIR_MIDDLE (1 << (PAIR_BITS - 1))

/* Two small products in one (see PAIR_BITS), as fields that are not negative. Only a damaged key
 * gives more than those. That is noted as an excess, so that it signs nothing. */
INLINE i32v pair_fields(i32v products, i32v *excess) {
    const i32v raised = i32_add(products, i32_splat(PAIR_MIDDLE + (PAIR_MIDDLE << PAIR_BITS)));
    const i32v fields = i32_sub_if_at_least(raised, MLDSA_Q);
    *excess = i32_or(*excess, i32_sub(i32_splat((1 << (2 * PAIR_BITS)) - 1), fields));
    return fields;
}

/* The first (0) or the second (1) product. */
INLINE i32v half_of_pair(i32v fields, int half) {
    const i32v field = i32_and(i32_shr(fields, half * PAIR_BITS), i32_splat((1 << PAIR_BITS) - 1));
    return i32_sub(field, i32_splat(PAIR_MIDDLE));
}

/* Takes c s2 from two polynomials of w, and checks their low bits. */
NOINLINE bool low_bits_are_small(const mldsa_set *set, poly *w, const poly *products) {
    const rounding by = rounding_of(set);
    const int32_t bound = set->gamma2 - beta_of(set);
    i32v excess = i32_splat(0);
    FOR_POLY(v) {
        const i32v both = pair_fields(products->at[v], &excess);
        FOR_RANGE (half, 2) {
            const i32v r = canonical(i32_sub(w[half].at[v], half_of_pair(both, half)));
            excess = note_excess(excess, low_bits(by, r), bound);
            w[half].at[v] = r;
        }
    }
    return !declassify_rejection(excess);
}

/* z = y + c s1 for one polynomial. */
NOINLINE bool response_is_small(const mldsa_set *set, poly *z, const uint8_t *y,
                                const poly *products, int half) {
    const int32_t bound = gamma1_of(set) - beta_of(set);
    unpack_z(set, z, y);
    i32v excess = i32_splat(0);
    FOR_POLY(v) {
        z->at[v] = i32_add(z->at[v], half_of_pair(pair_fields(products->at[v], &excess), half));
        excess = note_excess(excess, z->at[v], bound);
    }
    return !declassify_rejection(excess);
}

/* Whether c t0 is small and the hints are few. `w` holds w - c s2. */
NOINLINE bool make_hints(const mldsa_set *set, hint_bits *hints, const poly *w, const poly *c,
                         const key_poly *t0) {
    const rounding by = rounding_of(set);
    const i32v half_q = i32_splat(MLDSA_Q / 2);
    i32v excess = i32_splat(0);
    i32v counts = i32_splat(0);
    memset(hints, 0, set->k * sizeof *hints);
    for (unsigned i = 0; i < set->k; i++) {
        poly product;
        key_product(&product, &t0[i], c, 1);
        FOR_POLY(v) {
            const i32v ct0 =
                i32_sub(i32_sub_if_at_least(i32_add(product.at[v], half_q), MLDSA_Q), half_q);
            excess = note_excess(excess, ct0, by.gamma2);
            const i32v hint = make_hint(by, w[i].at[v], canonical(i32_add(w[i].at[v], ct0)));
            counts = i32_sub(counts, i32_sign(hint));
            const size_t place = v * I32_LANES;
            hints[i].word[place / 64] |= (uint64_t)i32_sign_bits(hint) << (place % 64);
        }
    }
    int32_t each[I32_LANES];
    i32_store(each, counts, 0, MAX_K * POLY_VECTORS);
    int32_t spare = (int32_t)set->omega;
    FOR_RANGE (lane, I32_LANES) {
        spare -= each[lane];
    }
    /* Only these two checks depend on the key, through t0, which FIPS 204 (6.1) does not count as
     * secret. They give one verdict. */
    return !declassify_rejection(i32_or(excess, i32_splat(spare)));
}

/* Writes the signature, unless the attempt is rejected. The checks that reject most come first. `z`
 * is room for l polynomials. */
NOINLINE bool respond(const mldsa_set *set, const attempt *current, const challenge_seed *seed,
                      const challenge *sampled, poly *z) {
    const ecc_mldsa_sign_job *job = current->by->job;
    const key_poly *t0 = secret_part(set, job->expanded_private_key)->polys;
    const key_poly *pair = t0 + set->k;
    poly c;
    poly products;
    transform_challenge(&c, sampled);
    /* Every k is even. */
    for (unsigned i = 0; i < set->k; i += 2) {
        key_product(&products, pair++, &c, 1);
        if (!low_bits_are_small(set, &current->w[i], &products)) {
            return false;
        }
    }
    for (unsigned j = 0; j < set->l; j++) {
        if (j % 2 == 0) {
            key_product(&products, pair++, &c, 1);
        }
        const uint8_t *y = current->y + (j * PACKED_BYTES(set->z_bits));
        if (!response_is_small(set, &z[j], y, &products, (int)(j % 2))) {
            return false;
        }
    }
    hint_bits hints[MAX_K];
    if (!make_hints(set, hints, current->w, &c, t0)) {
        return false;
    }
    memcpy(job->signature, seed->bytes, set->challenge_bytes);
    for (unsigned j = 0; j < set->l; j++) {
        pack_z(set, job->signature + z_offset(set, j), &z[j]);
    }
    /* The attempt is accepted, so its hints are a part of the signature. */
    declassify(hints, set->k * sizeof *hints);
    pack_hints_vartime(set, job->signature + z_offset(set, set->l), hints);
    return true;
}

/* A job's attempts are in ascending order, and the first that is accepted counts: so its signature
 * is the standard's, whatever shares the round. */
NOINLINE void run_round(const mldsa_set *set, const attempt *attempts, commitment *commitments,
                        unsigned count) {
    poly column[MAX_L];
    commit_all(set, attempts, commitments, count, column);
    challenge_seed seeds[KECCAK_LANES];
    hash_commitments(set, seeds, count, commitments);
    /* A challenge is a hash of values that do not depend on s1, s2 or t0. That of a rejected
     * attempt is random bytes to anyone who lacks its w1, which stays secret. */
    declassify(seeds, count * sizeof *seeds);
    const uint8_t *rows[KECCAK_LANES];
    FOR_RANGE (i, KECCAK_LANES) {
        rows[i] = seeds[i].bytes;
    }
    challenge challenges[KECCAK_LANES];
    sample_challenges_vartime(set, challenges, count, rows);
    for (unsigned i = 0; i < count; i++) {
        signer *by = attempts[i].by;
        if (!by->finished) {
            by->finished = respond(set, &attempts[i], &seeds[i], &challenges[i], column);
        }
    }
}

/* Drops the signers that are done, and counts the others. */
INLINE unsigned keep_unfinished(signer *signers, unsigned count) {
    unsigned kept = 0;
    for (unsigned i = 0; i < count; i++) {
        if (signers[i].finished) {
            continue;
        }
        if (signers[i].attempts >= MOST_ATTEMPTS) {
            signers[i].job->status = ECC_INVALID_PRIVATE_KEY;
        } else {
            signers[kept++] = signers[i];
        }
    }
    return kept;
}

static void sign_all(const mldsa_set *set, unsigned lanes, size_t n, void *const *jobs,
                     const digest64 *mu, const digest64 *mask_seeds) {
    /* Sized for this set and width, since all of it has to be wiped. */
    const unsigned most = attempts_in_round(lanes);
    commitment *commitments = __builtin_alloca_with_align(sign_scratch_bytes(set, lanes), 512);
    poly *w = (poly *)(commitments + most);
    uint8_t *y = (uint8_t *)(w + ((size_t)most * set->k));

    signer signers[KECCAK_LANES];
    unsigned active = 0;
    for (size_t next = 0; next < n || active > 0; active = keep_unfinished(signers, active)) {
        for (; active < lanes && next < n; next++) {
            signers[active++] =
                (signer){jobs[next], mu[next].bytes, mask_seeds[next].bytes, 0, false};
        }
        attempt attempts[KECCAK_LANES];
        const unsigned count = attempts_in_round(active);
        for (unsigned i = 0, turn = 0; i < count; i++, turn = turn + 1 < active ? turn + 1 : 0) {
            signer *by = &signers[turn];
            attempts[i] =
                (attempt){by, by->attempts++, y + (i * y_bytes(set)), w + ((size_t)i * set->k)};
        }
        run_round(set, attempts, commitments, count);
    }
}

#endif
