/* Vectors of hash words, one message a lane.
 *
 * A template: define WORD_BITS (32 or 64) once, then WORD_LANES before each inclusion. The names
 * below always mean the current width. Vectors are the compiler's generic ones, so + ^ & >> apply
 * to every width, one lane is a plain integer, and a twin build needs no instruction set. */
#ifndef ECC_SIMD_WORDS_H
#define ECC_SIMD_WORDS_H

#include <stdint.h>
#include <string.h>

#include "base/compiler.h"

#if (defined(ECC_AVX2) || defined(ECC_AVX512IFMA)) && !defined(ECC_TWIN)
#define WORDS_X86
#include <immintrin.h>
#endif

typedef PASTE(PASTE(uint, WORD_BITS), _t) word;

#define AT_WIDTH(name) PASTE(name##_x, WORD_LANES)
#define words AT_WIDTH(words)
#define words_rotate_right AT_WIDTH(words_rotate_right)
#define words_pin AT_WIDTH(words_pin)
#define words_xor3 AT_WIDTH(words_xor3)
#define words_choose AT_WIDTH(words_choose)
#define words_majority AT_WIDTH(words_majority)
#define words_chi AT_WIDTH(words_chi)
#define words_swap_bytes AT_WIDTH(words_swap_bytes)
#define words_load AT_WIDTH(words_load)
#define words_store AT_WIDTH(words_store)

#define LIST_2(F, x, i) F(x, i), F(x, (i) + 1)
#define LIST_4(F, x, i) LIST_2(F, x, i), LIST_2(F, x, (i) + 2)
#define LIST_8(F, x, i) LIST_4(F, x, i), LIST_4(F, x, (i) + 4)
#define LIST_16(F, x, i) LIST_8(F, x, i), LIST_8(F, x, (i) + 8)
#define EACH_LANE(F, x) PASTE(LIST_, WORD_LANES)(F, x, 0)

#ifdef __clang__
#define WORDS_SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define WORDS_SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (words){__VA_ARGS__})
#endif

/* One step of a transposition: exchanges `bit` of the row number with that of the column. */
#define FROM_LOW_ROW(bit, i) ((((i) & (bit)) ? WORD_LANES + (i) - (bit) : (i)) % (2 * WORD_LANES))
#define FROM_HIGH_ROW(bit, i) ((((i) & (bit)) ? WORD_LANES + (i) : (i) + (bit)) % (2 * WORD_LANES))
#define TRANSPOSE_BIT(rows, bit)                                                                   \
    FOR_RANGE (row, (bit) < WORD_LANES ? WORD_LANES : 0) {                                         \
        if (row & (bit)) {                                                                         \
            const words low = (rows)[row ^ (bit)];                                                 \
            const words high = (rows)[row];                                                        \
            (rows)[row ^ (bit)] = WORDS_SHUFFLE(low, high, EACH_LANE(FROM_LOW_ROW, bit));          \
            (rows)[row] = WORDS_SHUFFLE(low, high, EACH_LANE(FROM_HIGH_ROW, bit));                 \
        }                                                                                          \
    }

#endif

#undef NATIVE
#undef native_words
#if WORD_BITS * WORD_LANES == 512
#define NATIVE(name) _mm512_##name
#define native_words __m512i
#elif WORD_BITS * WORD_LANES == 256
#define NATIVE(name) _mm256_##name
#define native_words __m256i
#else
#define NATIVE(name) _mm_##name
#define native_words __m128i
#endif

/* gcc has to be told of three-input logic, and its intrinsic adds register copies. clang finds the
 * instruction itself, which MemorySanitizer can then follow. */
