/* Loads that give each lane the words at an address of its own. The addresses must be public. */
#ifndef ECC_SIMD_TRANSPOSE_H
#define ECC_SIMD_TRANSPOSE_H

#include "simd/vec.h"

#define TILE_WORDS 4

/* words[w] gets the word at rows[lane] + offset + 8 w, for w below TILE_WORDS. */
INLINE void vec_load_tile(vec *words, const uint8_t *const *rows, size_t offset) {
#if defined(ECC_AVX512IFMA) && !defined(ECC_TWIN)
    vec paired[4]; /* of lanes 0 and 2, 1 and 3, 4 and 6, 5 and 7 */
    FOR_RANGE (i, 4) {
        const int lane = i + (i & 2);
        const __m256i low = _mm256_loadu_si256((const __m256i *)(rows[lane] + offset));
        const __m256i high = _mm256_loadu_si256((const __m256i *)(rows[lane + 2] + offset));
        paired[i] = (vec)_mm512_inserti64x4(_mm512_castsi256_si512(low), high, 1);
    }
    FOR_RANGE (odd, 2) {
        const lane_order interleaved = odd ? 0xf7d5b391 : 0xe6c4a280;
        const vec low = vec_permute(paired[0], paired[1], interleaved);
        const vec high = vec_permute(paired[2], paired[3], interleaved);
        words[odd] = (vec)_mm512_shuffle_i64x2((__m512i)low, (__m512i)high, 0x88);
        words[odd + 2] = (vec)_mm512_shuffle_i64x2((__m512i)low, (__m512i)high, 0xdd);
    }
#else
    FOR_RANGE (w, TILE_WORDS) {
        uint64_t lanes[VEC_LANES];
        FOR_RANGE (lane, VEC_LANES) {
            memcpy(&lanes[lane], rows[lane] + offset + ((size_t)8 * w), 8);
        }
        words[w] = vec_load(lanes);
    }
#endif
}

/* The same for `count` words, at least a tile. The last tile steps back rather than read on. */
INLINE void vec_load_rows(vec *words, const uint8_t *const *rows, size_t offset, int count) {
    FOR_RANGE (tile, (count + TILE_WORDS - 1) / TILE_WORDS) {
        const int first = (tile + 1) * TILE_WORDS <= count ? tile * TILE_WORDS : count - TILE_WORDS;
        vec_load_tile(words + first, rows, offset + ((size_t)8 * first));
    }
}

#endif
