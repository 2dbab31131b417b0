/* secp256k1, built once for each back end. */
#include "field/secp256k1/secp256k1.h"
#include "field/sqrt_3mod4.h"

#define CURVE_SYMBOL VARIANT_SYMBOL(secp256k1)

#include "curve/weierstrass/lanes.h"
#include "curve/weierstrass/schnorr.h"

static void schnorr_verify_fixed_vartime(chunk_shape shape, const schnorr_verify_chunk *chunk) {
    schnorr_verify_with_vartime(shape, chunk, sum_with_tables_vartime);
}

/* The table of an x-coordinate is that of its point with an even y. */
static bool schnorr_table_vartime(void *table, ecc_bytes x) {
    uint8_t compressed[COMPRESSED_BYTES] = {TAG_EVEN};
    memcpy(compressed + 1, x.data, FE_BYTES);
    return verifying_table_vartime(table, (ecc_bytes){compressed, sizeof compressed});
}

const schnorr_ops VARIANT_SYMBOL(bip340) = {
    .even_multiples = even_multiples,
    .respond = schnorr_respond,
    .verify_vartime = schnorr_verify_vartime,
    .verify_fixed_vartime = schnorr_verify_fixed_vartime,
    .table = {PUBLIC_TABLE_BYTES, schnorr_table_vartime},
};
