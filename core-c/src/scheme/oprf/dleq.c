/* Batched proofs of equal discrete logarithms (RFC 9497, 2.2), with that document's names. */
#include "scheme/oprf/oprf.h"

enum { POINT_M, POINT_Z, POINT_T2, POINT_T3, PROOF_POINTS };

typedef element_bytes proof_points[PROOF_POINTS];

/* Long enough for B, the proof's points and a label. */
typedef struct {
    uint8_t bytes[((1 + PROOF_POINTS) * (2 + ECC_MAX_ELEMENT_BYTES)) + 16];
    size_t len;
} transcript;

typedef struct {
    size_t n;
    const dleq_claim *claims;
    uint8_t seeds[CHUNK_JOBS * ECC_OPRF_MAX_OUTPUT_BYTES];
    proof_points points[CHUNK_JOBS];
} proof_chunk;

static void append_framed(transcript *text, const uint8_t *bytes, size_t len) {
    two_bytes(text->bytes + text->len, len);
    memcpy(text->bytes + text->len + 2, bytes, len);
    text->len += 2 + len;
}

static ecc_bytes finish_transcript(transcript *text, ecc_bytes label) {
    memcpy(text->bytes + text->len, label.data, label.len);
    return (ecc_bytes){text->bytes, text->len + label.len};
}

/* Element `index` of C, or of D. */
static multiplicand listed(const prime_group *group, const dleq_claim *claim, bool of_d,
                           size_t index) {
    const bool evaluated = of_d != (claim->mode == ECC_POPRF);
    const size_t len = group->sizes.element;
    return encoded_element(
        (ecc_bytes){(evaluated ? claim->evaluated : claim->blinded) + (index * len), len},
        evaluated ? ECC_INVALID_EVALUATED_ELEMENT : ECC_INVALID_BLINDED_ELEMENT);
}

NOINLINE void hash_seeds(const group_call *call, proof_chunk *chunk) {
    enum { PARTS = 4 };
    const ecc_group_sizes sizes = call->group->sizes;
    oprf_domain domain;
    uint8_t lengths[2][2];
    ecc_bytes parts[CHUNK_JOBS * PARTS];
    ecc_bytes *part = parts;
    ecc_oprf_domain(&domain, call->group, LABEL("Seed-"));
    for (size_t i = 0; i < chunk->n; i++) {
        *part++ = two_bytes(lengths[0], sizes.element);
        *part++ = (ecc_bytes){chunk->claims[i].b, sizes.element};
        *part++ = two_bytes(lengths[1], domain.len);
        *part++ = domain_in(&domain, chunk->claims[i].mode);
    }
    ecc_hash_many(call->engine, call->group->hash, chunk->n, parts, PARTS, chunk->seeds,
                  sizes.output);
}

/* The d_i of the elements that the walk is at. */
NOINLINE void hash_weights(const group_call *call, const proof_chunk *chunk, const list_walk *walk,
                           scalar *weights) {
    const ecc_group_sizes sizes = call->group->sizes;
    transcript texts[CHUNK_JOBS];
    ecc_bytes messages[CHUNK_JOBS];
    ecc_oprf_mode modes[CHUNK_JOBS];
    for (size_t i = 0; i < walk->n; i++) {
        const struct list_place at = walk->at[i];
        const dleq_claim *claim = &chunk->claims[at.list];
        transcript *text = &texts[i];
        text->len = 0;
        append_framed(text, chunk->seeds + (at.list * sizes.output), sizes.output);
        text->len += two_bytes(text->bytes + text->len, at.index).len;
        append_framed(text, listed(call->group, claim, false, at.index).bytes.data, sizes.element);
        append_framed(text, listed(call->group, claim, true, at.index).bytes.data, sizes.element);
        messages[i] = finish_transcript(text, LABEL("Composite"));
        modes[i] = claim->mode;
    }
    ecc_oprf_hash_to_scalars(call, HASH_TO_SCALAR, walk->n, modes, messages, 1, weights);
}

/* Queues M, the weighted sum of C, or Z, that of D. */
NOINLINE void queue_composites(product_queue *queue, proof_chunk *chunk, int composite) {
    size_t counts[CHUNK_JOBS];
    for (size_t i = 0; i < chunk->n; i++) {
        counts[i] = chunk->claims[i].count;
    }
    list_walk walk = {.lists = chunk->n, .counts = counts};
    while (ecc_list_walk_next(&walk)) {
        scalar weights[CHUNK_JOBS];
        hash_weights(&queue->call, chunk, &walk, weights);
        for (size_t i = 0; i < walk.n; i++) {
            const struct list_place at = walk.at[i];
            const dleq_claim *claim = &chunk->claims[at.list];
            uint8_t *sum = at.index + 1 == claim->count ? chunk->points[at.list][composite] : NULL;
            queue_product(queue, listed(queue->call.group, claim, composite == POINT_Z, at.index),
                          &weights[i], sum, claim->status);
        }
    }
}

