#include "scheme/group/product_queue.h"

/* Some of a queue's terms, and a cursor over their chunks. */
typedef struct {
    size_t n;
    size_t place[CHUNK_JOBS]; /* in the queue */
    stored_point *points[CHUNK_JOBS];
    size_t first;
    chunk_shape shape;
} selection;

static void selection_init(selection *chosen, const product_queue *queue) {
    chosen->n = 0;
    chosen->first = 0;
    chosen->shape = (chunk_shape){.engine = queue->call.engine};
}

static void select_place(selection *chosen, size_t place, stored_point *point) {
    chosen->place[chosen->n] = place;
    chosen->points[chosen->n++] = point;
}

/* `sources` has a bit for each element_source that is wanted. */
static void select_sources(selection *chosen, const product_queue *queue, stored_point *points,
                           unsigned sources) {
    selection_init(chosen, queue);
    for (size_t i = 0; i < queue->n; i++) {
        if ((sources >> queue->terms[i].element.source) & 1) {
            select_place(chosen, i, &points[i]);
        }
    }
}

static bool next_chunk(selection *chosen) {
    chosen->first += chosen->shape.n;
    if (chosen->first == chosen->n) {
        return false;
    }
    chosen->shape = ecc_next_chunk(chosen->shape.engine, chosen->n - chosen->first);
    return true;
}

static const element_ops *ops_for(const product_queue *queue, chunk_shape shape) {
    return queue->call.group->variants[ecc_variant_for(shape)];
}

/* The factor of an invalid element becomes zero, so that no secret ever multiplies it. */
NOINLINE void decode_all(product_queue *queue, stored_point *points, ecc_status *faults) {
    selection chosen;
    ecc_bytes encodings[CHUNK_JOBS];
    bool valid[CHUNK_JOBS];
    select_sources(&chosen, queue, points, 1U << FROM_ENCODING);
    while (next_chunk(&chosen)) {
        const size_t *places = chosen.place + chosen.first;
        for (size_t i = 0; i < chosen.shape.n; i++) {
            encodings[i] = queue->terms[places[i]].element.bytes;
        }
        ops_for(queue, chosen.shape)
            ->decode(chosen.shape, encodings, chosen.points + chosen.first, valid);
        for (size_t i = 0; i < chosen.shape.n; i++) {
            if (!valid[i]) {
                faults[places[i]] = queue->terms[places[i]].element.if_invalid;
                queue->factors[places[i]] = SCALAR_ZERO;
            }
        }
    }
}

NOINLINE void hash_all(const product_queue *queue, stored_point *points) {
    const prime_group *group = queue->call.group;
    selection chosen;
    ecc_bytes messages[CHUNK_JOBS];
    ecc_bytes dsts[CHUNK_JOBS];
    uint8_t uniform[CHUNK_JOBS * MAX_UNIFORM_BYTES];
    select_sources(&chosen, queue, points, 1U << FROM_MESSAGE);
    while (next_chunk(&chosen)) {
        for (size_t i = 0; i < chosen.shape.n; i++) {
            const multiplicand *element = &queue->terms[chosen.place[chosen.first + i]].element;
            messages[i] = element->bytes;
            dsts[i] = element->dst;
        }
        ecc_expand_message(queue->call.engine, group->hash, chosen.shape.n, messages, 1, dsts,
                           uniform, group->uniform_bytes);
        ops_for(queue, chosen.shape)->hash(chosen.shape, uniform, chosen.points + chosen.first);
    }
}

NOINLINE void multiply_all(const product_queue *queue, stored_point *points, bool of_generator) {
    selection chosen;
    scalar factors[CHUNK_JOBS];
    select_sources(&chosen, queue, points,
                   of_generator ? 1U << FROM_GENERATOR : ~(1U << FROM_GENERATOR));
    while (next_chunk(&chosen)) {
        const element_ops *ops = ops_for(queue, chosen.shape);
        for (size_t i = 0; i < chosen.shape.n; i++) {
            factors[i] = queue->factors[chosen.place[chosen.first + i]];
        }
        (of_generator ? ops->multiply_base : ops->multiply)(chosen.shape, factors,
                                                            chosen.points + chosen.first);
    }
}

/* Leaves each sum in the place of its last term. The sums halve together, round by round. */
NOINLINE void add_all(const product_queue *queue, stored_point *points) {
    for (size_t stride = 1; stride < queue->n; stride *= 2) {
        selection chosen;
        stored_point *terms[CHUNK_JOBS];
        size_t last = queue->n - 1;
        selection_init(&chosen, queue);
        for (size_t i = queue->n; i-- > 0;) {
            last = queue->terms[i].sum ? i : last;
            if (((last - i) & ((2 * stride) - 1)) == stride) {
                terms[chosen.n] = &points[i];
                select_place(&chosen, i + stride, &points[i + stride]);
            }
        }
        if (chosen.n == 0) {
            return;
        }
        while (next_chunk(&chosen)) {
            ops_for(queue, chosen.shape)
                ->add(chosen.shape, chosen.points + chosen.first, terms + chosen.first);
        }
    }
}

NOINLINE void encode_all(const product_queue *queue, stored_point *points, ecc_status *faults) {
    selection chosen;
    uint8_t *rows[CHUNK_JOBS];
    selection_init(&chosen, queue);
    for (size_t i = 0; i < queue->n; i++) {
        if (queue->terms[i].sum) {
            rows[chosen.n] = queue->terms[i].sum;
            select_place(&chosen, i, &points[i]);
        }
    }
    while (next_chunk(&chosen)) {
        ops_for(queue, chosen.shape)
            ->encode(chosen.shape, chosen.points + chosen.first, rows + chosen.first);
    }
    for (size_t i = 0; i < chosen.n; i++) {
        /* Public: the job fails. */
        const bool identity =
            declassify_mask(mask_if_all_zero(rows[i], queue->call.group->sizes.element));
        if (identity && faults[chosen.place[i]] == ECC_OK) {
            faults[chosen.place[i]] = ECC_IDENTITY;
        }
    }
}

void ecc_products_flush(product_queue *queue) {
    if (queue->n == 0) {
        return;
    }
    stored_point points[CHUNK_JOBS];
    ecc_status faults[CHUNK_JOBS] = {ECC_OK};
    decode_all(queue, points, faults);
    hash_all(queue, points);
    multiply_all(queue, points, true);
    multiply_all(queue, points, false);
    if (queue->has_partial) {
        const chunk_shape one = ecc_next_chunk(queue->call.engine, 1);
        ops_for(queue, one)
            ->add(one, (stored_point *[]){points}, (stored_point *[]){&queue->partial});
    }
    add_all(queue, points);
    encode_all(queue, points, faults);
    for (size_t i = 0; i < queue->n; i++) {
        if (*queue->terms[i].status == ECC_OK) {
            *queue->terms[i].status = faults[i];
        }
    }
    queue->has_partial = !queue->terms[queue->n - 1].sum;
    queue->partial = points[queue->n - 1];
    queue->n = 0;
}
