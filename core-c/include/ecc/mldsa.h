/* ML-DSA (FIPS 204), in its pure form. The private key is the 32-byte seed. */
#ifndef ECC_MLDSA_H
#define ECC_MLDSA_H

#include "engine.h"

#define ECC_MLDSA_SEED_BYTES 32
#define ECC_MLDSA_RANDOM_BYTES 32
#define ECC_MLDSA_MU_BYTES 64
#define ECC_MLDSA_MAX_CONTEXT_BYTES 255

typedef enum {
    ECC_MLDSA_44,
    ECC_MLDSA_65,
    ECC_MLDSA_87,
} ecc_mldsa_id;

/* An expanded key holds what every signature would otherwise compute again. It is the same on every
 * back end, but is no format to store. Its memory must be aligned to 4 bytes, and is faster at 64.
 *
 * An expanded private key begins with its expanded public key, and serves as that too. The rest of
 * it is secret. */
typedef struct {
    size_t public_key;
    size_t signature;
    size_t expanded_public_key;
    size_t expanded_private_key;
} ecc_mldsa_sizes;

/* In bytes. All 0 for an unknown set. */
ecc_mldsa_sizes ecc_mldsa_sizes_of(ecc_mldsa_id set);

typedef struct {
    ecc_bytes seed;
    uint8_t *public_key;
    void *expanded_private_key; /* null if it is not wanted */
    ecc_status status;
} ecc_mldsa_keygen_job;

void ecc_mldsa_keygen(ecc_engine *engine, ecc_mldsa_id set, ecc_mldsa_keygen_job *jobs, size_t n);

typedef struct {
    ecc_bytes public_key; /* every string of the right length is a key */
    void *expanded_public_key;
    ecc_status status;
} ecc_mldsa_expand_job;

void ecc_mldsa_expand(ecc_engine *engine, ecc_mldsa_id set, ecc_mldsa_expand_job *jobs, size_t n);

typedef struct {
    ecc_bytes message;
    ecc_bytes context;
    /* `message` is mu, the hash of the public key, the context and the message (Algorithm 7, line
     * 6). `context` must then be empty. */
    bool is_mu;
} ecc_mldsa_input;

typedef struct {
    const void *expanded_private_key; /* from ecc_mldsa_keygen, for this set */
    ecc_mldsa_input input;
    ecc_bytes random; /* fresh and secret; all zeros give the deterministic variant */
    uint8_t *signature;
    ecc_status status;
} ecc_mldsa_sign_job;

/* The time follows the number of rejected attempts, which says nothing of the key. A job whose
 * attempts are all rejected, as with a damaged s1 or s2, fails with ECC_INVALID_PRIVATE_KEY. */
void ecc_mldsa_sign(ecc_engine *engine, ecc_mldsa_id set, ecc_mldsa_sign_job *jobs, size_t n);

typedef struct {
    ecc_bytes public_key;            /* read only if there is no expanded one */
    const void *expanded_public_key; /* or null */
    ecc_mldsa_input input;
    ecc_bytes signature;
    ecc_status status; /* ECC_OK, ECC_INVALID_SIGNATURE, or a fault of the key or the input */
} ecc_mldsa_verify_job;

/* Variable time: every input is public. */
void ecc_mldsa_verify(ecc_engine *engine, ecc_mldsa_id set, ecc_mldsa_verify_job *jobs, size_t n);

#endif
