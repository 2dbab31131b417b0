/* ML-KEM's internal algorithms (FIPS 203, 6) on a group. H, G and J have a lane for each job. */
#include "lattice/mlkem/ops.h"
#include "lattice/mlkem/pke.h"

_Static_assert(KECCAK_LANES <= MLKEM_MAX_GROUP, "a group has a job for each lane");

/* 32 bytes for each job. */
typedef struct {
    uint8_t bytes[KECCAK_LANES][MLKEM_SHORT_BYTES];
    uint8_t *rows[KECCAK_LANES];
} short_values;

INLINE const uint8_t *const *as_input(uint8_t *const *rows) {
    return (const uint8_t *const *)rows;
}

static void take_short(short_values *out, const keccak_word *from, unsigned n) {
    FOR_RANGE (i, KECCAK_LANES) {
        out->rows[i] = out->bytes[i];
    }
    keccak_copy_out(from, n, out->rows, 0, SHORT_WORDS);
}

static void offset_rows(const uint8_t **out, const uint8_t *const *rows, size_t offset,
                        unsigned n) {
    for (unsigned i = 0; i < n; i++) {
        out[i] = rows[i] + offset;
    }
}

/* Leaves H of each key in the first words of the state. */
static void hash_public_keys(keccak_state *state, const mlkem_params *params,
                             const uint8_t *const *keys, unsigned n) {
    keccak_clear(state);
    keccak_absorb(state, n, SHA3_256_RATE_WORDS, 0, keys, mlkem_public_key_bytes(params), SHA3_PAD);
    keccak_permute(state, n);
}

/* (K, r) = G(m, h), from a state that holds h in its place and nothing else. K stays in the first
 * words. */
static void derive_coins(keccak_state *state, short_values *coins, const pke_message *messages,
                         unsigned n) {
    const uint8_t *rows[KECCAK_LANES];
    FOR_RANGE (i, KECCAK_LANES) {
        rows[i] = messages[i].bytes;
    }
    keccak_xor_in(state->word, n, rows, 0, SHORT_WORDS);
    keccak_pad(state, SHA3_512_RATE_WORDS, 2 * MLKEM_SHORT_BYTES, SHA3_PAD);
    keccak_permute(state, n);
    take_short(coins, state->word + SHORT_WORDS, n);
}

/* All ones if they are equal. `len` is a multiple of 32. */
static uint64_t mask_if_equal(const uint8_t *a, const uint8_t *b, size_t len) {
    typedef uint64_t block __attribute__((vector_size(32)));
    block differing = {0};
    for (size_t at = 0; at < len; at += sizeof(block)) {
        block left;
        block right;
        memcpy(&left, a + at, sizeof left);
        memcpy(&right, b + at, sizeof right);
        differing |= left ^ right;
    }
    return mask_if_zero(differing[0] | differing[1] | differing[2] | differing[3]);
}

static void keygen(const mlkem_params *params, const mlkem_group *group) {
    const unsigned n = group->n;
    const mlkem_layout at = mlkem_layout_of(params);
    keccak_state state;
    short_values rhos;
    short_values sigmas;
    keccak_clear(&state);
    keccak_xor_in(state.word, n, group->keys, 0, SHORT_WORDS);
    state.word[SHORT_WORDS] ^= params->k;
    keccak_pad(&state, SHA3_512_RATE_WORDS, MLKEM_SHORT_BYTES + 1, SHA3_PAD);
    keccak_permute(&state, n);
    take_short(&rhos, state.word, n);
    take_short(&sigmas, state.word + SHORT_WORDS, n);
    /* rho is the end of the public key. */
    declassify(rhos.bytes, n * MLKEM_SHORT_BYTES);

    matrix_stream matrix;
    noise_stream noise;
    matrix_begin(&matrix, as_input(rhos.rows), n, params->k, false);
    noise_begin(&noise, as_input(sigmas.rows), n, 2 * params->k, params->eta1);
    bool any_expanded = false;
    for (unsigned i = 0; i < n; i++) {
        pke_keygen(params, &matrix, &noise, group->outputs[i], group->secrets[i]);
        memcpy(group->outputs[i] + mlkem_vector_bytes(params), rhos.bytes[i], MLKEM_SHORT_BYTES);
        any_expanded |= group->secrets[i] != NULL;
    }
    if (!any_expanded) {
        return;
    }
    short_values hashes;
    hash_public_keys(&state, params, as_input(group->outputs), n);
    take_short(&hashes, state.word, n);
    for (unsigned i = 0; i < n; i++) {
        uint8_t *expanded = group->secrets[i];
        if (expanded) {
            /* The public key may be in its place already. */
            memmove(expanded + at.public_key, group->outputs[i], mlkem_public_key_bytes(params));
            memcpy(expanded + at.key_hash, hashes.bytes[i], MLKEM_SHORT_BYTES);
            memcpy(expanded + at.z, group->keys[i] + MLKEM_SHORT_BYTES, MLKEM_SHORT_BYTES);
        }
    }
}

