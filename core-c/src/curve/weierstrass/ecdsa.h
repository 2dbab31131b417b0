/* The arithmetic of ECDSA (SEC 1, 4.1.3 and 4.1.4). Integers modulo the order n are taken a job at
 * a time, with one inversion for the chunk. */
#ifndef ECC_CURVE_WEIERSTRASS_ECDSA_H
#define ECC_CURVE_WEIERSTRASS_ECDSA_H

#include "curve/weierstrass/sec1.h"
#include "curve/weierstrass/multiply.h"

/* a b / R */
NOINLINE void order_mul(scalar *out, const scalar *a, const scalar *b) {
    scalar_montgomery_mul(&ORDER, out, a, b);
}

INLINE uint64_t mask_if_in_range(const scalar *a) {
    uint64_t any = 0;
    FOR_RANGE (w, FE_WORDS) {
        any |= a->word[w];
    }
    return ~mask_if_zero(any) & scalar_mask_if_reduced(&ORDER, a);
}

static uint64_t read_scalar(scalar *out, const uint8_t *bytes) {
    read_integer(out, bytes);
    return mask_if_in_range(out);
}

/* Needs an integer below 2 n, as p is. */
NOINLINE void read_modulo_order(scalar *out, const uint8_t *bytes) {
    read_integer(out, bytes);
    scalar_reduce_once(&ORDER, out, out, 0);
}

static void reduce_bytes(uint8_t *bytes) {
    scalar reduced;
    read_modulo_order(&reduced, bytes);
    write_integer(bytes, &reduced);
}

/* R / a, for each of at least one a from 1 to n - 1, by Montgomery's trick. */
NOINLINE void order_invert_all(scalar *inverses, const scalar *a, size_t count) {
    scalar running = a[0];
    for (size_t i = 1; i < count; i++) {
        inverses[i] = running;
        order_mul(&running, &running, &a[i]);
    }
    ecc_scalar_invert(&ORDER, &running, &running);
    order_mul(&running, &running, &ORDER.r_squared);
    for (size_t i = count - 1; i > 0; i--) {
        order_mul(&inverses[i], &inverses[i], &running);
        order_mul(&running, &running, &a[i]);
    }
    inverses[0] = running;
}

static void multiply_base(chunk_shape shape, const scalar *scalars, const point_rows *products) {
    point_chunk points;
    for (size_t g = 0; g < group_count(shape); g++) {
        point product;
        point_multiply_base(&product, group_at(shape, g), scalars);
        point_chunk_set(&points, g, &product);
    }
    point_store_chunk(products, shape, &points);
}

static void ecdsa_sign(chunk_shape shape, const ecdsa_sign_chunk *chunk) {
    scalar inverses[CHUNK_JOBS];
    multiply_base(shape, chunk->nonces, &(point_rows){.x = chunk->signatures});
    order_invert_all(inverses, chunk->nonces, shape.n);
    for (size_t i = 0; i < shape.n; i++) {
        scalar r;
        scalar s;
        scalar e;
        read_modulo_order(&r, chunk->signatures[i]);
        read_integer(&s, chunk->private_keys[i]);
        read_integer(&e, chunk->digests[i]);
        order_mul(&s, &s, &r);
        order_mul(&s, &s, &ORDER.r_squared);
        scalar_add(&ORDER, &s, &s, &e);
        order_mul(&s, &s, &inverses[i]);
        write_integer(chunk->signatures[i], &r);
        write_integer(chunk->signatures[i] + FE_BYTES, &s);
        /* Public: r and s are the signature. */
        const bool valid = declassify_mask(mask_if_in_range(&r) & mask_if_in_range(&s));
        chunk->statuses[i] = valid ? ECC_OK : ECC_INVALID_SIGNATURE;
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

/* A malformed signature still takes its lane, so that a key off the curve is always reported. */
static void ecdsa_verify_vartime(chunk_shape shape, const ecdsa_verify_chunk *chunk) {
    scalar r[CHUNK_JOBS];
    scalar of_base[CHUNK_JOBS];
    scalar of_key[CHUNK_JOBS];
    bool well_formed[CHUNK_JOBS];
    scalar *s = of_base;
    for (size_t i = 0; i < shape.n; i++) {
        const ecc_bytes signature = chunk->signatures[i];
        well_formed[i] = signature.len == (size_t)2 * FE_BYTES &&
                         read_scalar(&r[i], signature.data) &&
                         read_scalar(&s[i], signature.data + FE_BYTES);
        if (!well_formed[i]) {
            r[i] = s[i] = (scalar){{1}};
        }
    }
    order_invert_all(of_key, s, shape.n);
    for (size_t i = 0; i < shape.n; i++) {
        read_integer(&of_base[i], chunk->digests[i]);
        order_mul(&of_base[i], &of_base[i], &of_key[i]);
        order_mul(&of_key[i], &of_key[i], &r[i]);
    }
    for (size_t g = 0; g < group_count(shape); g++) {
        const group jobs = group_at(shape, g);
        point p;
        point_load(&p, chunk->verdicts, jobs, chunk->public_keys);
        point_multiply_double(&p, jobs, of_base, of_key);
        const vmask matches = has_x_modulo_order_vartime(&p, jobs, r);
        for (size_t job = 0; job < jobs.jobs; job++) {
            const size_t i = jobs.first + job;
            if (chunk->verdicts[i] == ECC_OK &&
                !(well_formed[i] && group_job_mask(jobs, matches, job))) {
                chunk->verdicts[i] = ECC_INVALID_SIGNATURE;
            }
        }
    }
}

#endif