NOINLINE void hash_challenges(const group_call *call, const proof_chunk *chunk,
                              scalar *challenges) {
    const size_t len = call->group->sizes.element;
    transcript texts[CHUNK_JOBS];
    ecc_bytes messages[CHUNK_JOBS];
    ecc_oprf_mode modes[CHUNK_JOBS];
    for (size_t i = 0; i < chunk->n; i++) {
        texts[i].len = 0;
        append_framed(&texts[i], chunk->claims[i].b, len);
        for (int point = 0; point < PROOF_POINTS; point++) {
            append_framed(&texts[i], chunk->points[i][point], len);
        }
        messages[i] = finish_transcript(&texts[i], LABEL("Challenge"));
        modes[i] = chunk->claims[i].mode;
    }
    ecc_oprf_hash_to_scalars(call, HASH_TO_SCALAR, chunk->n, modes, messages, 1, challenges);
}

static void start_chunk(const group_call *call, proof_chunk *chunk, size_t n,
                        const dleq_claim *claims) {
    chunk->n = n;
    chunk->claims = claims;
    hash_seeds(call, chunk);
}

/* It can fail to decode only as the identity, which has been reported by then. */
static multiplicand composite_of(const prime_group *group, const proof_points points, int which) {
    return encoded_element((ecc_bytes){points[which], group->sizes.element}, ECC_IDENTITY);
}

void ecc_dleq_prove(product_queue *queue, size_t n, const dleq_claim *claims) {
    const group_call *call = &queue->call;
    proof_chunk chunk;
    start_chunk(call, &chunk, n, claims);
    queue_composites(queue, &chunk, POINT_M);
    ecc_products_flush(queue);

    scalar r;
    for (size_t i = 0; i < n; i++) {
        const multiplicand m = composite_of(call->group, chunk.points[i], POINT_M);
        ecc_group_reduce(call, &r, claims[i].random);
        queue_product(queue, m, claims[i].key, chunk.points[i][POINT_Z], claims[i].status);
        queue_product(queue, m, &r, chunk.points[i][POINT_T3], claims[i].status);
    }
    /* Apart from the others, so that both kinds of multiplication fill their groups. */
    for (size_t i = 0; i < n; i++) {
        ecc_group_reduce(call, &r, claims[i].random);
        queue_product(queue, the_generator(), &r, chunk.points[i][POINT_T2], claims[i].status);
    }
    ecc_products_flush(queue);

    scalar c[CHUNK_JOBS];
    scalar minus_one = call->ops->order->value;
    minus_one.word[0]--;
    hash_challenges(call, &chunk, c);
    for (size_t i = 0; i < n; i++) {
        scalar s = SCALAR_ZERO;
        ecc_group_reduce(call, &r, claims[i].random);
        call->ops->mul_add(&s, &c[i], &minus_one, &SCALAR_ZERO);
        call->ops->mul_add(&s, &s, claims[i].key, &r);
        ecc_group_write_scalar(call->group, claims[i].new_proof, &c[i]);
        ecc_group_write_scalar(call->group, claims[i].new_proof + call->group->sizes.scalar, &s);
    }
}

/* Both become zero if either is out of range, and then t2 is the identity. */
static void read_proof(const prime_group *group, scalar *c, scalar *s, const uint8_t *proof) {
    const uint64_t c_reduced = ecc_group_read_scalar(group, c, proof);
    if (!(ecc_group_read_scalar(group, s, proof + group->sizes.scalar) & c_reduced)) {
        *c = SCALAR_ZERO;
        *s = SCALAR_ZERO;
    }
}

void ecc_dleq_verify(product_queue *queue, size_t n, const dleq_claim *claims) {
    const prime_group *group = queue->call.group;
    proof_chunk chunk;
    start_chunk(&queue->call, &chunk, n, claims);
    queue_composites(queue, &chunk, POINT_M);
    queue_composites(queue, &chunk, POINT_Z);
    ecc_products_flush(queue);

    scalar c;
    scalar s;
    for (size_t i = 0; i < n; i++) {
        element_bytes *points = chunk.points[i];
        ecc_status *status = claims[i].status;
        const ecc_bytes b = {claims[i].b, group->sizes.element};
        read_proof(group, &c, &s, claims[i].proof);
        queue_product(queue, the_generator(), &s, NULL, status);
        queue_product(queue, encoded_element(b, ECC_INVALID_POINT), &c, points[POINT_T2], status);
        queue_product(queue, composite_of(group, points, POINT_M), &s, NULL, status);
        queue_product(queue, composite_of(group, points, POINT_Z), &c, points[POINT_T3], status);
    }
    ecc_products_flush(queue);

    scalar expected[CHUNK_JOBS];
    hash_challenges(&queue->call, &chunk, expected);
    for (size_t i = 0; i < n; i++) {
        ecc_status *status = claims[i].status;
        read_proof(group, &c, &s, claims[i].proof);
        const bool differs = memcmp(&c, &expected[i], sizeof c) != 0;
        if (*status == ECC_IDENTITY || (*status == ECC_OK && differs)) {
            *status = ECC_INVALID_PROOF;
        }
    }
}
