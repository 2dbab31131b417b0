/* Vectors of I16_LANES signed 16-bit integers, for polynomials modulo a prime below 2^12.
 *
 * i16_twin.h spells out in plain C what each operation means and what it needs of its operands.
 * Only the one named _vartime branches on a lane or forms an address from one. */
#ifndef ECC_SIMD_I16_H
#define ECC_SIMD_I16_H

#include "base/secret.h"

#if defined(ECC_AVX512IFMA)
#define I16_LANE_BITS 5
#elif defined(ECC_AVX2)
#define I16_LANE_BITS 4
#else
#define I16_LANE_BITS 3
#endif

#define I16_LANES (1 << I16_LANE_BITS)

/* How far past its last field i16_load_fields may read. */
#define I16_FIELD_SLACK 16

/* The packed length of one vector. */
INLINE size_t i16_field_bytes(int bits) {
    return (size_t)bits * (I16_LANES / 8);
}

INLINE size_t i16_keep_one_by_one_vartime(int16_t *to, const int16_t *lanes, int bound) {
    size_t count = 0;
    FOR_RANGE (lane, I16_LANES) {
        to[count] = lanes[lane];
        count += lanes[lane] < bound;
    }
    return count;
}

#if defined(ECC_TWIN)
#include "simd/i16_twin.h"
#elif defined(ECC_AVX512IFMA)
#include "simd/i16_avx512.h"
#elif defined(ECC_AVX2)
#include "simd/i16_avx2.h"
#else
#include "simd/i16_portable.h"
#endif

#endif
