/* Vectors of I32_LANES signed 32-bit integers, for polynomials modulo a prime below 2^23.
 *
 * i32_twin.h spells out in plain C what each operation means and what it needs of its operands; it
 * is also the portable back end. No operation branches on a lane or forms an address from one. */
#ifndef ECC_SIMD_I32_H
#define ECC_SIMD_I32_H

#include "base/secret.h"

#if defined(ECC_AVX512IFMA)
#define I32_LANE_BITS 4
#elif defined(ECC_AVX2)
#define I32_LANE_BITS 3
#else
#define I32_LANE_BITS 2
#endif

#define I32_LANES (1 << I32_LANE_BITS)
#define I32_ALL_LANES ((1U << I32_LANES) - 1)

/* How far past the last field i32_load_fields may read, and i32_store_fields may write. */
#define I32_FIELD_SLACK 64

/* Little-endian fields of an even width, up to 24 bits to load and 20 to store. The tables are for
 * sixteen fields; four fill whole bytes, so narrower back ends use their beginnings. */
typedef struct {
    _Alignas(64) uint8_t gather[64]; /* for each lane, the four bytes from its field's first */
    uint8_t from_even[64];           /* for each packed byte, its source among the even lanes */
    uint8_t from_odd[64];            /* and among the odd ones */
    int32_t shift[16];               /* the bit of its first byte at which each field starts */
    int32_t mask;
    unsigned bits;
} i32_fields;

/* The packed length of one vector. */
INLINE size_t i32_field_bytes(const i32_fields *fields) {
    return (size_t)fields->bits * I32_LANES / 8;
}

/* Stores the lanes whose bit is set in the public `picked`, and may write one more. */
INLINE unsigned i32_pick_one_by_one(int32_t *to, const int32_t *lanes, unsigned picked) {
    unsigned count = 0;
    FOR_RANGE (lane, I32_LANES) {
        to[count] = lanes[lane];
        count += (picked >> lane) & 1;
    }
    return count;
}

#if defined(ECC_TWIN) || defined(ECC_PORTABLE)
#include "simd/i32_twin.h"
#elif defined(ECC_AVX512IFMA)
#include "simd/i32_avx512.h"
#elif defined(ECC_AVX2)
#include "simd/i32_avx2.h"
#else
#include "simd/i32_neon.h"
#endif

#endif
