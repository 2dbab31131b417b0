/* Integers modulo Curve25519's order l = 2^252 + delta, where delta has 125 bits. Folding at bit
 * 252 takes 18 word products where Montgomery's method takes 56, and a signature needs it three
 * times. */
#ifndef ECC_FIELD_P25519_ORDER25519_H
#define ECC_FIELD_P25519_ORDER25519_H

#include "field/scalar.h"
#include "generated/curve25519.h"

#define ORDER25519_DELTA_WORDS 2
#define ORDER25519_TOP_BITS 60 /* of word 3, below bit 252 */

/* All the words of a b + c, where c has `c_words`. `out` may not alias an operand. */
INLINE void words_mul_add(scalar *out, const scalar *a, int a_words, const scalar *b, int b_words,
                          const scalar *c, int c_words) {
    column_sum sum = {0, 0, 0};
    FOR_RANGE (k, a_words + b_words) {
        if (k < c_words) {
            column_add_product(&sum, c->word[k], 1);
        }
        FOR_RANGE (i, a_words) {
            if (i <= k && k - i < b_words) {
                column_add_product(&sum, a->word[i], b->word[k - i]);
            }
        }
        out->word[k] = sum.low;
        sum = (column_sum){sum.middle, sum.high, 0};
    }
}

/* Splits x, of `words`, into low + 2^252 high. Leaves low in x and gives delta high, so that x was
 * their difference modulo l. `high_words` must hold high. */
INLINE void order25519_fold(scalar *folded, scalar *x, int words, int high_words) {
    scalar high;
    FOR_RANGE (i, high_words) {
        const uint64_t above = 4 + i < words ? x->word[4 + i] : 0;
        high.word[i] =
            (x->word[3 + i] >> ORDER25519_TOP_BITS) | (above << (64 - ORDER25519_TOP_BITS));
    }
    x->word[3] &= UINT64_MAX >> (64 - ORDER25519_TOP_BITS);
    words_mul_add(folded, &high, high_words, &ORDER25519.value, ORDER25519_DELTA_WORDS, NULL, 0);
}

/* Needs a, b < l. */
INLINE void order25519_sub(scalar *out, const scalar *a, const scalar *b) {
    const uint64_t borrow = words_sub(ORDER25519.words, out, a, b);
    words_add_masked(ORDER25519.words, out, out, &ORDER25519.value, mask_from_bit(borrow));
}

/* Reduces eight words, and uses them up. The folds have 385, 258 and 131 bits. */
INLINE void order25519_reduce(scalar *out, scalar *x) {
    scalar first;
    scalar second;
    scalar third = {{0}};
    order25519_fold(&first, x, 8, 5);
    order25519_fold(&second, &first, 7, 3);
    order25519_fold(&third, &second, 5, 1);
    order25519_sub(x, x, &first);
    order25519_sub(&second, &second, &third);
    scalar_add(&ORDER25519, out, x, &second);
}

/* a b + c, for any four words of each. */
INLINE void order25519_mul_add(scalar *out, const scalar *a, const scalar *b, const scalar *c) {
    scalar sum;
    words_mul_add(&sum, a, ORDER25519.words, b, ORDER25519.words, c, ORDER25519.words);
    order25519_reduce(out, &sum);
}

#endif
