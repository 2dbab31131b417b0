/* GLS254's scalars. The endomorphism squares to -1, so Gaussian integers act on the subgroup, and
 * w = PERIOD_REAL - PERIOD_IMAGINARY i, of norm 2r, acts as 0. */
#include "curve/ops/gls254.h"
#include "generated/gls254.h"

#define WORDS 4

uint64_t ecc_gls254_key_in_range(const uint8_t *private_key) {
    scalar k;
    scalar_from_big_endian(&k, private_key, GLS254_BYTES);
    const uint64_t below = mask_from_bit(words_sub(WORDS, &k, &k, &GLS_ORDER));
    return below & ~mask_if_all_zero(private_key, GLS254_BYTES);
}

static uint128 low_bits(const uint64_t *words) {
    return ((uint128)words[1] << 64) | words[0];
}

/* k g / 2^256, rounded, modulo 2^128. g has three words. */
static uint128 rounded_product(const scalar *k, const scalar *g) {
    uint64_t product[WORDS + 2];
    column_sum sum = {0, 0, 0};
    FOR_RANGE (column, WORDS + 2) {
        FOR_RANGE (i, 3) {
            if (i <= column && column - i < WORDS) {
                column_add_product(&sum, g->word[i], k->word[column - i]);
            }
        }
        product[column] = sum.low;
        sum = (column_sum){sum.middle, sum.high, 0};
    }
    return low_bits(product + WORDS) + (product[WORDS - 1] >> 63);
}

/* Makes k odd by adding r, and takes its remainder a + b i modulo w, which is odd as w is even.
 * Each part of the quotient is off by at most 1/2 + 1/8, so |a + b i| <= 1.25 sqrt(r) and
 * |a|, |b| < 2^127: arithmetic modulo 2^128 gives them. */
void ecc_gls254_split(gls254_scalar *out, const uint8_t *private_key) {
    scalar k;
    scalar_from_big_endian(&k, private_key, GLS254_BYTES);
    words_add_masked(WORDS, &k, &k, &GLS_ORDER, mask_from_bit(~k.word[0] & 1));
    const uint128 real = low_bits(PERIOD_REAL.word);
    const uint128 imaginary = low_bits(PERIOD_IMAGINARY.word);
    const uint128 c1 = rounded_product(&k, &REAL_OVER_NORM);
    const uint128 c2 = rounded_product(&k, &IMAGINARY_OVER_NORM);
    const int128 a = (int128)(low_bits(k.word) - (c1 * real) - (c2 * imaginary));
    const int128 b = (int128)((c1 * imaginary) - (c2 * real));
    /* k1 = a - b and k2 = a + b. */
    out->half[1] = (a >> 1) + (b >> 1);
    out->half[0] = out->half[1] - b;
}
