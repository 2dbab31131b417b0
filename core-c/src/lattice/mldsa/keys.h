/* Key generation (FIPS 204, Algorithm 6), and the expansion of keys. */
#ifndef ECC_LATTICE_MLDSA_KEYS_H
#define ECC_LATTICE_MLDSA_KEYS_H

#include "lattice/mldsa/ops.h"
#include "lattice/mldsa/sampling.h"

INLINE void next_row(const int32_t **row, poly_source *matrix) {
    for (unsigned j = 0; j < matrix->set->l; j++) {
        row[j] = next_poly(matrix);
    }
}

NOINLINE void keep_row(const mldsa_set *set, expanded_public *key, unsigned i,
                       const int32_t *const *row, const uint8_t *public_key) {
    key_poly *kept = key->rows + ((size_t)i * (set->l + 1));
    for (unsigned j = 0; j < set->l; j++) {
        FOR_POLY(v) {
            i32_store(kept[j].at + (v * I32_LANES), key_vector(row[j], v), 0, MLDSA_Q - 1);
        }
    }
    expand_t1(&kept[set->l], public_key + t1_offset(i));
}

static void expand_public_keys(const mldsa_set *set, size_t n, void *const *jobs) {
    const uint8_t *rhos[CHUNK_JOBS];
    for (size_t job = 0; job < n; job++) {
        rhos[job] = ((const ecc_mldsa_expand_job *)jobs[job])->public_key.data;
    }
    poly_source matrix;
    open_source(&matrix, set, true, rhos, n);
    for (size_t at = 0; at < n; at++) {
        const ecc_mldsa_expand_job *job = jobs[at];
        for (unsigned i = 0; i < set->k; i++) {
            const int32_t *row[MAX_L];
            next_row(row, &matrix);
            keep_row(set, job->expanded_public_key, i, row, job->public_key.data);
        }
    }
}

/* `s` is s2, then s1. */
NOINLINE void keep_noise(const mldsa_set *set, expanded_secret *key, const poly *s) {
    for (unsigned pair = 0; pair < pair_count(set); pair++, s += 2) {
        const bool has_second = (2 * pair) + 1 < set->k + set->l;
        poly both;
        FOR_POLY(v) {
            const i32v second = has_second ? i32_scale(s[1].at[v], 1 << PAIR_BITS) : i32_splat(0);
            both.at[v] = i32_add(s[0].at[v], second);
        }
        ntt_into_key(&key->polys[set->k + pair], &both);
    }
}

NOINLINE void generate_key(const mldsa_set *set, const ecc_mldsa_keygen_job *job,
                           const key_seeds *seeds, poly_source *matrix, poly_source *noise) {
    poly s[MAX_K + MAX_L];
    const poly *s2 = s;
    poly *s1 = s + set->k;
    for (unsigned i = 0; i < set->l + set->k; i++) {
        const int32_t *sampled = next_poly(noise);
        poly *to = i < set->l ? &s1[i] : &s[i - set->l];
        FOR_POLY(v) {
            to->at[v] = i32_load(sampled + (v * I32_LANES), -set->eta, set->eta);
        }
    }
    expanded_public *expanded = job->expanded_private_key;
    expanded_secret *secret = expanded ? (expanded_secret *)secret_part(set, expanded) : NULL;
    if (secret) {
        memcpy(secret->signing_seed, seeds->signing, SIGNING_SEED_BYTES);
        memset(secret->zeros, 0, sizeof secret->zeros);
        keep_noise(set, secret, s);
    }
    for (unsigned j = 0; j < set->l; j++) {
        ntt(&s1[j]);
    }
    memcpy(job->public_key, seeds->rho, RHO_BYTES);
    for (unsigned i = 0; i < set->k; i++) {
        const int32_t *row[MAX_L];
        next_row(row, matrix);
        poly t0;
        poly t1;
        inner_product(&t0, row, s1, set->l);
        FOR_POLY(v) {
            /* Power2Round. */
            const i32v t = canonical(i32_add(t0.at[v], s2[i].at[v]));
            t1.at[v] = i32_shr(i32_add(t, i32_splat((1 << (DROPPED_BITS - 1)) - 1)), DROPPED_BITS);
            t0.at[v] = i32_sub(t, i32_scale(t1.at[v], 1 << DROPPED_BITS));
        }
        pack_t1(job->public_key + t1_offset(i), &t1);
        /* t1 is the public key. */
        declassify(job->public_key + t1_offset(i), PACKED_BYTES(T1_BITS));
        if (secret) {
            keep_row(set, expanded, i, row, job->public_key);
            ntt_into_key(&secret->polys[i], &t0);
        }
    }
}

static void generate_keys(const mldsa_set *set, size_t n, void *const *jobs,
                          const key_seeds *seeds) {
    const uint8_t *rhos[CHUNK_JOBS];
    const uint8_t *noise_seeds[CHUNK_JOBS];
    for (size_t job = 0; job < n; job++) {
        /* rho is a part of the public key. */
        declassify(seeds[job].rho, RHO_BYTES);
        rhos[job] = seeds[job].rho;
        noise_seeds[job] = seeds[job].noise;
    }
    poly_source matrix;
    poly_source noise;
    open_source(&matrix, set, true, rhos, n);
    open_source(&noise, set, false, noise_seeds, n);
    for (size_t job = 0; job < n; job++) {
        generate_key(set, jobs[job], &seeds[job], &matrix, &noise);
    }
}

#endif
