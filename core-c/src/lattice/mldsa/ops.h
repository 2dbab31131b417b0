/* What each variant gives the kernels in mldsa.c. Jobs have passed their checks, and a call has at
 * most CHUNK_JOBS. */
#ifndef ECC_LATTICE_MLDSA_OPS_H
#define ECC_LATTICE_MLDSA_OPS_H

#include "base/kernel.h"
#include "lattice/mldsa/params.h"

typedef struct {
    uint8_t rho[RHO_BYTES];
    uint8_t noise[NOISE_SEED_BYTES];
    uint8_t signing[SIGNING_SEED_BYTES];
} key_seeds;

typedef struct {
    uint8_t bytes[64];
} digest64;

typedef struct {
    /* These two leave tr to the caller. */
    void (*keygen)(const mldsa_set *set, size_t n, void *const *jobs, const key_seeds *seeds);
    void (*expand)(const mldsa_set *set, size_t n, void *const *jobs);
    /* `lanes` jobs are under way at a time. `mask_seeds` is rho''. */
    void (*sign)(const mldsa_set *set, unsigned lanes, size_t n, void *const *jobs,
                 const digest64 *mu, const digest64 *mask_seeds);
    /* The part of its stack that `sign` sizes at run time. */
    size_t (*sign_scratch_bytes)(const mldsa_set *set, unsigned lanes);
    /* The hints are well formed. */
    void (*verify)(const mldsa_set *set, size_t n, void *const *jobs, const digest64 *mu);
} mldsa_ops;

#endif
