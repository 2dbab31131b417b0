#include "scheme/ecdsa/rfc6979.h"

/* One HMAC_DRBG for each request that still has no nonce. */
typedef struct {
    const weierstrass_curve *curve;
    size_t digest_bytes;
    size_t n;
    const nonce_request *requests[CHUNK_JOBS];
    hmac_key k[CHUNK_JOBS];
    uint8_t v[CHUNK_JOBS][ECC_MAX_DIGEST_BYTES + 1]; /* with room for a separator */
    hmac_queue queue;
} generators;

/* V = HMAC_K(V) */
static void advance(generators *all) {
    for (size_t i = 0; i < all->n; i++) {
        hmac_add_input(hmac_enqueue(&all->queue, false, &all->k[i], all->v[i], all->digest_bytes),
                       (ecc_bytes){all->v[i], all->digest_bytes});
    }
    ecc_hmac_flush(&all->queue);
}

/* K = HMAC_K(V || separator || x || h1), the last two only when `seeded`; then V = HMAC_K(V). */
static void update(generators *all, uint8_t separator, bool seeded) {
    const size_t bytes = all->curve->bytes;
    uint8_t next[CHUNK_JOBS][ECC_MAX_DIGEST_BYTES];
    ecc_bytes secrets[CHUNK_JOBS];
    for (size_t i = 0; i < all->n; i++) {
        hmac_call *call = hmac_enqueue(&all->queue, false, &all->k[i], next[i], all->digest_bytes);
        all->v[i][all->digest_bytes] = separator;
        hmac_add_input(call, (ecc_bytes){all->v[i], all->digest_bytes + 1});
        if (seeded) {
            hmac_add_input(call, (ecc_bytes){all->requests[i]->private_key, bytes});
            hmac_add_input(call, (ecc_bytes){all->requests[i]->digest, bytes});
        }
        secrets[i] = (ecc_bytes){next[i], all->digest_bytes};
    }
    ecc_hmac_flush(&all->queue);
    ecc_hmac_keys(all->queue.engine, all->queue.hash, all->n, secrets, all->k);
    advance(all);
}

/* The last step of bits2int: drops the bits past the order's length. */
static void drop_spare_bits(const weierstrass_curve *curve, uint8_t *bytes) {
    const int spare = (8 * (int)curve->bytes) - curve->bits;
    for (size_t i = curve->bytes; spare > 0 && i-- > 0;) {
        bytes[i] = (uint8_t)((((i > 0 ? bytes[i - 1] : 0) << 8) | bytes[i]) >> spare);
    }
}

/* Step h: draws a candidate for each generator, and keeps those whose candidate is out of range. */
static void draw(generators *all) {
    const weierstrass_curve *curve = all->curve;
    uint8_t candidates[CHUNK_JOBS][WEIERSTRASS_MAX_BYTES];
    for (size_t filled = 0; filled < curve->bytes; filled += all->digest_bytes) {
        const size_t left = curve->bytes - filled;
        advance(all);
        for (size_t i = 0; i < all->n; i++) {
            memcpy(candidates[i] + filled, all->v[i],
                   left < all->digest_bytes ? left : all->digest_bytes);
        }
    }
    const weierstrass_ops *ops = curve->variants[all->queue.engine->variant];
    size_t kept = 0;
    for (size_t i = 0; i < all->n; i++) {
        drop_spare_bits(curve, candidates[i]);
        /* Public: a candidate out of range is thrown away. */
        if (!declassify_mask(ops->read_scalar(all->requests[i]->nonce, candidates[i]))) {
            all->requests[kept] = all->requests[i];
            all->k[kept] = all->k[i];
            memmove(all->v[kept++], all->v[i], all->digest_bytes);
        }
    }
    all->n = kept;
}

void ecc_rfc6979_nonces(const ecc_engine *engine, const weierstrass_curve *curve, ecc_hash_id hash,
                        const nonce_request *requests, size_t n) {
    generators all;
    all.curve = curve;
    all.digest_bytes = ecc_digest_bytes(hash);
    all.n = n;
    hmac_queue_init(&all.queue, engine, hash);
    for (size_t i = 0; i < n; i++) {
        all.requests[i] = &requests[i];
        all.k[i] = *ecc_hmac_empty_key(hash); /* HMAC pads its key with zeros */
        memset(all.v[i], 1, sizeof all.v[i]);
    }
    update(&all, 0, true);
    update(&all, 1, true);
    for (draw(&all); all.n > 0; draw(&all)) {
        update(&all, 0, false);
    }
}
