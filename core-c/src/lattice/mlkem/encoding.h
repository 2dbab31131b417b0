/* Polynomials as bytes (FIPS 203, 4.2.1). A reader may look I16_FIELD_SLACK bytes past the end. */
#ifndef ECC_LATTICE_MLKEM_ENCODING_H
#define ECC_LATTICE_MLKEM_ENCODING_H

#include "lattice/mlkem/poly.h"

/* Calls `function` with the width of a message, of v or of u as a constant. */
#define AT_WIDTH_OF(bits, function, ...)                                                           \
    ((bits) == 1    ? function(__VA_ARGS__, 1)                                                     \
     : (bits) == 4  ? function(__VA_ARGS__, 4)                                                     \
     : (bits) == 5  ? function(__VA_ARGS__, 5)                                                     \
     : (bits) == 10 ? function(__VA_ARGS__, 10)                                                    \
                    : function(__VA_ARGS__, 11))

/* round(x * 2^bits / q) modulo 2^bits, for x below 2^14, without a division. The constant is off by
 * at most 1/2, so the estimate is the floor of a number within 1/4 of the quotient, and what it
 * leaves is between -q/4 and 5q/4. That fits a lane, and says whether to round up. */
INLINE i16v compress(i16v x, int bits) {
    const int reciprocal = ((1 << (15 + bits)) + (MLKEM_Q / 2)) / MLKEM_Q;
    const i16v estimate = i16_mul_high(i16_add(x, x), i16_splat(reciprocal));
    const i16v left =
        i16_known_within(i16_sub(i16_shl(x, bits), i16_mul_low(estimate, i16_splat(MLKEM_Q))),
                         -MLKEM_Q / 4, 5 * MLKEM_Q / 4);
    const i16v minus_one_if_up = i16_shr(i16_sub(i16_splat(MLKEM_Q / 2), left), 15);
    return i16_and(i16_sub(estimate, minus_one_if_up), (1 << bits) - 1);
}

INLINE void compress_at(uint8_t *to, const poly *p, unsigned count, int bits) {
    FOR_EACH_VECTOR(p, count, v) {
        i16_store_fields(to, compress(p->at[v], bits), bits);
        to += i16_field_bytes(bits);
    }
}

NOINLINE void compress_polys(uint8_t *to, const poly *p, unsigned count, unsigned bits) {
    AT_WIDTH_OF(bits, compress_at, to, p, count);
}

INLINE void decompress_at(poly *p, const uint8_t *from, unsigned count, int bits) {
    FOR_EACH_VECTOR(p, count, v) {
        const i16v fields = i16_load_fields(from, bits);
        p->at[v] = i16_mul_rounded(i16_shl(fields, 15 - bits), i16_splat(MLKEM_Q));
        from += i16_field_bytes(bits);
    }
}

/* Below q. */
NOINLINE void decompress_polys(poly *p, const uint8_t *from, unsigned count, unsigned bits) {
    AT_WIDTH_OF(bits, decompress_at, p, from, count);
}

/* ByteEncode12, of coefficients of any size. */
NOINLINE void encode_polys(uint8_t *to, const poly *p, unsigned count) {
    FOR_EACH_VECTOR(p, count, v) {
        i16_store_fields(to, i16_add_if_negative(reduce(p->at[v]), MLKEM_Q), 12);
        to += i16_field_bytes(12);
    }
}

typedef struct {
    _Alignas(64) int16_t coefficients[MLKEM_MAX_K][MLKEM_N];
    row as_row;
} decoded_vector;

/* The 12-bit fields of k polynomials, not reduced. Returns all ones if each is below q. */
NOINLINE uint64_t decode_vector(decoded_vector *out, const uint8_t *from, unsigned k) {
    i16v margins = i16_splat(0);
    for (unsigned j = 0; j < k; j++) {
        out->as_row.entries[j] = out->coefficients[j];
        _Pragma("GCC unroll 4") for (int v = 0; v < POLY_VECTORS; v++) {
            const i16v fields = i16_load_fields(from, 12);
            i16_store(&out->coefficients[j][v * I16_LANES], fields);
            margins = i16_or(margins, i16_sub(i16_splat(MLKEM_Q - 1), fields));
            from += i16_field_bytes(12);
        }
    }
    uint64_t words[I16_LANES / 4];
    uint64_t any = 0;
    i16_store(words, margins);
    FOR_RANGE (i, I16_LANES / 4) {
        any |= words[i];
    }
    return mask_if_zero(any & 0x8000800080008000);
}

#endif
