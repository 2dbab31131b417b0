/* What each variant exports for a level of SQIsign 3.0. */
#ifndef ECC_LAB_SQISIGN_LEVEL_H
#define ECC_LAB_SQISIGN_LEVEL_H

#include "base/variant.h"
#include "ecc_lab.h"

#define SQISIGN_LEVELS 3
#define SQISIGN_MOST_LANES 8
#define SQISIGN_MOST_CURVE_BYTES 168
#define SQISIGN_MOST_CHALLENGE_BYTES 32

/* The curves of a verification. */
enum { KEY_CURVE, CHALLENGE_CURVE, AUXILIARY_CURVE, CURVES };

/* The fields of the keys and signatures of up to a vector of jobs, each within its range. */
typedef struct {
    size_t jobs;
    const uint8_t *key_curve[SQISIGN_MOST_LANES];
    const uint8_t *auxiliary_curve[SQISIGN_MOST_LANES];
    const uint8_t *matrix[2][2][SQISIGN_MOST_LANES];
    const uint8_t *challenge[SQISIGN_MOST_LANES];
    uint8_t hint[CURVES][SQISIGN_MOST_LANES];
} sqisign_pack;

typedef struct {
    /* p = cofactor 2^twos - 1 */
    int twos;
    int cofactor;
    size_t part_bytes; /* of an integer below p */
    size_t challenge_bytes;
    size_t entry_bits; /* of the matrix */
    /* Writes the coefficient of each job's commitment curve. Bit i of the result is clear if job i
     * has none. */
    unsigned (*commitments)(uint8_t *const *curves, const sqisign_pack *pack, bool old);
    /* The ladder of the above alone, on arbitrary values, to be timed. */
    void (*ladder)(bool old);
    /* Tests the field on its largest limbs. */
    bool (*holds_at_the_bounds)(void);
} sqisign_level;

DECLARE_VARIANTS(sqisign_level, lab_sqisign1)
DECLARE_VARIANTS(sqisign_level, lab_sqisign3)
DECLARE_VARIANTS(sqisign_level, lab_sqisign5)

/* Levels 1, 3 and 5 have the indices 0, 1 and 2. `jobs` is how many are to run side by side. */
const sqisign_level *ecc_lab_sqisign_level(const ecc_engine *engine, size_t index, size_t jobs);

/* As ecc_lab_sqisign_verify; `old` chooses the earlier three-point ladder. */
void ecc_lab_sqisign_verify_by(const ecc_engine *engine, bool old, ecc_lab_sqisign_job *jobs,
                               size_t n);

#endif
