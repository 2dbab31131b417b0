/* qDSA on Curve25519 (Renes and Smith), as an instance of EdDSA's kernels. It signs with
 * s = r - h d for an even h, which is EdDSA's equation for the challenge -h.
 *
 * The strict form (after Faz-Hernández, Fujii, Aranha and López) keeps the key's sign in the spare
 * bit of the public key, and so tells s from -s. Its signatures are the same. */
#include "curve/ops/qdsa_ops.h"
#include "generated/curve25519.h"
#include "scheme/eddsa/eddsa.h"

static const qdsa_ops *qdsa_ops_of(chunk_shape shape) {
    static const qdsa_ops *const VARIANTS[] = VARIANTS_OF(qdsa25519);
    return VARIANTS[ecc_variant_for(shape)];
}

static void u_of_multiples(const eddsa_scheme *scheme, chunk_shape shape, const scalar *scalars,
                           uint8_t *const *products) {
    ops_of(scheme->curve, shape)->montgomery_base(shape, scalars, products);
}

static void signed_u_of_multiples(const eddsa_scheme *scheme, chunk_shape shape,
                                  const scalar *scalars, uint8_t *const *products) {
    (void)scheme;
    qdsa_ops_of(shape)->signed_base(shape, scalars, products);
}

static void negate(scalar *out, const scalar *a) {
    words_sub(ORDER25519.words, out, &ORDER25519.value, a);
    scalar_reduce_once(&ORDER25519, out, out, 0);
}

/* The key is multiplied by h itself: on a part of small order, the challenge is not -h. */
static void verify_vartime(const eddsa_scheme *scheme, chunk_shape shape,
                           const verify_chunk *chunk) {
    scalar even[CHUNK_JOBS];
    for (size_t i = 0; i < shape.n; i++) {
        even[i] = (scalar){{0}};
        negate(&even[i], &chunk->challenge[i]);
    }
    verify_chunk by_h = *chunk;
    by_h.challenge = even;
    qdsa_ops_of(shape)->verify_vartime(shape, &by_h, scheme == &ecc_qdsa25519_strict);
}

/* Of the digest's residue and its negative, the one that is not even. Zero stays. */
static void challenge(scalar *out, const uint8_t *digest) {
    scalar negated;
    ecc_ed25519_reduce(out, digest);
    negate(&negated, out);
    const uint64_t odd = mask_from_bit(out->word[0] & 1);
    for (int i = 0; i < ORDER25519.words; i++) {
        out->word[i] = select_word(odd, out->word[i], negated.word[i]);
    }
}

#define QDSA25519(keys)                                                                            \
    {                                                                                              \
        .curve = &ecc_curve25519,                                                                  \
        .key_bytes = 32,                                                                           \
        .hash = HASH_SHAKE128,                                                                     \
        .scalar_offset = 32,                                                                       \
        .key_sign_unhashed = true,                                                                 \
        .order = &ORDER25519,                                                                      \
        .reduce = ecc_ed25519_reduce,                                                              \
        .challenge = challenge,                                                                    \
        .mul_add = ecc_ed25519_mul_add,                                                            \
        .public_keys = (keys),                                                                     \
        .commitments = u_of_multiples,                                                             \
        .verify_vartime = verify_vartime,                                                          \
    }

const eddsa_scheme ecc_qdsa25519 = QDSA25519(u_of_multiples);
const eddsa_scheme ecc_qdsa25519_strict = QDSA25519(signed_u_of_multiples);
