/* Experiments that repeat the measurements of the papers. They are for study: none is fit to
 * protect anything.
 *
 * An experiment allocates nothing and does no I/O. Its host times it and shows what it finds.
 */
#ifndef ECC_LAB_H
#define ECC_LAB_H

#include <ecc/engine.h>

#define ECC_LAB_STACK_BYTES 4194304

/* Something to time. `run` is called many times, and must do the same work each time. */
typedef struct {
    void (*run)(void *state);
    void *state;
} ecc_lab_trial;

/* `text`, or where that is null a number. NaN stands for a figure that does not exist. */
typedef struct {
    const char *text;
    double number;
    uint32_t decimals;
} ecc_lab_cell;

typedef struct {
    ecc_engine *engine;
    /* Ticks of the time-stamp counter; NaN on a CPU that has none. */
    double cycles_per_nano;
    /* The first argument of the functions below, which copy what they keep. */
    void *context;
    void (*verdict)(void *context, const char *claim, bool holds);
    /* In place of verdicts, where this machine cannot run the experiment. */
    void (*skip)(void *context, const char *reason);
    /* Writes the least nanoseconds that one run of each trial took. */
    void (*race)(void *context, const ecc_lab_trial *trials, double *nanos, size_t n);
    /* Starts a table, which takes the rows that follow. */
    void (*table)(void *context, const char *title, const char *const *columns, size_t n);
    void (*row)(void *context, const ecc_lab_cell *cells, size_t n);
    /* A remark under the last table. */
    void (*note)(void *context, const char *text);
} ecc_lab_host;

typedef struct {
    const char *name;
    const char *summary;
    const char *paper;
    /* Gives a verdict on the results of everything that `measure` times. */
    void (*check)(const ecc_lab_host *host);
    void (*measure)(const ecc_lab_host *host);
} ecc_lab_experiment;

/* Null past the last. */
const ecc_lab_experiment *ecc_lab_experiment_at(size_t index);

/* The time-stamp counter, or 0 on a CPU that has none. */
uint64_t ecc_lab_ticks(void);

/* SIDH-751, so that it can be held to published answers. It has been broken since 2022. */

#define ECC_LAB_SIDH_SECRET_BYTES 48 /* little-endian; Alice uses 372 bits and Bob 378 */
#define ECC_LAB_SIDH_PUBLIC_KEY_BYTES 564
#define ECC_LAB_SIDH_SHARED_BYTES 188

typedef enum {
    ECC_LAB_SIDH_START_A0,
    ECC_LAB_SIDH_START_A6,
} ecc_lab_sidh_start;

typedef enum {
    ECC_LAB_SIDH_ALICE,
    ECC_LAB_SIDH_BOB,
} ecc_lab_sidh_party;

typedef enum {
    ECC_LAB_SIDH_OLD_LADDER,
    ECC_LAB_SIDH_NEW_LADDER,
    ECC_LAB_SIDH_PRECOMPUTED_LADDER, /* the new one where the points are a peer's */
} ecc_lab_sidh_ladder;

void ecc_lab_sidh_public_key(ecc_lab_sidh_start start, ecc_lab_sidh_party party,
                             ecc_lab_sidh_ladder ladder, const uint8_t *secret,
                             uint8_t *public_key);

/* Writes the j-invariant. The peer's key is not validated. */
void ecc_lab_sidh_shared(ecc_lab_sidh_party party, ecc_lab_sidh_ladder ladder,
                         const uint8_t *secret, const uint8_t *peer_public_key, uint8_t *shared);

/* Verification of SQIsign 3.0, which is not a standard. The length of a key gives its level: 83,
 * 129 or 169 bytes for 1, 3 or 5. */

#define ECC_LAB_SQISIGN_STACK_BYTES 1048576

typedef struct {
    ecc_bytes public_key;
    ecc_bytes message;
    ecc_bytes signature;
    bool valid; /* the result */
} ecc_lab_sqisign_job;

/* Jobs of one level share a vector. Takes any bytes, and a bounded time for each job. */
void ecc_lab_sqisign_verify(const ecc_engine *engine, ecc_lab_sqisign_job *jobs, size_t n);

/* A valid signature to check or to time, as the lab cannot sign. */
typedef struct {
    uint32_t level;
    bool ordinary; /* or else the key has A = 0, or a hint that asks for a search */
    ecc_bytes message;
    ecc_bytes public_key;
    ecc_bytes signature;
} ecc_lab_sqisign_sample;

/* Null past the last. Each level's come together, the ordinary ones first. */
const ecc_lab_sqisign_sample *ecc_lab_sqisign_sample_at(size_t index);

#endif
