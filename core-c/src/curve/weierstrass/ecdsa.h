/* The arithmetic of ECDSA (SEC 1, 4.1.3 and 4.1.4). Integers modulo the order n are taken a job at
 * a time, with one inversion for the chunk. */
#ifndef ECC_CURVE_WEIERSTRASS_ECDSA_H
#define ECC_CURVE_WEIERSTRASS_ECDSA_H

#include "curve/weierstrass/order.h"
#include "curve/weierstrass/multiply.h"

enum { SIGNATURE_BYTES = 2 * FE_BYTES };

static void multiply_base(chunk_shape shape, const scalar *scalars, const point_rows *products) {
    point_chunk points;
    for (size_t g = 0; g < group_count(shape); g++) {
        point product;
        point_multiply_base(&product, group_at(shape, g), scalars);
        point_chunk_set(&points, g, &product);
    }
    point_store_chunk(products, shape, &points);
}

/* Whether a lies in the upper half, above n - a. */
INLINE uint64_t mask_if_high(const scalar *a) {
    scalar t;
    words_sub(FE_WORDS, &t, &ORDER.value, a);
    return mask_from_bit(words_sub(FE_WORDS, &t, &t, a));
}

/* Moves s to the lower half, which negates the nonce's point, and writes the parity of that point's
 * y. The signature holds the point, compressed. Returns whether its x is r, as recovery assumes. */
NOINLINE uint64_t make_recoverable(uint8_t *signature, scalar *s) {
    const uint64_t high = mask_if_high(s);
    scalar x;
    read_integer(&x, signature + 1);
    order_negate_if(s, high);
    signature[SIGNATURE_BYTES] = (signature[0] ^ high) & 1;
    return scalar_mask_if_reduced(&ORDER, &x);
}

static void ecdsa_sign(chunk_shape shape, const ecdsa_sign_chunk *chunk) {
    scalar inverses[CHUNK_JOBS];
    const point_rows with_tag = {.compressed = chunk->signatures};
    const point_rows bare = {.x = chunk->signatures};
    multiply_base(shape, chunk->nonces, chunk->recoverable ? &with_tag : &bare);
    order_invert_all(inverses, chunk->nonces, shape.n);
    for (size_t i = 0; i < shape.n; i++) {
        scalar r;
        scalar s;
        scalar e;
        read_modulo_order(&r, chunk->signatures[i] + chunk->recoverable);
        read_integer(&s, chunk->private_keys[i]);
        read_integer(&e, chunk->digests[i]);
        order_mul_add(&s, &s, &r, &e);
        order_mul(&s, &s, &inverses[i]);
        uint64_t valid = mask_if_in_range(&r) & mask_if_in_range(&s);
        if (chunk->recoverable) {
            valid &= make_recoverable(chunk->signatures[i], &s);
        }
        write_integer(chunk->signatures[i], &r);
        write_integer(chunk->signatures[i] + FE_BYTES, &s);
        /* Public: r and s are the signature. */
        chunk->statuses[i] = declassify_mask(valid) ? ECC_OK : ECC_INVALID_SIGNATURE;
    }
}

/* Whether p is not the identity and its x is r modulo n: r itself, or r + n if that is below p. */
NOINLINE vmask has_x_modulo_order_vartime(const point *p, group jobs, const scalar *r) {
    scalar others[VEC_LANES];
    for (size_t job = 0; job < jobs.jobs; job++) {
        const scalar *given = &r[jobs.first + job];
        if (words_add_masked(FE_WORDS, &others[job], given, &ORDER.value, UINT64_MAX) ||
            !scalar_mask_if_reduced(&PRIME, &others[job])) {
            others[job] = *given;
        }
    }
    fe first;
    fe second;
    fe_load_integers(&first, jobs, r);
    fe_load_integers(&second, group_alone(jobs), others);
    fe_mul_pair(is_paired(jobs), &first, &first, &p->z, &second, &second, &p->z);
    return vmask_and(vmask_or(fe_equal(&first, &p->x), fe_equal(&second, &p->x)),
                     vmask_not(fe_is_zero(&p->z)));
}

