/* SQIsign 3.0 (NIST's third round): the encodings, and the hash that closes a verification. */
#include <string.h>

#include "hash/many.h"
#include "sqisign/level.h"

#define HASH_PARTS 4

const sqisign_level *ecc_lab_sqisign_level(const ecc_engine *engine, size_t index, size_t jobs) {
    static const sqisign_level *const LEVELS[SQISIGN_LEVELS][VARIANT_COUNT] = {
        VARIANTS_OF(lab_sqisign1), VARIANTS_OF(lab_sqisign3), VARIANTS_OF(lab_sqisign5)};
    return LEVELS[index][ecc_variant_for((chunk_shape){engine, ecc_lanes_for(engine, jobs), jobs})];
}

static size_t entry_bytes(const sqisign_level *level) {
    return (level->entry_bits + 7) / 8;
}

static bool is_below_prime(const sqisign_level *level, const uint8_t *value) {
    const size_t ones = (size_t)level->twos / 8;
    const unsigned top = ((unsigned)level->cofactor << (level->twos % 8)) - 1;
    for (size_t i = level->part_bytes; i-- > 0;) {
        const uint8_t prime = i < ones ? 0xff : (uint8_t)(top >> (8 * (i - ones)));
        if (value[i] != prime) {
            return value[i] < prime;
        }
    }
    return false;
}

static bool is_element(const sqisign_level *level, const uint8_t *bytes) {
    return is_below_prime(level, bytes) && is_below_prime(level, bytes + level->part_bytes);
}

static bool bit_at(const uint8_t *bytes, size_t i) {
    return (bytes[i / 8] >> (i % 8)) & 1;
}

/* A matrix and its negative give the same kernel. So the first entry that is not its own negative
 * must be the smaller of the two: its top bit is clear. */
static bool is_canonical_matrix(const sqisign_level *level, const uint8_t *entry) {
    const size_t top = level->entry_bits - 1;
    bool decided = false;
    for (int i = 0; i < 4; i++, entry += entry_bytes(level)) {
        if (entry[top / 8] >> (top % 8) > 1) {
            return false;
        }
        for (size_t bit = 0; bit < top && !decided; bit++) {
            decided = bit_at(entry, bit);
            if (decided && bit_at(entry, top)) {
                return false;
            }
        }
    }
    return true;
}

/* Adds the job to the pack if it is well-formed at this level. */
static bool parse(sqisign_pack *pack, const sqisign_level *level, const ecc_lab_sqisign_job *job) {
    const size_t curve_bytes = 2 * level->part_bytes;
    const size_t challenge_at = curve_bytes + (4 * entry_bytes(level));
    const size_t hints_at = challenge_at + level->challenge_bytes;
    const uint8_t *key = job->public_key.data;
    const uint8_t *signature = job->signature.data;
    if (job->public_key.len != curve_bytes + 1 || job->signature.len != hints_at + 2 ||
        !is_element(level, key) || !is_element(level, signature) ||
        !is_canonical_matrix(level, signature + curve_bytes)) {
        return false;
    }
    const size_t lane = pack->jobs++;
    pack->key_curve[lane] = key;
    pack->auxiliary_curve[lane] = signature;
    for (size_t i = 0; i < 4; i++) {
        pack->matrix[i / 2][i % 2][lane] = signature + curve_bytes + (i * entry_bytes(level));
    }
    pack->challenge[lane] = signature + challenge_at;
    pack->hint[KEY_CURVE][lane] = key[curve_bytes];
    pack->hint[AUXILIARY_CURVE][lane] = signature[hints_at];
    pack->hint[CHALLENGE_CURVE][lane] = signature[hints_at + 1];
    return true;
}

static void verify_pack(const ecc_engine *engine, const sqisign_level *level, bool old,
                        const sqisign_pack *pack, ecc_lab_sqisign_job *const *jobs) {
    uint8_t curves[SQISIGN_MOST_LANES][SQISIGN_MOST_CURVE_BYTES];
    uint8_t *rows[SQISIGN_MOST_LANES];
    ecc_bytes parts[SQISIGN_MOST_LANES][HASH_PARTS];
    uint8_t hashes[SQISIGN_MOST_LANES * SQISIGN_MOST_CHALLENGE_BYTES];
    for (size_t i = 0; i < pack->jobs; i++) {
        rows[i] = curves[i];
        parts[i][0] = LABEL("SQI");
        parts[i][1] = jobs[i]->public_key;
        parts[i][2] = (ecc_bytes){curves[i], 2 * level->part_bytes};
        parts[i][3] = jobs[i]->message;
    }
    const unsigned found = level->commitments(rows, pack, old);
    const size_t len = level->challenge_bytes;
    ecc_hash_many(engine, HASH_SHAKE256, pack->jobs, parts[0], HASH_PARTS, hashes, len);
    for (size_t i = 0; i < pack->jobs; i++) {
        jobs[i]->valid =
            ((found >> i) & 1) && memcmp(hashes + (i * len), pack->challenge[i], len) == 0;
    }
}

void ecc_lab_sqisign_verify_by(const ecc_engine *engine, bool old, ecc_lab_sqisign_job *jobs,
                               size_t n) {
    const size_t lanes = ecc_engine_lanes(engine);
    for (size_t i = 0; i < n; i++) {
        jobs[i].valid = false;
    }
    for (size_t index = 0; index < SQISIGN_LEVELS; index++) {
        const sqisign_level *sizes = ecc_lab_sqisign_level(engine, index, lanes);
        ecc_lab_sqisign_job *packed[SQISIGN_MOST_LANES];
        sqisign_pack pack = {0};
        for (size_t i = 0; i < n; i++) {
            if (parse(&pack, sizes, &jobs[i])) {
                packed[pack.jobs - 1] = &jobs[i];
            }
            if (pack.jobs == lanes || (pack.jobs > 0 && i == n - 1)) {
                verify_pack(engine, ecc_lab_sqisign_level(engine, index, pack.jobs), old, &pack,
                            packed);
                pack.jobs = 0;
            }
        }
    }
}

void ecc_lab_sqisign_verify(const ecc_engine *engine, ecc_lab_sqisign_job *jobs, size_t n) {
    ecc_lab_sqisign_verify_by(engine, false, jobs, n);
}
