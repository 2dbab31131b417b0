/* The hybrids of ML-KEM and a curve (draft-irtf-cfrg-concrete-hybrid-kems), on a chunk. */
#ifndef ECC_SCHEME_HPKE_HYBRID_H
#define ECC_SCHEME_HPKE_HYBRID_H

#include "lattice/mlkem/mlkem.h"
#include "scheme/dh/dh.h"

#define HYBRID_PRIVATE_KEY_BYTES 32

/* ML-KEM, alone if `dh` is null. */
typedef struct {
    uint16_t kem_id;
    mlkem_params lattice;
    const dh_function *dh;
    size_t scalar_seed_bytes; /* whole candidates for a scalar */
    ecc_bytes label;
} pq_kem;

/* The first candidate that is a private key of the curve, or null: RandomScalar. */
const uint8_t *ecc_hybrid_scalar(const pq_kem *kem, const uint8_t *seed);

/* ecc_mlkem_run for a hybrid, but not MLKEM_IMPORT. Points and randomness have passed their checks.
 * An expanded key is ML-KEM's, then the scalar and the point. */
void ecc_hybrid_run(const pq_kem *kem, mlkem_operation operation, chunk_shape shape,
                    mlkem_chunk *chunk);

size_t ecc_hybrid_stack_bytes(const pq_kem *kem, mlkem_operation operation, unsigned lanes);

#endif
