/* Every kernel with every algorithm. Each check runs this table, and covers.py fails when the
 * public headers offer something that is not here. */
#include "trial.h"

#include "workloads/dh.h"
#include "workloads/ecdsa.h"
#include "workloads/eddsa.h"
#include "workloads/hash.h"
#include "workloads/hpke.h"
#include "workloads/ladder.h"
#include "workloads/oprf.h"
#include "workloads/xmss.h"
#include "workloads/uniform.h"

#define HASH(id) ROW(hash, id), ROW(hpke_schedule, id), ROW(hpke_export, id)
#define EXCHANGE(id) ROW(dh_keygen, id), ROW(dh_normalize, id), ROW(dh_shared, id)
#define DHKEM(id)                                                                                  \
    LAYERED_ROW(dhkem_derive, id), LAYERED_ROW(dhkem_encap, id),                                   \
        LAYERED_ROW(dhkem_auth_encap, id), LAYERED_ROW(dhkem_decap, id),                           \
        LAYERED_ROW(dhkem_auth_decap, id)
#define ECDSA(id) ROW(ecdsa_sign, id), ROW(ecdsa_verify, id)
#define EDDSA(id) ROW(eddsa_keygen, id), ROW(eddsa_sign, id), ROW(eddsa_verify, id)
#define GROUP(id)                                                                                  \
    ROW(group_keygen, id), ROW(group_multiply, id), ROW(group_divide, id),                         \
        LAYERED_ROW(oprf_derive, id), LAYERED_ROW(oprf_evaluate, id), LAYERED_ROW(oprf_blind, id), \
        LAYERED_ROW(oprf_blind_evaluate, id), LAYERED_ROW(oprf_finalize, id)
#define LADDER(id)                                                                                 \
    ROW(three_point, id), ROW(three_point_fixed, id), LAYERED_ROW(ladder_table, id), ROW(triple, id)
#define ENCODING(id) ROW(point_encode, id), ROW(point_decode, id)

/* clang-format off */
const table_row TABLE[] = {
    HASH(ECC_SHA256),
    HASH(ECC_SHA384),
    HASH(ECC_SHA512),

    EXCHANGE(ECC_X25519), DHKEM(ECC_X25519),
    EDDSA(ECC_ED25519), EDDSA(ECC_QDSA25519), EDDSA(ECC_QDSA25519_STRICT),
    ENCODING(ECC_CURVE25519_ELLIGATOR2), ENCODING(ECC_CURVE25519_SQUARED),
    LADDER(ECC_MONTGOMERY_25519),
    ROW(hash_to_curve, ECC_EDWARDS25519_RO),
    ROW(hash_to_curve, ECC_EDWARDS25519_NU),
    ROW(hash_to_curve, ECC_CURVE25519_RO),
    ROW(hash_to_curve, ECC_CURVE25519_NU),
    ROW(hash_to_curve, ECC_RISTRETTO255_RO),

    EXCHANGE(ECC_X448), DHKEM(ECC_X448),
    EDDSA(ECC_ED448),
    ENCODING(ECC_CURVE448_ELLIGATOR2),
    LADDER(ECC_MONTGOMERY_448),
    ROW(hash_to_curve, ECC_EDWARDS448_RO),
    ROW(hash_to_curve, ECC_EDWARDS448_NU),
    ROW(hash_to_curve, ECC_CURVE448_RO),
    ROW(hash_to_curve, ECC_CURVE448_NU),
    ROW(hash_to_curve, ECC_DECAF448_RO),

    EXCHANGE(ECC_ECDH_P256), DHKEM(ECC_ECDH_P256),
    ECDSA(ECC_ECDSA_P256),
    ENCODING(ECC_P256_SQUARED),
    ROW(hash_to_curve, ECC_P256_RO),
    ROW(hash_to_curve, ECC_P256_NU),

    EXCHANGE(ECC_ECDH_P384), DHKEM(ECC_ECDH_P384),
    ECDSA(ECC_ECDSA_P384),
    ROW(hash_to_curve, ECC_P384_RO),
    ROW(hash_to_curve, ECC_P384_NU),

    EXCHANGE(ECC_ECDH_P521), DHKEM(ECC_ECDH_P521),
    ECDSA(ECC_ECDSA_P521),
    ROW(hash_to_curve, ECC_P521_RO),
    ROW(hash_to_curve, ECC_P521_NU),

    EXCHANGE(ECC_ECDH_GLS254), ENCODING(ECC_GLS254_SQUARED),

    /* A set only bounds two public loops, so one with a single layer and one with two stand for
     * all eleven. */
    ROW(xmss_leaves, ECC_XMSS_SHA2_10_256), ROW(xmss_parents, ECC_XMSS_SHA2_10_256),
    ROW(xmss_sign, ECC_XMSSMT_SHA2_20_2_256), ROW(xmss_verify, ECC_XMSS_SHA2_10_256),

    GROUP(ECC_GROUP_RISTRETTO255),
    GROUP(ECC_GROUP_DECAF448),
    GROUP(ECC_GROUP_P256),
    GROUP(ECC_GROUP_P384),
    GROUP(ECC_GROUP_P521),

    {0},
};
/* clang-format on */
