/* A Diffie-Hellman function, as the exchange and DHKEM kernels see it. */
#ifndef ECC_SCHEME_DH_DH_H
#define ECC_SCHEME_DH_DH_H

#include "base/kernel.h"
#include "curve/ops/table_ops.h"
#include "ecc/dh.h"
#include "ecc/hash.h"

typedef struct dh_function {
    ecc_dh_sizes sizes;
    uint16_t kem_id; /* 0 where HPKE has no KEM on the curve */
    ecc_hash_id kem_hash;
    /* The bits of a random key's first byte that are kept before its range is checked; 0 where any
     * string is a key. */
    uint8_t candidate_mask;
    size_t stack_bytes; /* the deepest that `keygen` or `shared` goes */
    const void *curve;  /* for the functions below */
    ecc_status (*check_private)(const struct dh_function *dh, ecc_bytes private_key);
    ecc_status (*check_public)(const struct dh_function *dh, ecc_bytes public_key);
    /* Keys have passed the checks. */
    void (*keygen)(const struct dh_function *dh, chunk_shape shape,
                   const uint8_t *const *private_keys, uint8_t *const *public_keys);
    /* Sets every entry of `statuses`; they are public. */
    void (*shared)(const struct dh_function *dh, chunk_shape shape,
                   const uint8_t *const *private_keys, const ecc_bytes *peers,
                   uint8_t *const *secrets, ecc_status *statuses);
    /* Null where any string of the right length is a public key. */
    void (*normalize)(const struct dh_function *dh, chunk_shape shape, const ecc_bytes *given,
                      uint8_t *const *public_keys, ecc_status *statuses);
    /* The widest group that it has on this engine; null for the engine's own. */
    uint32_t (*widest)(const ecc_engine *engine);
    /* A peer's table, and `shared` for peers that have one. A KEM needs both. */
    const table_ops *(*table)(const struct dh_function *dh, const ecc_engine *engine);
    void (*shared_fixed)(const struct dh_function *dh, chunk_shape shape,
                         const uint8_t *const *private_keys, const void *const *tables,
                         uint8_t *const *secrets, ecc_status *statuses);
} dh_function;

extern const dh_function ecc_x25519;
extern const dh_function ecc_x448;
extern const dh_function ecc_ecdh_p256;
extern const dh_function ecc_ecdh_p384;
extern const dh_function ecc_ecdh_p521;
extern const dh_function ecc_ecdh_gls254;
extern const dh_function ecc_ecdh_secp256k1;

/* Masks a random string, and tells whether it is now a private key. */
static inline bool accept_candidate(const dh_function *dh, uint8_t *key) {
    key[0] &= dh->candidate_mask ? dh->candidate_mask : 0xff;
    return dh->check_private(dh, (ecc_bytes){key, dh->sizes.private_key}) == ECC_OK;
}

/* Null for an unknown curve. */
const dh_function *ecc_dh_function(ecc_dh_id curve);

/* ecc_kernel_run, in groups no wider than `dh` has. `dh` is null if `scheme` is. */
void ecc_dh_kernel_run(ecc_engine *engine, const dh_function *dh, const kernel *entry,
                       const void *scheme, size_t stack_bytes, void *jobs, size_t n);

#endif
