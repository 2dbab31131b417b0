/* Tables for a public key that is used again. With one, the key is a fixed base: the kernels named
 * _fixed give exactly what their plain forms give, in a fraction of the time.
 *
 * A table holds nothing secret. It is `ecc_*_table_bytes` long, at an address that is a multiple of
 * ECC_TABLE_ALIGNMENT, and is valid only on the back end and in the process that built it. A _fixed
 * kernel trusts that a job's table was built for that job's key, curve and purpose. The jobs of a
 * call may have different tables. */
#ifndef ECC_KEY_TABLE_H
#define ECC_KEY_TABLE_H

#include "ecdsa.h"
#include "hpke.h"
#include "schnorr.h"
#include "sign.h"

#define ECC_TABLE_ALIGNMENT 64

/* A job fails with ECC_UNSUPPORTED if its key has no table, and what `table` then holds is of no
 * use. The plain kernel takes such a key, or says what is wrong with it. Variable time. */
typedef struct {
    ecc_bytes public_key;
    void *table;
    ecc_status status;
} ecc_key_table_job;

/* For verification; qDSA has no tables, and its length is 0. A key has one if verification accepts
 * the key and, on Ed25519, its order is prime, as that of every generated key is. */
size_t ecc_eddsa_table_bytes(const ecc_engine *engine, ecc_eddsa_id curve);
void ecc_eddsa_table(ecc_engine *engine, ecc_eddsa_id curve, ecc_key_table_job *jobs, size_t n);
void ecc_eddsa_verify_fixed(ecc_engine *engine, ecc_eddsa_id curve, ecc_eddsa_verify_job *jobs,
                            size_t n);

/* Every valid key has one. */
size_t ecc_ecdsa_table_bytes(const ecc_engine *engine, ecc_ecdsa_id curve);
void ecc_ecdsa_table(ecc_engine *engine, ecc_ecdsa_id curve, ecc_key_table_job *jobs, size_t n);
void ecc_ecdsa_verify_fixed(ecc_engine *engine, ecc_ecdsa_id curve, ecc_ecdsa_verify_job *jobs,
                            size_t n);

size_t ecc_schnorr_table_bytes(const ecc_engine *engine, ecc_schnorr_id scheme);
void ecc_schnorr_table(ecc_engine *engine, ecc_schnorr_id scheme, ecc_key_table_job *jobs,
                       size_t n);
void ecc_schnorr_verify_fixed(ecc_engine *engine, ecc_schnorr_id scheme,
                              ecc_schnorr_verify_job *jobs, size_t n);

/* For encapsulation, which stays constant-time in the private keys. A key has a table if it lies on
 * the curve; one on the twist of Curve25519 or Curve448 has none. */
size_t ecc_dhkem_table_bytes(const ecc_engine *engine, ecc_dh_id curve);
void ecc_dhkem_table(ecc_engine *engine, ecc_dh_id curve, ecc_key_table_job *jobs, size_t n);
void ecc_dhkem_encap_fixed(ecc_engine *engine, ecc_dh_id curve, ecc_dhkem_encap_job *jobs,
                           size_t n);
void ecc_dhkem_auth_encap_fixed(ecc_engine *engine, ecc_dh_id curve, ecc_dhkem_encap_job *jobs,
                                size_t n);

#endif
