/* Products of 32-bit lanes on x86, which multiplies the even lanes into 64 bits. The includer
 * defines I32_MUL_EVEN(a, b), i32_odd_lanes and i32_high_halves. */
#ifndef ECC_SIMD_I32_X86_H
#define ECC_SIMD_I32_X86_H

#ifndef I32_MUL_EVEN
#error "define I32_MUL_EVEN first"
#endif

typedef int64_t i32_products __attribute__((vector_size(4 * I32_LANES)));

typedef struct {
    i32_products even;
    i32_products odd;
} i32_wide;

#define I32_PRODUCTS(a, b) ((i32_products)I32_MUL_EVEN(a, b))

INLINE i32v i32_mul_high(i32v a, i32_factor w) {
    return i32_high_halves((i32v)I32_PRODUCTS(a, w.quotient),
                           (i32v)I32_PRODUCTS(i32_odd_lanes(a), w.odd_quotient));
}

INLINE i32_wide i32_wide_zero(void) {
    return (i32_wide){{0}, {0}};
}

INLINE i32_wide i32_wide_add_product(i32_wide sum, i32v a, i32v b) {
    return (i32_wide){sum.even + I32_PRODUCTS(a, b),
                      sum.odd + I32_PRODUCTS(i32_odd_lanes(a), i32_odd_lanes(b))};
}

INLINE i32v i32_clear_low_halves(i32_products sum, int32_t q, uint32_t inverse) {
    const i32_products multiple = I32_PRODUCTS(sum, i32_splat((int32_t)inverse));
    return (i32v)(sum - I32_PRODUCTS(multiple, i32_splat(q)));
}

INLINE i32v i32_wide_reduce(i32_wide sum, int32_t q, uint32_t inverse) {
    return i32_high_halves(i32_clear_low_halves(sum.even, q, inverse),
                           i32_clear_low_halves(sum.odd, q, inverse));
}

#endif
