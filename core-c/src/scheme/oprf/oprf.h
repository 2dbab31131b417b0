/* What the server, the client and the proofs of RFC 9497 share. Arrays hold at most CHUNK_JOBS. */
#ifndef ECC_SCHEME_OPRF_OPRF_H
#define ECC_SCHEME_OPRF_OPRF_H

#include "ecc/oprf.h"
#include "scheme/group/product_queue.h"

#define OPRF_MODES 3

/* The kernels' own arrays, without and with a proof. */
#define OPRF_STACK_BYTES (32 * KIB)
#define PROOF_STACK_BYTES (80 * KIB)

typedef uint8_t element_bytes[ECC_MAX_ELEMENT_BYTES];

/* A label followed by the contextString of each mode. */
typedef struct {
    uint8_t text[OPRF_MODES][48];
    size_t len;
} oprf_domain;

void ecc_oprf_domain(oprf_domain *domain, const prime_group *group, ecc_bytes label);

static inline ecc_bytes domain_in(const oprf_domain *domain, ecc_oprf_mode mode) {
    return (ecc_bytes){domain->text[mode], domain->len};
}

/* I2OSP(value, 2), in `room`. */
static inline ecc_bytes two_bytes(uint8_t room[2], size_t value) {
    room[0] = (uint8_t)(value >> 8);
    room[1] = (uint8_t)value;
    return (ecc_bytes){room, 2};
}

/* Checks a mode, with the input or the info that goes with it. */
static inline ecc_status oprf_check_text(ecc_oprf_mode mode, ecc_bytes text) {
    if ((unsigned)mode >= OPRF_MODES) {
        return ECC_UNSUPPORTED;
    }
    return text.len > ECC_OPRF_MAX_LENGTH ? ECC_INPUT_LENGTH : ECC_OK;
}

static inline ecc_status oprf_check_context(const ecc_oprf_context *context) {
    const bool stray_info = context->mode != ECC_POPRF && context->info.len > 0;
    return stray_info ? ECC_UNSUPPORTED : oprf_check_text(context->mode, context->info);
}

static inline ecc_status oprf_check_list(const ecc_oprf_context *context, size_t count) {
    const bool fits = count > 0 && count <= ECC_OPRF_MAX_LENGTH;
    return fits ? oprf_check_context(context) : ECC_INPUT_LENGTH;
}

/* HashToScalar of messages of `parts_each` parts, under this label and each one's mode. */
void ecc_oprf_hash_to_scalars(const group_call *call, ecc_bytes label, size_t n,
                              const ecc_oprf_mode *modes, const ecc_bytes *parts, size_t parts_each,
                              scalar *out);

#define HASH_TO_SCALAR LABEL("HashToScalar-")
#define HASH_TO_GROUP LABEL("HashToGroup-")

/* The m that POPRF adds to the key; zero in the other modes. */
void ecc_oprf_tweaks(const group_call *call, size_t n, const ecc_oprf_context *const *contexts,
                     scalar *tweaks);

/* The last step of Finalize and of Evaluate. */
typedef struct {
    const ecc_oprf_context *context;
    ecc_bytes input;
    element_bytes element;
    uint8_t *output;
} oprf_result;

void ecc_oprf_hash_results(const group_call *call, size_t n, const oprf_result *results);

/* Walks the elements of several lists, CHUNK_JOBS at a time. Set the first two and zero the rest.
 */
typedef struct {
    size_t lists;
    const size_t *counts;
    size_t n;
    struct list_place {
        size_t list;
        size_t index;
    } at[CHUNK_JOBS], next;
} list_walk;

/* False once there are no more. */
bool ecc_list_walk_next(list_walk *walk);

/* The claim that B = k G, and that k takes each element of C to its fellow in D (section 2.2). In
 * POPRF, C is the evaluated elements and D the blinded ones. All of it is public. */
typedef struct {
    ecc_oprf_mode mode;
    const uint8_t *b;
    size_t count;
    const uint8_t *blinded;
    const uint8_t *evaluated;
    ecc_status *status;
    /* To prove: k, randomness and room. To verify: the proof. */
    const scalar *key;
    const uint8_t *random;
    uint8_t *new_proof;
    const uint8_t *proof;
} dleq_claim;

/* Both take an empty queue, and leave it so. */
void ecc_dleq_prove(product_queue *queue, size_t n, const dleq_claim *claims);
void ecc_dleq_verify(product_queue *queue, size_t n, const dleq_claim *claims);

#endif
