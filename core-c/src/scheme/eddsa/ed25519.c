#include "field/p25519/order25519.h"
#include "scheme/eddsa/eddsa.h"

static const char DOMAIN[] = "SigEd25519 no Ed25519 collisions";

void ecc_ed25519_reduce(scalar *out, const uint8_t *digest) {
    scalar wide;
    memcpy(wide.word, digest, 64);
    order25519_reduce(out, &wide);
}

void ecc_ed25519_mul_add(scalar *out, const scalar *a, const scalar *b, const scalar *c) {
    order25519_mul_add(out, a, b, c);
}

const eddsa_scheme ecc_ed25519 = {
    .curve = &ecc_curve25519,
    .key_bytes = 32,
    .hash = HASH_SHA512,
    .domain = {(const uint8_t *)DOMAIN, sizeof DOMAIN - 1},
    .plain_has_domain = false,
    .order = &ORDER25519,
    .reduce = ecc_ed25519_reduce,
    .challenge = ecc_ed25519_reduce,
    .mul_add = ecc_ed25519_mul_add,
    RFC8032_POINTS,
};
