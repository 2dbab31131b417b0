#include "hash/many.h"

#include "base/variant.h"
#include "hash/batch.h"
#include "hash/lane.h"

DECLARE_VARIANTS(hash_driver, sha256)
DECLARE_VARIANTS(hash_driver, sha512)
DECLARE_VARIANTS(hash_driver, keccak_c256)
DECLARE_VARIANTS(hash_driver, keccak_c512)
DECLARE_VARIANTS(hash_driver, keccak_c768)
DECLARE_VARIANTS(hash_driver, keccak_c1024)

static const hash_driver *const DRIVERS[][VARIANT_COUNT] = {
    [HASH_SHA256] = VARIANTS_OF(sha256),          [HASH_SHA384] = VARIANTS_OF(sha512),
    [HASH_SHA512] = VARIANTS_OF(sha512),          [HASH_SHAKE128] = VARIANTS_OF(keccak_c256),
    [HASH_SHAKE256] = VARIANTS_OF(keccak_c512),   [HASH_SHA3_256] = VARIANTS_OF(keccak_c512),
    [HASH_KECCAK_256] = VARIANTS_OF(keccak_c512), [HASH_SHA3_384] = VARIANTS_OF(keccak_c768),
    [HASH_SHA3_512] = VARIANTS_OF(keccak_c1024),
};

size_t ecc_hash_batch(const ecc_engine *engine, const hash_batch *batch) {
    /* The highest limit, 8, is no limit. */
    const unsigned max_lanes = engine->max_lanes < 8 ? engine->max_lanes : HASH_MAX_LANES;
    return batch->n > 0 ? DRIVERS[batch->kind][engine->variant]->run(batch, max_lanes) : 0;
}

typedef struct {
    const ecc_bytes *parts;
    size_t parts_each;
    uint8_t *out;
    size_t out_bytes;
} message_table;

static void describe_row(const void *source, size_t index, hash_message *message) {
    const message_table *table = source;
    message->parts = table->parts + (index * table->parts_each);
    message->part_count = table->parts_each;
    message->out = table->out + (index * table->out_bytes);
    message->out_bytes = table->out_bytes;
}

void ecc_hash_many(const ecc_engine *engine, hash_kind kind, size_t n, const ecc_bytes *parts,
                   size_t parts_each, uint8_t *out, size_t out_bytes) {
    const message_table table = {parts, parts_each, out, out_bytes};
    ecc_hash_batch(engine, &(hash_batch){kind, HASH_PLAIN, n, describe_row, &table, NULL});
}
