#include "generated/curve448.h"
#include "scheme/eddsa/eddsa.h"

static const char DOMAIN[] = "SigEd448";

static void reduce(scalar *out, const uint8_t *digest) {
    scalar_reduce_bytes(&ORDER448, out, digest, 114);
}

static void mul_add(scalar *out, const scalar *a, const scalar *b, const scalar *c) {
    scalar_mul_add(&ORDER448, out, a, b, c);
}

const eddsa_scheme ecc_ed448 = {
    .curve = &ecc_curve448,
    .key_bytes = 57,
    .hash = HASH_SHAKE256,
    .domain = {(const uint8_t *)DOMAIN, sizeof DOMAIN - 1},
    .plain_has_domain = true,
    .order = &ORDER448,
    .reduce = reduce,
    .challenge = reduce,
    .mul_add = mul_add,
    RFC8032_POINTS,
};
