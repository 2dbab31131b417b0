/* The hashing of RFC 9497. */
#include "scheme/oprf/oprf.h"

static size_t append(uint8_t *text, size_t len, ecc_bytes part) {
    memcpy(text + len, part.data, part.len);
    return len + part.len;
}

void ecc_oprf_domain(oprf_domain *domain, const prime_group *group, ecc_bytes label) {
    for (int mode = 0; mode < OPRF_MODES; mode++) {
        const uint8_t version[] = {'O', 'P', 'R', 'F', 'V', '1', '-', (uint8_t)mode, '-'};
        size_t len = append(domain->text[mode], 0, label);
        len = append(domain->text[mode], len, (ecc_bytes){version, sizeof version});
        domain->len = append(domain->text[mode], len, group->suite_name);
    }
}

void ecc_oprf_hash_to_scalars(const group_call *call, ecc_bytes label, size_t n,
                              const ecc_oprf_mode *modes, const ecc_bytes *parts, size_t parts_each,
                              scalar *out) {
    const size_t len = call->group->sizes.random;
    oprf_domain domain;
    ecc_bytes dsts[CHUNK_JOBS];
    uint8_t uniform[CHUNK_JOBS * MAX_RANDOM_BYTES];
    ecc_oprf_domain(&domain, call->group, label);
    for (size_t i = 0; i < n; i++) {
        dsts[i] = domain_in(&domain, modes[i]);
    }
    ecc_expand_message(call->engine, call->group->hash, n, parts, parts_each, dsts, uniform, len);
    for (size_t i = 0; i < n; i++) {
        ecc_group_reduce(call, &out[i], uniform + (i * len));
    }
}

void ecc_oprf_tweaks(const group_call *call, size_t n, const ecc_oprf_context *const *contexts,
                     scalar *tweaks) {
    enum { PARTS = 3 };
    ecc_oprf_mode modes[CHUNK_JOBS];
    uint8_t lengths[CHUNK_JOBS][2];
    ecc_bytes parts[CHUNK_JOBS * PARTS];
    ecc_bytes *part = parts;
    size_t count = 0;
    for (size_t i = 0; i < n; i++) {
        if (contexts[i]->mode == ECC_POPRF) {
            modes[count++] = ECC_POPRF;
            *part++ = LABEL("Info");
            *part++ = two_bytes(lengths[i], contexts[i]->info.len);
            *part++ = contexts[i]->info;
        }
    }
    if (count > 0) {
        ecc_oprf_hash_to_scalars(call, HASH_TO_SCALAR, count, modes, parts, PARTS, tweaks);
    }
    /* From the back, so that each moves to its job's place before that is needed. */
    for (size_t i = n; i-- > 0;) {
        tweaks[i] = contexts[i]->mode == ECC_POPRF ? tweaks[--count] : SCALAR_ZERO;
    }
}

void ecc_oprf_hash_results(const group_call *call, size_t n, const oprf_result *results) {
    enum { PARTS = 7 };
    const ecc_group_sizes sizes = call->group->sizes;
    uint8_t lengths[CHUNK_JOBS][3][2];
    ecc_bytes parts[CHUNK_JOBS * PARTS];
    uint8_t outputs[CHUNK_JOBS * ECC_OPRF_MAX_OUTPUT_BYTES];
    ecc_bytes *part = parts;
    for (size_t i = 0; i < n; i++) {
        const ecc_oprf_context *context = results[i].context;
        *part++ = two_bytes(lengths[i][0], results[i].input.len);
        *part++ = results[i].input;
        *part++ = context->mode == ECC_POPRF ? two_bytes(lengths[i][1], context->info.len)
                                             : (ecc_bytes){0};
        *part++ = context->info;
        *part++ = two_bytes(lengths[i][2], sizes.element);
        *part++ = (ecc_bytes){results[i].element, sizes.element};
        *part++ = LABEL("Finalize");
    }
    ecc_hash_many(call->engine, call->group->hash, n, parts, PARTS, outputs, sizes.output);
    for (size_t i = 0; i < n; i++) {
        memcpy(results[i].output, outputs + (i * sizes.output), sizes.output);
    }
}

bool ecc_list_walk_next(list_walk *walk) {
    struct list_place *next = &walk->next;
    walk->n = 0;
    while (walk->n < CHUNK_JOBS && next->list < walk->lists) {
        if (next->index < walk->counts[next->list]) {
            walk->at[walk->n++] = *next;
            next->index++;
        } else {
            *next = (struct list_place){next->list + 1, 0};
        }
    }
    return walk->n > 0;
}
