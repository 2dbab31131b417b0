/* Collects sums of multiples of group elements, from any number of jobs, and works them out a chunk
 * at a time. A sum is a run of consecutive terms, of any length, and comes out encoded. */
#ifndef ECC_SCHEME_GROUP_PRODUCT_QUEUE_H
#define ECC_SCHEME_GROUP_PRODUCT_QUEUE_H

#include "scheme/group/prime_group.h"

typedef enum { FROM_GENERATOR, FROM_ENCODING, FROM_MESSAGE } element_source;

typedef struct {
    element_source source;
    ecc_status if_invalid; /* of an encoding */
    ecc_bytes bytes;
    ecc_bytes dst; /* of a message */
} multiplicand;

typedef struct {
    multiplicand element;
    uint8_t *sum; /* null if the next term belongs to the same sum */
    ecc_status *status;
} queued_term;

typedef struct {
    group_call call;
    size_t n;
    queued_term terms[CHUNK_JOBS];
    scalar factors[CHUNK_JOBS];
    /* The part of the first sum that earlier chunks gave. */
    bool has_partial;
    stored_point partial;
} product_queue;

static inline void product_queue_init(product_queue *queue, const group_call *call) {
    queue->call = *call;
    queue->n = 0;
    queue->has_partial = false;
}

static inline multiplicand the_generator(void) {
    return (multiplicand){.source = FROM_GENERATOR};
}

static inline multiplicand encoded_element(ecc_bytes encoding, ecc_status if_invalid) {
    return (multiplicand){.source = FROM_ENCODING, .if_invalid = if_invalid, .bytes = encoding};
}

static inline multiplicand hashed_element(ecc_bytes message, ecc_bytes dst) {
    return (multiplicand){.source = FROM_MESSAGE, .bytes = message, .dst = dst};
}

/* Works out all that is queued. */
void ecc_products_flush(product_queue *queue);

/* Queues `factor` times `element`; `sum` is null for all but the last term of a sum. Everything but
 * the factor must stay as it is until the next flush. A `status` that is still ECC_OK takes the
 * first fault, in the order of the terms: an invalid element, or ECC_IDENTITY for such a sum. */
static inline void queue_product(product_queue *queue, multiplicand element, const scalar *factor,
                                 uint8_t *sum, ecc_status *status) {
    queue->terms[queue->n] = (queued_term){.element = element};
    queue->terms[queue->n].sum = sum;
    queue->terms[queue->n].status = status;
    queue->factors[queue->n] = *factor;
    if (++queue->n == CHUNK_JOBS) {
        ecc_products_flush(queue);
    }
}

#endif
