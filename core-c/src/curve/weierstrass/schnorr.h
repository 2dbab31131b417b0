/* The arithmetic of BIP-340, whose points are x-coordinates and stand for the one with an even y.
 */
#ifndef ECC_CURVE_WEIERSTRASS_SCHNORR_H
#define ECC_CURVE_WEIERSTRASS_SCHNORR_H

#include "curve/ops/schnorr_ops.h"
#include "curve/weierstrass/ecdsa.h"

/* A chunk's points, compressed. */
typedef struct {
    uint8_t bytes[CHUNK_JOBS][COMPRESSED_BYTES];
    uint8_t *rows[CHUNK_JOBS];
} compressed_chunk;

INLINE point_rows rows_of(compressed_chunk *points, size_t n) {
    for (size_t i = 0; i < n; i++) {
        points->rows[i] = points->bytes[i];
    }
    return (point_rows){.compressed = points->rows};
}

static void even_multiples(chunk_shape shape, scalar *scalars, uint8_t *const *xs) {
    compressed_chunk products;
    const point_rows rows = rows_of(&products, shape.n);
    multiply_base(shape, scalars, &rows);
    for (size_t i = 0; i < shape.n; i++) {
        order_negate_if(&scalars[i], mask_from_bit(products.bytes[i][0] & 1));
        memcpy(xs[i], products.bytes[i] + 1, FE_BYTES);
    }
}

static void schnorr_respond(uint8_t *s, const scalar *nonce, const uint8_t *challenge,
                            const uint8_t *key) {
    scalar e;
    scalar d;
    read_modulo_order(&e, challenge);
    read_integer(&d, key);
    order_mul_add(&d, &d, &e, nonce);
    write_integer(s, &d);
}

/* Compares s G - e P, compressed, with r. So an r of p or more matches nothing. A malformed
 * signature still takes its lane, so that a key off the curve is always reported. */
NOINLINE void schnorr_verify_with_vartime(chunk_shape shape, const schnorr_verify_chunk *chunk,
                                          key_sum_function *key_sum) {
    scalar s[CHUNK_JOBS];
    scalar minus_e[CHUNK_JOBS];
    bool possible[CHUNK_JOBS];
    compressed_chunk encoded; /* the keys, and then the sums */
    ecc_bytes keys[CHUNK_JOBS];
    for (size_t i = 0; i < shape.n; i++) {
        read_integer(&s[i], chunk->signatures[i] + FE_BYTES);
        possible[i] = scalar_mask_if_reduced(&ORDER, &s[i]) != 0;
        scalar_reduce_once(&ORDER, &s[i], &s[i], 0);
        read_modulo_order(&minus_e[i], chunk->challenges + (i * FE_BYTES));
        order_negate_if(&minus_e[i], mask_if_in_range(&minus_e[i]));
        encoded.bytes[i][0] = TAG_EVEN;
        memcpy(encoded.bytes[i] + 1, chunk->public_keys[i], FE_BYTES);
        keys[i] = (ecc_bytes){encoded.bytes[i], COMPRESSED_BYTES};
    }
    point_chunk sums;
    for (size_t g = 0; g < group_count(shape); g++) {
        const group jobs = group_at(shape, g);
        point p;
        key_sum(&p, chunk->verdicts, jobs, (key_list){keys, chunk->tables}, s, minus_e);
        point_chunk_set(&sums, g, &p);
        const vmask identity = fe_is_zero(&p.z);
        for (size_t job = 0; job < jobs.jobs; job++) {
            possible[jobs.first + job] &= !group_job_mask(jobs, identity, job);
        }
    }
    const point_rows rows = rows_of(&encoded, shape.n);
    point_store_chunk(&rows, shape, &sums);
    for (size_t i = 0; i < shape.n; i++) {
        const bool valid = possible[i] && encoded.bytes[i][0] == TAG_EVEN &&
                           memcmp(encoded.bytes[i] + 1, chunk->signatures[i], FE_BYTES) == 0;
        if (chunk->verdicts[i] == ECC_OK && !valid) {
            chunk->verdicts[i] = ECC_INVALID_SIGNATURE;
        }
    }
}

static void schnorr_verify_vartime(chunk_shape shape, const schnorr_verify_chunk *chunk) {
    schnorr_verify_with_vartime(shape, chunk, sum_with_encoded_keys);
}

#endif
