/* LabeledExtract and LabeledExpand (RFC 9180, 4). Each queues a call and returns it, so that the
 * caller can add the input; the output exists after ecc_hmac_flush. */
#ifndef ECC_SCHEME_HPKE_KDF_H
#define ECC_SCHEME_HPKE_KDF_H

#include <string.h>

#include "hash/hmac.h"

/* Small locals, and the frames of the kernel driver. */
#define HPKE_FRAME_BYTES (2 * KIB)

/* "KEM" with one identifier, or "HPKE" with three. */
typedef struct {
    ecc_bytes name;
    int count;
    uint16_t ids[3];
} suite_id;

/* The longest prefix, 29 bytes, is that of "base_nonce". */
INLINE void add_to_prefix(hmac_call *call, size_t *used, ecc_bytes bytes) {
    memcpy(call->prefix + *used, bytes.data, bytes.len);
    *used += bytes.len;
}

INLINE void add_number_to_prefix(hmac_call *call, size_t *used, uint16_t number) {
    const uint16_t big_endian = __builtin_bswap16(number);
    add_to_prefix(call, used, (ecc_bytes){(const uint8_t *)&big_endian, sizeof big_endian});
}

INLINE hmac_call *labeled(hmac_call *call, size_t used, suite_id suite, ecc_bytes label) {
    add_to_prefix(call, &used, LABEL("HPKE-v1"));
    add_to_prefix(call, &used, suite.name);
    FOR_RANGE (i, suite.count) {
        add_number_to_prefix(call, &used, suite.ids[i]);
    }
    add_to_prefix(call, &used, label);
    call->prefix_bytes = (uint8_t)used;
    return call;
}

INLINE hmac_call *labeled_extract(hmac_queue *queue, suite_id suite, const hmac_key *salt,
                                  ecc_bytes label, uint8_t *prk, size_t digest_bytes) {
    return labeled(hmac_enqueue(queue, false, salt, prk, digest_bytes), 0, suite, label);
}

INLINE hmac_call *labeled_expand(hmac_queue *queue, suite_id suite, const hmac_key *prk,
                                 ecc_bytes label, uint8_t *out, size_t length) {
    hmac_call *call = hmac_enqueue(queue, true, prk, out, length);
    size_t used = 0;
    add_number_to_prefix(call, &used, (uint16_t)length);
    return labeled(call, used, suite, label);
}

/* The pseudorandom keys of a chunk, as bytes and then ready for HMAC. */
typedef struct {
    hmac_key keys[CHUNK_JOBS];
    ecc_bytes sources[CHUNK_JOBS];
    uint8_t bytes[CHUNK_JOBS][ECC_MAX_DIGEST_BYTES];
} prk_set;

/* Finishes the queued extractions into `bytes` and makes them keys. */
static inline void prk_set_finish(prk_set *prks, hmac_queue *queue, size_t n) {
    const size_t digest_bytes = ecc_digest_bytes(queue->hash);
    ecc_hmac_flush(queue);
    for (size_t i = 0; i < n; i++) {
        prks->sources[i] = (ecc_bytes){prks->bytes[i], digest_bytes};
    }
    ecc_hmac_keys(queue->engine, queue->hash, n, prks->sources, prks->keys);
}

#define HPKE_KDF_STACK_BYTES (sizeof(prk_set) + HMAC_STACK_BYTES + HPKE_FRAME_BYTES)

#endif
