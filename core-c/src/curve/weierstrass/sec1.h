/* Points as bytes (SEC 1, 2.3.3 and 2.3.4). The includer has field/sqrt_3mod4.h. */
#ifndef ECC_CURVE_WEIERSTRASS_SEC1_H
#define ECC_CURVE_WEIERSTRASS_SEC1_H

#ifndef ECC_FIELD_SQRT_3MOD4_H
#error "include field/sqrt_3mod4.h first"
#endif

#include "curve/ops/weierstrass.h"
#include "curve/weierstrass/point.h"
#include "field/fe_invert.h"

#define COMPRESSED_BYTES (1 + FE_BYTES)
#define UNCOMPRESSED_BYTES (1 + (2 * FE_BYTES))

enum { TAG_IDENTITY, TAG_EVEN = 2, TAG_ODD, TAG_UNCOMPRESSED };

/* The points of a chunk's groups. */
typedef struct {
    fe x[CHUNK_GROUPS];
    fe y[CHUNK_GROUPS];
    fe z[CHUNK_GROUPS];
} point_chunk;

INLINE void point_chunk_set(point_chunk *points, size_t g, const point *p) {
    points->x[g] = p->x;
    points->y[g] = p->y;
    points->z[g] = p->z;
}

NOINLINE void read_integer(scalar *out, const uint8_t *bytes) {
    scalar_from_big_endian(out, bytes, FE_BYTES);
}

NOINLINE void write_integer(uint8_t *bytes, const scalar *a) {
    scalar_to_big_endian(bytes, a, FE_BYTES);
}

/* From one integer for each job of the chunk. */
NOINLINE void fe_load_integers(fe *r, group jobs, const scalar *integers) {
    vec words[FE_WORDS];
    group_load_scalars(words, jobs, integers, FE_WORDS);
    fe_from_bits(r, words, FE_WORDS, 0);
}

/* To one integer for each job of the group. */
NOINLINE void fe_store_integers(scalar *integers, group jobs, const fe *a) {
    vec words[FE_WORDS];
    uint8_t *rows[VEC_LANES];
    for (size_t job = 0; job < jobs.jobs; job++) {
        rows[job] = (uint8_t *)integers[job].word;
    }
    fe_to_words(words, a);
    group_store(rows, 0, group_alone(jobs), words, 8 * FE_WORDS);
}

static ecc_status check_encoding(ecc_bytes encoded) {
    if (encoded.len != COMPRESSED_BYTES && encoded.len != UNCOMPRESSED_BYTES) {
        const bool identity = encoded.len == 1 && encoded.data[0] == TAG_IDENTITY;
        return identity ? ECC_INVALID_POINT : ECC_PUBLIC_KEY_LENGTH;
    }
    const uint8_t tag = encoded.data[0];
    bool valid = encoded.len == COMPRESSED_BYTES ? tag == TAG_EVEN || tag == TAG_ODD
                                                 : tag == TAG_UNCOMPRESSED;
    for (size_t at = 1; at < encoded.len; at += FE_BYTES) {
        scalar coordinate;
        read_integer(&coordinate, encoded.data + at);
        valid &= scalar_mask_if_reduced(&PRIME, &coordinate) != 0;
    }
    return valid ? ECC_OK : ECC_INVALID_POINT;
}

/* Reads public encodings that have passed check_encoding, and sets each job's status. z is 1. A
 * point off the curve is replaced by the generator, so that no secret ever multiplies it. */
NOINLINE void point_load(point *r, ecc_status *statuses, group jobs, const ecc_bytes *encoded) {
    scalar x[VEC_LANES];
    scalar y[VEC_LANES];
    unsigned compressed = 0;
    unsigned odd = 0;
    for (size_t job = 0; job < jobs.jobs; job++) {
        const uint8_t *bytes = encoded[jobs.first + job].data;
        const unsigned slots = ((1U << group_slots(jobs)) - 1) << (job << jobs.slot_bits);
        read_integer(&x[job], bytes + 1);
        read_integer(&y[job], bytes + (bytes[0] == TAG_UNCOMPRESSED ? COMPRESSED_BYTES : 1));
        compressed |= bytes[0] == TAG_UNCOMPRESSED ? 0 : slots;
        odd |= bytes[0] == TAG_ODD ? slots : 0;
    }
    fe expected;
    fe t;
    fe_load_integers(&r->x, group_alone(jobs), x);
    fe_load_integers(&r->y, group_alone(jobs), y);
    fe_small(&r->z, 1);
    curve_polynomial(&expected, &r->x, &r->z);
    if (compressed) {
        fe_power_p34(&t, &expected, 1);
        fe_mul(&t, &t, &expected);
        fe_with_parity(&t, &t, vmask_from_bits(odd));
        fe_select(&r->y, vmask_from_bits(compressed), &t, &r->y);
    }
    fe_sqr(&t, &r->y);
    const vmask on_curve = fe_equal(&t, &expected);
    for (size_t job = 0; job < jobs.jobs; job++) {
        statuses[jobs.first + job] =
            group_job_mask(jobs, on_curve, job) ? ECC_OK : ECC_INVALID_POINT;
    }
    point generator;
    point_generator(&generator);
    point_select(r, on_curve, r, &generator);
}

INLINE uint8_t *row_of(uint8_t *const *rows, size_t i) {
    return rows ? rows[i] : NULL;
}

INLINE void write_point(const point_rows *out, size_t i, const scalar *x, const scalar *y) {
    uint8_t *bare = row_of(out->x, i);
    uint8_t *compressed = row_of(out->compressed, i);
    uint8_t *uncompressed = row_of(out->uncompressed, i);
    if (bare) {
        write_integer(bare, x);
    }
    if (compressed) {
        compressed[0] = TAG_EVEN | (y->word[0] & 1);
        write_integer(compressed + 1, x);
    }
    if (uncompressed) {
        uncompressed[0] = TAG_UNCOMPRESSED;
        write_integer(uncompressed + 1, x);
        write_integer(uncompressed + COMPRESSED_BYTES, y);
    }
}

INLINE bool needs_y(const point_rows *out) {
    return out->compressed || out->uncompressed;
}

NOINLINE void affine_store(const point_rows *out, group jobs, const fe *x, const fe *y) {
    scalar xs[VEC_LANES];
    scalar ys[VEC_LANES];
    fe_store_integers(xs, jobs, x);
    if (needs_y(out)) {
        fe_store_integers(ys, jobs, y);
    }
    for (size_t job = 0; job < jobs.jobs; job++) {
        write_point(out, jobs.first + job, &xs[job], &ys[job]);
    }
}

/* Spends the points. The identity has no encoding, and is written as if it were (0, 0). */
NOINLINE void point_store_chunk(const point_rows *out, chunk_shape shape, point_chunk *points) {
    fe_invert_all(points->z, group_count(shape), slot_bits_of(shape));
    for (size_t g = 0; g < group_count(shape); g++) {
        fe_mul(&points->x[g], &points->x[g], &points->z[g]);
        if (needs_y(out)) {
            fe_mul(&points->y[g], &points->y[g], &points->z[g]);
        }
        affine_store(out, group_at(shape, g), &points->x[g], &points->y[g]);
    }
}

#endif
