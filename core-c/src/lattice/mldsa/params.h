/* The parameter sets of FIPS 204 (Table 1), and the sizes and layouts that follow from them. */
#ifndef ECC_LATTICE_MLDSA_PARAMS_H
#define ECC_LATTICE_MLDSA_PARAMS_H

#include "ecc/mldsa.h"

#define MLDSA_Q 8380417
#define MLDSA_N 256
#define DROPPED_BITS 13 /* d */
#define T1_BITS 10

#define MAX_K 8
#define MAX_L 7

#define RHO_BYTES 32
#define NOISE_SEED_BYTES 64   /* rho', and rho'' */
#define SIGNING_SEED_BYTES 32 /* K */
#define TR_BYTES 64
#define MU_BYTES ECC_MLDSA_MU_BYTES
#define MAX_CHALLENGE_BYTES 64
#define MAX_W1_BYTES 1024

#define PACKED_BYTES(bits) ((size_t)(bits) * (MLDSA_N / 8))

typedef struct {
    unsigned k;
    unsigned l;
    unsigned tau;
    unsigned omega;
    int32_t eta;
    int32_t gamma2;
    unsigned challenge_bytes; /* lambda / 4 */
    unsigned z_bits;          /* gamma1 is half of 2^z_bits */
    unsigned w1_bits;
} mldsa_set;

static inline int32_t gamma1_of(const mldsa_set *set) {
    return (int32_t)1 << (set->z_bits - 1);
}

static inline int32_t beta_of(const mldsa_set *set) {
    return (int32_t)set->tau * set->eta;
}

/* A public key is rho, then t1. This is where polynomial i of t1 starts; i = k gives the length. */
static inline size_t t1_offset(unsigned i) {
    return RHO_BYTES + (i * PACKED_BYTES(T1_BITS));
}

/* A signature is the challenge's seed, z and the hints. Polynomial l of z would be the hints. */
static inline size_t z_offset(const mldsa_set *set, unsigned j) {
    return set->challenge_bytes + (j * PACKED_BYTES(set->z_bits));
}

static inline size_t signature_bytes(const mldsa_set *set) {
    return z_offset(set, set->l) + set->omega + set->k;
}

/* A transformed polynomial in a key, with coefficients from 0 to q - 1 in the standard's order. */
typedef struct {
    int32_t at[MLDSA_N];
} key_poly;

/* Row i is at i (l + 1): the l entries of A, then -2^d t1[i]. */
typedef struct {
    uint8_t tr[TR_BYTES];
    key_poly rows[];
} expanded_public;

/* Follows the public part. It holds t0, then s2 and s1 two to a polynomial (see PAIR_BITS). */
typedef struct {
    uint8_t signing_seed[SIGNING_SEED_BYTES];
    uint8_t zeros[64 - SIGNING_SEED_BYTES];
    key_poly polys[];
} expanded_secret;

/* A coefficient of c s is at most beta <= 196 in size, so the one product c (s + 2^9 s') gives both
 * c s and c s' without wrapping around q. */
#define PAIR_BITS 9

static inline unsigned pair_count(const mldsa_set *set) {
    return (set->k + set->l + 1) / 2;
}

static inline size_t expanded_public_bytes(const mldsa_set *set) {
    return sizeof(expanded_public) + (sizeof(key_poly) * set->k * (set->l + 1));
}

static inline size_t expanded_secret_bytes(const mldsa_set *set) {
    return sizeof(expanded_secret) + (sizeof(key_poly) * (set->k + pair_count(set)));
}

static inline const expanded_secret *secret_part(const mldsa_set *set, const void *private_key) {
    return (const expanded_secret *)((const uint8_t *)private_key + expanded_public_bytes(set));
}

#endif