/* The hash check (7.3) and the modulus check read only the public parts of a key. */
static void import(const mlkem_params *params, const mlkem_group *group) {
    const unsigned n = group->n;
    const unsigned k = params->k;
    const mlkem_layout at = mlkem_layout_of(params);
    const uint8_t *public_keys[KECCAK_LANES];
    const uint8_t *rhos[KECCAK_LANES];
    offset_rows(public_keys, group->keys, at.public_key, n);
    offset_rows(rhos, public_keys, mlkem_vector_bytes(params), n);
    keccak_state state;
    short_values hashes;
    hash_public_keys(&state, params, public_keys, n);
    take_short(&hashes, state.word, n);

    matrix_stream matrix;
    matrix_begin(&matrix, rhos, n, k, true);
    for (unsigned job = 0; job < n; job++) {
        decoded_vector t;
        if (!decode_vector(&t, public_keys[job], k) ||
            !mask_if_equal(hashes.bytes[job], group->keys[job] + at.key_hash, MLKEM_SHORT_BYTES)) {
            group->statuses[job] = ECC_INVALID_PRIVATE_KEY;
        }
        memcpy(group->secrets[job], group->keys[job], at.matrix);
        for (unsigned i = 0; i < k; i++) {
            row a;
            matrix_next_row(&matrix, &a, k);
            for (unsigned j = 0; j < k; j++) {
                copy_entry(group->secrets[job] + at.matrix + entry_offset(k, i, j), a.entries[j]);
            }
        }
    }
}

static void encap(const mlkem_params *params, const mlkem_group *group) {
    const unsigned n = group->n;
    pke_message messages[KECCAK_LANES];
    for (unsigned i = 0; i < n; i++) {
        memcpy(messages[i].bytes, group->inputs[i], MLKEM_SHORT_BYTES);
    }
    keccak_state state;
    keccak_word hashes[SHORT_WORDS];
    short_values coins;
    hash_public_keys(&state, params, group->keys, n);
    memcpy(hashes, state.word, sizeof hashes);
    keccak_clear(&state);
    memcpy(state.word + SHORT_WORDS, hashes, sizeof hashes);
    derive_coins(&state, &coins, messages, n);
    keccak_copy_out(state.word, n, group->secrets, 0, SHORT_WORDS);

    const uint8_t *rhos[KECCAK_LANES];
    matrix_stream matrix;
    noise_stream noise;
    offset_rows(rhos, group->keys, mlkem_vector_bytes(params), n);
    matrix_begin(&matrix, rhos, n, params->k, true);
    noise_begin(&noise, as_input(coins.rows), n, (2 * params->k) + 1, params->eta1);
    for (unsigned i = 0; i < n; i++) {
        if (!pke_encrypt(params, group->keys[i], NULL, &matrix, &noise, &messages[i],
                         group->outputs[i])) {
            group->statuses[i] = ECC_INVALID_PUBLIC_KEY;
        }
    }
}

static void decap(const mlkem_params *params, const mlkem_group *group) {
    const unsigned n = group->n;
    const mlkem_layout at = mlkem_layout_of(params);
    const size_t ciphertext_bytes = mlkem_ciphertext_bytes(params);
    pke_message messages[KECCAK_LANES];
    for (unsigned i = 0; i < n; i++) {
        pke_decrypt(params, group->keys[i], group->inputs[i], &messages[i]);
    }
    keccak_state state;
    short_values coins;
    short_values accepted;
    keccak_clear(&state);
    keccak_xor_in(state.word + SHORT_WORDS, n, group->keys, at.key_hash, SHORT_WORDS);
    derive_coins(&state, &coins, messages, n);
    take_short(&accepted, state.word, n);

    /* J(z, c), the secret of implicit rejection. */
    short_values rejected;
    keccak_clear(&state);
    keccak_xor_in(state.word, n, group->keys, at.z, SHORT_WORDS);
    keccak_absorb(&state, n, SHAKE256_RATE_WORDS, SHORT_WORDS, group->inputs, ciphertext_bytes,
                  SHAKE_PAD);
    keccak_permute(&state, n);
    take_short(&rejected, state.word, n);

    noise_stream noise;
    noise_begin(&noise, as_input(coins.rows), n, (2 * params->k) + 1, params->eta1);
    for (unsigned i = 0; i < n; i++) {
        const uint8_t *key = group->keys[i];
        uint8_t again[MLKEM_MAX_CIPHERTEXT_BYTES];
        pke_encrypt(params, key + at.public_key, key + at.matrix, NULL, &noise, &messages[i],
                    again);
        /* Whether they are equal stays secret. */
        const uint64_t equal = mask_if_equal(again, group->inputs[i], ciphertext_bytes);
        for (size_t byte = 0; byte < MLKEM_SHORT_BYTES; byte += 8) {
            uint64_t good = 0;
            uint64_t bad = 0;
            memcpy(&good, accepted.bytes[i] + byte, 8);
            memcpy(&bad, rejected.bytes[i] + byte, 8);
            const uint64_t chosen = select_word(equal, good, bad);
            memcpy(group->secrets[i] + byte, &chosen, 8);
        }
    }
}

const mlkem_ops VARIANT_SYMBOL(mlkem) = {{
    [MLKEM_KEYGEN] = keygen,
    [MLKEM_IMPORT] = import,
    [MLKEM_ENCAP] = encap,
    [MLKEM_DECAP] = decap,
}};
