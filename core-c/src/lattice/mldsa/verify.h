/* Verification (FIPS 204, Algorithm 8). Everything here is public. */
#ifndef ECC_LATTICE_MLDSA_VERIFY_H
#define ECC_LATTICE_MLDSA_VERIFY_H

#include "lattice/mldsa/hints.h"
#include "lattice/mldsa/keys.h"
#include "lattice/mldsa/rounding.h"

/* Writes the high bits of A z - 2^d c t1 as the hints correct them, and says whether z is small. A
 * job with no expanded key takes all its rows from `matrix` even if it is not. */
NOINLINE bool recover_w1(const mldsa_set *set, const ecc_mldsa_verify_job *job,
                         const challenge *sampled, poly_source *matrix, uint8_t *w1) {
    const uint8_t *signature = job->signature.data;
    const int32_t bound = gamma1_of(set) - beta_of(set);
    poly column[MAX_L + 1];
    i32v excess = i32_splat(0);
    for (unsigned j = 0; j < set->l; j++) {
        unpack_z(set, &column[j], signature + z_offset(set, j));
        FOR_POLY(v) {
            excess = note_excess(excess, column[j].at[v], bound);
        }
        ntt(&column[j]);
    }
    transform_challenge(&column[set->l], sampled);

    const expanded_public *key = job->expanded_public_key;
    const rounding by = rounding_of(set);
    const i32_fields fields = w1_fields(set);
    for (unsigned i = 0; i < set->k; i++) {
        byte_poly hints;
        unpack_hints_vartime(set, hints.at, signature + z_offset(set, set->l), i);
        poly w;
        if (key) {
            key_product(&w, key->rows + ((size_t)i * (set->l + 1)), column, set->l + 1);
        } else {
            const int32_t *row[MAX_L + 1];
            next_row(row, matrix);
            _Alignas(64) key_poly t1;
            expand_t1(&t1, job->public_key.data + t1_offset(i));
            row[set->l] = t1.at;
            inner_product(&w, row, column, set->l + 1);
        }
        FOR_POLY(v) {
            const i32v hint = i32_and(byte_vector(&hints, v), i32_splat(1));
            i32_store_fields(w1, use_hint(by, w.at[v], hint), &fields);
            w1 += i32_field_bytes(&fields);
        }
    }
    return i32_sign_bits(excess) == 0;
}

NOINLINE void verify_group(const mldsa_set *set, unsigned count, void *const *jobs,
                           const digest64 *mu, poly_source *matrix) {
    const uint8_t *claimed[KECCAK_LANES];
    for (unsigned i = 0; i < count; i++) {
        claimed[i] = ((const ecc_mldsa_verify_job *)jobs[i])->signature.data;
    }
    challenge challenges[KECCAK_LANES];
    sample_challenges_vartime(set, challenges, count, claimed);
    commitment commitments[KECCAK_LANES];
    bool is_small[KECCAK_LANES];
    for (unsigned i = 0; i < count; i++) {
        memcpy(commitments[i].mu, mu[i].bytes, MU_BYTES);
        is_small[i] = recover_w1(set, jobs[i], &challenges[i], matrix, commitments[i].w1);
    }
    challenge_seed seeds[KECCAK_LANES];
    hash_commitments(set, seeds, count, commitments);
    for (unsigned i = 0; i < count; i++) {
        if (!is_small[i] || memcmp(seeds[i].bytes, claimed[i], set->challenge_bytes) != 0) {
            ((ecc_mldsa_verify_job *)jobs[i])->status = ECC_INVALID_SIGNATURE;
        }
    }
}

static void verify_all(const mldsa_set *set, size_t n, void *const *jobs, const digest64 *mu) {
    const uint8_t *rhos[CHUNK_JOBS];
    size_t encoded = 0;
    for (size_t i = 0; i < n; i++) {
        const ecc_mldsa_verify_job *job = jobs[i];
        if (!job->expanded_public_key) {
            rhos[encoded++] = job->public_key.data;
        }
    }
    poly_source matrix;
    open_source(&matrix, set, true, rhos, encoded);
    for (size_t done = 0; done < n; done += KECCAK_LANES) {
        const size_t count = n - done < KECCAK_LANES ? n - done : KECCAK_LANES;
        verify_group(set, (unsigned)count, jobs + done, mu + done, &matrix);
    }
}

#endif