#undef LOGIC3
#if WORD_LANES > 1 && defined(WORDS_X86) && defined(ECC_AVX512IFMA) && !defined(__clang__)
#define LOGIC3(table, formula)                                                                     \
    __extension__({                                                                                \
        __asm__("vpternlogd $" #table ", %2, %1, %0" : "+v"(a) : "v"(b), "vm"(c));                 \
        a;                                                                                         \
    })
#else
#define LOGIC3(table, formula) (formula)
#endif

#if WORD_LANES == 1
typedef word words;
#else
typedef word words __attribute__((vector_size(WORD_LANES * sizeof(word))));
#endif

INLINE words words_rotate_right(words a, int bits) {
    return bits == 0 ? a : (a >> bits) | (a << (WORD_BITS - bits));
}

/* Changes nothing, but a sum is not regrouped across it. */
INLINE words words_pin(words a) {
#if WORD_LANES > 1 && defined(WORDS_X86) && !defined(ECC_CHECK_MSAN)
    __asm__("" : "+v"(a));
#endif
    return a;
}

INLINE words words_xor3(words a, words b, words c) {
    return LOGIC3(0x96, a ^ (b ^ c));
}

/* b where a is set, else c. */
INLINE words words_choose(words a, words b, words c) {
    return LOGIC3(0xca, c ^ (a & (b ^ c)));
}

/* In this form one round's a ^ b is the next one's b ^ c. */
INLINE words words_majority(words a, words b, words c) {
    return LOGIC3(0xe8, b ^ ((a ^ b) & (b ^ c)));
}

INLINE words words_chi(words a, words b, words c) {
    return LOGIC3(0xd2, a ^ (~b & c));
}

INLINE words words_swap_bytes(words a) {
#if WORD_LANES == 1
    return PASTE(__builtin_bswap, WORD_BITS)(a);
#elif defined(WORDS_X86)
    const uint64_t low = WORD_BITS == 64 ? 0x0001020304050607 : 0x0405060700010203;
    const uint64_t high = low + 0x0808080808080808;
    native_words order;
    FOR_RANGE (i, (int)sizeof order / 8) {
        order[i] = (long long)(i % 2 ? high : low);
    }
    return (words)NATIVE(shuffle_epi8)((native_words)a, order);
#else
    FOR_RANGE (i, WORD_LANES) {
        a[i] = PASTE(__builtin_bswap, WORD_BITS)(a[i]);
    }
    return a;
#endif
}

/* out[i] gets word i at rows[lane] + offset of every lane, for i below `count`. Where `count` is
 * below WORD_LANES, a whole vector is still read from each row. */
INLINE void words_load(words *out, const uint8_t *const *rows, size_t offset, int count) {
    FOR_RANGE (tile, (count + WORD_LANES - 1) / WORD_LANES) {
        /* The last tile steps back rather than read past the end. */
        const int last = count > WORD_LANES ? count - WORD_LANES : 0;
        const int first = tile * WORD_LANES < last ? tile * WORD_LANES : last;
        words square[WORD_LANES];
        FOR_RANGE (lane, WORD_LANES) {
            memcpy(&square[lane], rows[lane] + offset + (first * sizeof(word)), sizeof(words));
        }
#if WORD_LANES > 1
        TRANSPOSE_BIT(square, 8)
        TRANSPOSE_BIT(square, 4)
        TRANSPOSE_BIT(square, 2)
        TRANSPOSE_BIT(square, 1)
#endif
        FOR_RANGE (i, WORD_LANES) {
            if (first + i >= tile * WORD_LANES && first + i < count) {
                out[first + i] = square[i];
            }
        }
    }
}

/* The inverse of words_load. Rows are written in whole vectors: `count` rounded up. */
INLINE void words_store(uint8_t *const *rows, const words *in, int count) {
    FOR_RANGE (tile, (count + WORD_LANES - 1) / WORD_LANES) {
        const int first = tile * WORD_LANES;
        words square[WORD_LANES];
        FOR_RANGE (i, WORD_LANES) {
            /* Repeated rows share their shuffles. */
            square[i] = in[first + (i % (count - first))];
        }
#if WORD_LANES > 1
        TRANSPOSE_BIT(square, 1)
        TRANSPOSE_BIT(square, 2)
        TRANSPOSE_BIT(square, 4)
        TRANSPOSE_BIT(square, 8)
#endif
        FOR_RANGE (lane, WORD_LANES) {
            memcpy(rows[lane] + (first * sizeof(word)), &square[lane], sizeof(words));
        }
    }
}
