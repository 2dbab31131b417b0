/* GLS254, as the schemes see it. curve/gls254/README.md has the formats and the arguments. */
#ifndef ECC_CURVE_OPS_GLS254_H
#define ECC_CURVE_OPS_GLS254_H

#include "base/kernel.h"
#include "curve/ops/uniform_ops.h"

/* A twin build is plain C throughout, and this field has no limb bounds for it to check. */
#if defined(__x86_64__) && !defined(ECC_TWIN)
#define GLS254_CLMUL
#endif

#define GLS254_BYTES 32

/* An attempt to encode tries this many candidates, each from GLS254_BYTES of randomness. One more
 * byte fills the spare bits. */
#define GLS254_CANDIDATES 4
#define GLS254_ATTEMPT_BYTES ((GLS254_CANDIDATES * GLS254_BYTES) + 1)

/* A scalar as (k1 + k2 i) / (1 + i), where i is the endomorphism and k1 and k2 are odd. */
typedef struct {
    int128 half[2]; /* (k1 - 1) / 2 and (k2 - 1) / 2 */
} gls254_scalar;

/* Each function runs n jobs, at most CHUNK_GROUPS groups of them. `valid` is public. */
typedef struct {
    void (*multiply_base)(size_t n, const gls254_scalar *scalars, uint8_t *const *public_keys);
    void (*multiply)(size_t n, const gls254_scalar *scalars, const ecc_bytes *public_keys,
                     uint8_t *const *secrets, bool *valid);
    void (*validate)(size_t n, const ecc_bytes *public_keys, bool *valid);
    /* Adds the point of order 2 where the choice is odd, asked or not: `decode` takes it away. */
    void (*lift)(size_t n, const lift_chunk *chunk);
    /* One candidate a job. Its representative has zeros for spare bits. */
    void (*try_candidates)(size_t n, const attempt_chunk *chunk);
    /* At most half as many groups. */
    void (*decode)(size_t n, const uint8_t *const *representatives, uint8_t *const *public_keys,
                   bool *valid);
} gls254_ops;

extern const gls254_ops ecc_gls254_portable;
#ifdef GLS254_CLMUL
extern const gls254_ops ecc_gls254_x1;
extern const gls254_ops ecc_gls254_x2;
extern const gls254_ops ecc_gls254_x4;
extern const gls254_ops ecc_gls254_x4_avx512;
#endif

/* For every variant: it chooses among the above. */
extern const uniform_ops ecc_gls254_squared;

/* The widest group that the engine's back end has on this CPU. */
uint32_t ecc_gls254_widest(const ecc_engine *engine);

/* Needs a shape no wider than that. */
const gls254_ops *ecc_gls254_ops(chunk_shape shape);

/* All ones if the big-endian key is from 1 to the order less 1. */
uint64_t ecc_gls254_key_in_range(const uint8_t *private_key);

/* Needs a key in range. */
void ecc_gls254_split(gls254_scalar *out, const uint8_t *private_key);

#define BASE_DIGIT_BITS 3
#define BASE_WINDOWS 43
#define BASE_ENTRIES 16

/* x and lambda of each entry, in the layout of gf_words. */
typedef struct {
    _Alignas(64) uint64_t word[BASE_ENTRIES][2][4];
} gls254_window;

/* BASE_WINDOWS windows, built on first use: entry 4 (d / 2) + e / 2 of window j is
 * 8^j (d + e i) / (1 + i) times the base point. */
const gls254_window *ecc_gls254_base_table(void);

#endif
