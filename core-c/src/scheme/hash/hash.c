#include "ecc/hash.h"

#include "base/secret.h"
#include "hash/batch.h"

size_t ecc_digest_bytes(ecc_hash_id hash) {
    switch (hash) {
    case ECC_SHA256:
    case ECC_SHA3_256:
    case ECC_KECCAK_256:
        return 32;
    case ECC_SHA384:
    case ECC_SHA3_384:
        return 48;
    case ECC_SHA512:
    case ECC_SHA3_512:
        return 64;
    default:
        return 0;
    }
}

typedef struct {
    const ecc_hash_job *jobs;
    size_t digest_bytes;
} job_list;

static void describe_job(const void *source, size_t index, hash_message *message) {
    const job_list *list = source;
    message->parts = &list->jobs[index].message;
    message->part_count = 1;
    message->out = list->jobs[index].digest;
    message->out_bytes = list->digest_bytes;
}

/* Not cut into chunks as the curve kernels are: a lane takes the next job as soon as it is free. */
void ecc_hash(ecc_engine *engine, ecc_hash_id hash, ecc_hash_job *jobs, size_t n) {
    const job_list list = {jobs, ecc_digest_bytes(hash)};
    for (size_t i = 0; i < n; i++) {
        jobs[i].status = list.digest_bytes > 0 ? ECC_OK : ECC_UNSUPPORTED;
    }
    if (list.digest_bytes > 0 && n > 0) {
        const hash_batch batch = {(hash_kind)hash, HASH_PLAIN, n, describe_job, &list, engine};
        ecc_wipe_traces(ecc_hash_batch(engine, &batch));
    }
}