/* Whether it is well formed. If not, r and s are 1. */
NOINLINE bool read_signature_vartime(scalar *r, scalar *s, ecc_bytes signature, bool recoverable) {
    const bool has_byte = recoverable && signature.len == SIGNATURE_BYTES + 1;
    if ((has_byte || signature.len == SIGNATURE_BYTES) && read_scalar(r, signature.data) &&
        read_scalar(s, signature.data + FE_BYTES) && !(has_byte && mask_if_high(s))) {
        return true;
    }
    *r = *s = (scalar){{1}};
    return false;
}

/* Refuses the valid signatures whose recovery byte would lead to another key: r and that byte must
 * be the encoding of the job's point. Spends the points. */
NOINLINE void check_recovery_bytes_vartime(chunk_shape shape, const ecdsa_verify_chunk *chunk,
                                           point_chunk *points) {
    uint8_t encoded[CHUNK_JOBS][COMPRESSED_BYTES];
    uint8_t *rows[CHUNK_JOBS];
    bool any = false;
    for (size_t i = 0; i < shape.n; i++) {
        const bool wanted =
            chunk->verdicts[i] == ECC_OK && chunk->signatures[i].len > SIGNATURE_BYTES;
        rows[i] = wanted ? encoded[i] : NULL;
        any |= wanted;
    }
    if (!any) {
        return;
    }
    point_store_chunk(&(point_rows){.compressed = rows}, shape, points);
    for (size_t i = 0; i < shape.n; i++) {
        const uint8_t *signature = chunk->signatures[i].data;
        if (rows[i] && (rows[i][0] != TAG_EVEN + signature[SIGNATURE_BYTES] ||
                        memcmp(rows[i] + 1, signature, FE_BYTES) != 0)) {
            chunk->verdicts[i] = ECC_INVALID_SIGNATURE;
        }
    }
}

/* p = a G + b Q, for each job's key Q. Sets each status to ECC_OK or ECC_INVALID_POINT. */
typedef void key_sum_function(point *p, ecc_status *statuses, group jobs, key_list keys,
                              const scalar *a, const scalar *b);

static void sum_with_encoded_keys(point *p, ecc_status *statuses, group jobs, key_list keys,
                                  const scalar *a, const scalar *b) {
    point_load(p, statuses, jobs, keys.encoded);
    point_multiply_double(p, jobs, a, b);
}

/* A malformed signature still takes its lane, so that a key off the curve is always reported. */
NOINLINE void ecdsa_verify_with_vartime(chunk_shape shape, const ecdsa_verify_chunk *chunk,
                                        key_sum_function *key_sum) {
    scalar r[CHUNK_JOBS];
    scalar of_base[CHUNK_JOBS];
    scalar of_key[CHUNK_JOBS];
    bool well_formed[CHUNK_JOBS];
    scalar *s = of_base;
    for (size_t i = 0; i < shape.n; i++) {
        well_formed[i] =
            read_signature_vartime(&r[i], &s[i], chunk->signatures[i], chunk->recoverable);
    }
    order_invert_all(of_key, s, shape.n);
    for (size_t i = 0; i < shape.n; i++) {
        read_integer(&of_base[i], chunk->digests[i]);
        order_mul(&of_base[i], &of_base[i], &of_key[i]);
        order_mul(&of_key[i], &of_key[i], &r[i]);
    }
    point_chunk points;
    for (size_t g = 0; g < group_count(shape); g++) {
        const group jobs = group_at(shape, g);
        point p;
        key_sum(&p, chunk->verdicts, jobs, chunk->public_keys, of_base, of_key);
        point_chunk_set(&points, g, &p);
        const vmask matches = has_x_modulo_order_vartime(&p, jobs, r);
        for (size_t job = 0; job < jobs.jobs; job++) {
            const size_t i = jobs.first + job;
            if (chunk->verdicts[i] == ECC_OK &&
                !(well_formed[i] && group_job_mask(jobs, matches, job))) {
                chunk->verdicts[i] = ECC_INVALID_SIGNATURE;
            }
        }
    }
    check_recovery_bytes_vartime(shape, chunk, &points);
}

static void ecdsa_verify_vartime(chunk_shape shape, const ecdsa_verify_chunk *chunk) {
    ecdsa_verify_with_vartime(shape, chunk, sum_with_encoded_keys);
}

#endif
