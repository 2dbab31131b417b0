/* The maps of RFC 9496 at inputs that no known message hashes to, so that no kernel can be given
 * them. Each is paired with the field element 2. The answers are those of @noble/curves. */
#include <stdio.h>
#include <stdlib.h>

#include "curve/ops/curve.h"
#include "curve/ops/element_ops.h"

#include "checks.h"

#define MAX_FIELD_BYTES 56
#define ANSWER_BYTES 16

/* Little-endian hex: an input less its high zeros, and the start of its answer. */
typedef struct {
    const char *input;
    const char *answer;
} edge;

#define IDENTITY "00000000000000000000000000000000"

/* Zero, the same image twice, opposite images, and then the zeros of the map's denominator. */
#define RISTRETTO_OF_TWO "5a603cecfa16083c74fa07f0669406e5"
static const edge RISTRETTO[] = {
    {"", RISTRETTO_OF_TWO},
    {"02", "c0b8684cfef64c13359b90d661c439eb"},
    {"95aff85a6cf2889dc30d68a9fc735e682c140261b37f596a7a101fd8bf6d3e6a", IDENTITY},
    {"45e4a3b534d5cf8a559215f1d2564332ea91148c66abcb8a6814840ba7aa4c7a", RISTRETTO_OF_TWO},
    {"40256ac5e4c73af6057c6d5120f90c4362ab4ad9015bc365598daca048bac4", RISTRETTO_OF_TWO},
};

#define DECAF_OF_TWO "7c49c6d8c34c543847b4008d4b707eb9"
static const edge DECAF[] = {
    {"", DECAF_OF_TWO},
    {"02", "96fab9051296ea663b64329d79102dbb"},
    {"00000000000000000000000000000000000000000000000000000080"
     "ffffffffffffffffffffffffffffffffffffffffffffffffffffff7f",
     IDENTITY},
    {"01", DECAF_OF_TWO},
    {"6c269a4b4ec4207e4a843dd40c731cb8d8d24564d40dce74cc1adaca"
     "5f01001779c39b0d8ad02b79c232f6c950077146d36779fb70704554",
     DECAF_OF_TWO},
    {"c8c8f8b2f5e7c601b049a799ada4f2b38b45230867053108d19d03db"
     "c54e32487966800fb1570fbcb7d2fe34c7e41666c50e67553e3a0164",
     DECAF_OF_TWO},
};

#define MAX_EDGES COUNT_OF(DECAF)
#define CANCELLING 2 /* the edge of each list that gives the identity */

static void read_hex(uint8_t *bytes, const char *hex) {
    for (; *hex; hex += 2) {
        *bytes++ = (uint8_t)strtoul((const char[]){hex[0], hex[1], 0}, NULL, 16);
    }
}

static bool starts_rightly(uint8_t *const *rows, const edge *edges, size_t count) {
    bool right = true;
    for (size_t i = 0; i < count; i++) {
        uint8_t answer[ANSWER_BYTES];
        read_hex(answer, edges[i].answer);
        right &= memcmp(rows[i], answer, sizeof answer) == 0;
    }
    return right;
}

/* Both ways to the encoding: straight, and through a multiplication by one. */
static bool maps_rightly(const rfc7748_curve *curve, const element_ops *const *variants,
                         const edge *edges, chunk_shape together) {
    uint8_t uniform[MAX_EDGES * 2 * MAX_FIELD_BYTES] = {0};
    uint8_t encoded[MAX_EDGES][MAX_FIELD_BYTES];
    uint8_t *rows[MAX_EDGES];
    stored_point stored[MAX_EDGES];
    stored_point *points[MAX_EDGES];
    scalar ones[MAX_EDGES];
    for (size_t i = 0; i < together.n; i++) {
        read_hex(&uniform[2 * i * curve->field_bytes], edges[i].input);
        uniform[((2 * i) + 1) * curve->field_bytes] = 2;
        rows[i] = encoded[i];
        points[i] = &stored[i];
        ones[i] = (scalar){{1}};
    }
    const map_chunk chunk = {.elements = 2, .uniform = uniform, .compressed = rows};
    ops_of(curve, together)->map_to_group(together, &chunk);
    const bool straight = starts_rightly(rows, edges, together.n);

    const element_ops *ops = variants[ecc_variant_for(together)];
    memset(encoded, 0xff, sizeof encoded);
    ops->hash(together, uniform, points);
    ops->multiply(together, ones, points);
    /* Broken coordinates can encode as the identity does, but they spoil a sum. */
    ops->add((chunk_shape){together.engine, together.lanes, 1}, points, &points[CANCELLING]);
    ops->encode(together, points, rows);
    return straight && starts_rightly(rows, edges, together.n);
}

void check_element_maps(const options *chosen) {
    static const element_ops *const RISTRETTO_OPS[] = VARIANTS_OF(ristretto255_elements);
    static const element_ops *const DECAF_OPS[] = VARIANTS_OF(decaf448_elements);
    for (size_t v = 0; v < chosen->variant_count; v++) {
        const ecc_engine engine = engine_for(chosen->variants[v], 8);
        for (unsigned lanes = ecc_lanes_for(&engine, 8); lanes > 0; lanes /= 2) {
            const chunk_shape ristretto = {&engine, lanes, COUNT_OF(RISTRETTO)};
            const chunk_shape decaf = {&engine, lanes, COUNT_OF(DECAF)};
            if (!maps_rightly(&ecc_curve25519, RISTRETTO_OPS, RISTRETTO, ristretto) ||
                !maps_rightly(&ecc_curve448, DECAF_OPS, DECAF, decaf)) {
                printf("FAILED element maps of %s in %u lanes\n", chosen->variants[v].name, lanes);
                any_trial_failed = true;
            }
        }
    }
}
