/* What every kernel shares: the back end, the lane limit, job statuses and the lane report. */
#ifndef ECC_ENGINE_H
#define ECC_ENGINE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ECC_STACK_BYTES 262144

/* `data` may be null when `len` is 0. */
typedef struct {
    const uint8_t *data;
    size_t len;
} ecc_bytes;

typedef enum {
    ECC_OK = 0,
    ECC_PRIVATE_KEY_LENGTH,
    ECC_PUBLIC_KEY_LENGTH,
    ECC_INVALID_PRIVATE_KEY, /* a scalar out of range */
    ECC_INVALID_POINT,       /* not the encoding of a point on the curve */
    ECC_LOW_ORDER_POINT,     /* a public key of small order */
    ECC_INVALID_SIGNATURE,
    ECC_CONTEXT_LENGTH,
    ECC_DIGEST_LENGTH,
    ECC_EMPTY_DST,
    ECC_SEED_LENGTH,
    ECC_ENC_LENGTH,        /* an HPKE encapsulated key of the wrong length */
    ECC_SENDER_KEY_LENGTH, /* the sender's key of an authenticated HPKE job */
    ECC_OUTPUT_LENGTH,     /* more output than the KDF can give */
    ECC_UNSUPPORTED,       /* an unknown algorithm, or an option that it does not have */
    ECC_IDENTITY,          /* a product or a sum is the identity, which may not be written */
    ECC_INPUT_LENGTH,      /* an OPRF's input, info or list is too long, or the list empty */
    ECC_INVALID_BLIND,
    ECC_INVALID_BLINDED_ELEMENT,
    ECC_INVALID_EVALUATED_ELEMENT,
    ECC_INVALID_PROOF,
    ECC_XMSS_POSITION,      /* an index or a node outside the trees of the key */
    ECC_NO_REPRESENTATIVE,  /* a point outside the image of Elligator 2 */
    ECC_INVALID_PUBLIC_KEY, /* a lattice key with a coefficient out of range */
} ecc_status;

typedef enum {
    ECC_BACKEND_PORTABLE,
    ECC_BACKEND_AVX2,
    ECC_BACKEND_AVX512IFMA,
    ECC_BACKEND_NEON,
} ecc_backend;

/* Widths 1, 2, 4, 8 and 16; only SHA-256 has the last. */
#define ECC_WIDTHS 5

typedef struct {
    uint64_t calls; /* groups of lanes, padded ones included */
    uint64_t jobs;  /* jobs that were refused before they reached a lane are not counted */
    uint64_t time;  /* in the unit of the engine's clock */
} ecc_width_report;

typedef struct {
    uint32_t variant; /* private */
    uint32_t max_lanes;
    /* Optional, set by the caller: a monotonic clock for `report[].time`. */
    uint64_t (*clock)(void);
    /* Entry i is width 2^i. Kernels add to it; the caller reads and clears it. */
    ecc_width_report report[ECC_WIDTHS];
} ecc_engine;

/* Whether this build, this CPU and the operating system can run `backend`. */
bool ecc_backend_available(ecc_backend backend);

/* The fastest available back end. Never NEON, whose speed has not been measured. */
ecc_backend ecc_backend_best(void);

/* False when the back end is unavailable or `max_lanes` is not 1, 2, 4 or 8. */
bool ecc_engine_init(ecc_engine *engine, ecc_backend backend, uint32_t max_lanes);

/* The widest group of curve jobs that this engine runs. */
uint32_t ecc_engine_lanes(const ecc_engine *engine);

#endif
