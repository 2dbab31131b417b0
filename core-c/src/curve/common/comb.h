/* Signed combs (Lim and Lee; Hamburg): small tables that make any point P a fixed base.
 *
 * An odd k below 2^N is the sum of s_i 2^i for i below N, where s_i is 1 or -1 as bit i of
 * (k >> 1) + 2^(N - 1) is set or not. A comb of w teeth covers w^2 of these signs, written as a
 * square: sign w t + c lies in row t and column c. The column's signs choose one entry, the sum of
 * s 2^(w t) P over the rows, so a product takes one addition for each column of each comb, and
 * w - 1 doublings in all. Only the entries whose top sign is 1 are stored.
 *
 * The includer has included base_table.h, and defines COMB_ORDER, the order n of the group;
 * COMB_SECRET_BITS, which holds a secret k and n - k; and COMB_LIMB_MAX(i), for a stored limb. */
#ifndef ECC_CURVE_COMMON_COMB_H
#define ECC_CURVE_COMMON_COMB_H

#if !defined(COMB_ORDER) || !defined(COMB_SECRET_BITS) || !defined(COMB_LIMB_MAX)
#error "define COMB_ORDER, COMB_SECRET_BITS and COMB_LIMB_MAX first"
#endif

#include "curve/common/base_table.h"
#include "simd/transpose.h"

/* A public scalar reads its entry by address. A secret one permutes a whole comb in registers. */
#define PUBLIC_TEETH 8
#define SECRET_TEETH BASE_WINDOW_BITS
#define PUBLIC_COMBS FE_WORDS
#define SECRET_COMBS ((COMB_SECRET_BITS - 1) / (SECRET_TEETH * SECRET_TEETH) + 1)
#define MOST_TERMS (2 * PUBLIC_COMBS > SECRET_COMBS ? 2 * PUBLIC_COMBS : SECRET_COMBS)
#define LANE_BITS __builtin_ctz(VEC_LANES)

/* An affine point as the field holds it, fully reduced and packed into words. */
typedef struct {
    uint64_t word[BASE_COORDINATES][FE_WORDS];
} public_entry;

typedef struct {
    public_entry entry[1 << (PUBLIC_TEETH - 1)];
} public_comb;

typedef base_window secret_comb;

#define PUBLIC_TABLE_BYTES (PUBLIC_COMBS * sizeof(public_comb))
#define SECRET_TABLE_BYTES (SECRET_COMBS * sizeof(secret_comb))

/* For building a table, which takes the whole register. */
static const group ONE_JOB = {0, 1, LANE_BITS};

INLINE int comb_count(int teeth) {
    return teeth == PUBLIC_TEETH ? PUBLIC_COMBS : SECRET_COMBS;
}

/* Building a comb. The lanes hold neighbouring entries, and take steps together in Gray's order,
 * so that each step changes one sign. */

INLINE int comb_steps(int teeth) {
    return 1 << (teeth - 1 - LANE_BITS);
}

/* How many steps from `first` share an inversion. */
INLINE int steps_from(int teeth, int first) {
    const int left = comb_steps(teeth) - first;
    return left < CHUNK_GROUPS ? left : CHUNK_GROUPS;
}

/* The entry in lane 0 at this step. */
INLINE int entry_at_step(int step) {
    return (step ^ (step >> 1)) << LANE_BITS;
}

/* The row whose sign changes on the way to a step other than 0. */
INLINE int row_before_step(int step) {
    return LANE_BITS + __builtin_ctz(step);
}

/* The lanes where this row's sign is -1 at this step. */
NOINLINE vmask negative_at_step(int teeth, int step, int row) {
    unsigned lanes = 0;
    for (int lane = 0; lane < VEC_LANES && row < teeth - 1; lane++) {
        lanes |= (~(unsigned)(entry_at_step(step) + lane) >> row & 1) << lane;
    }
    return vmask_from_bits(lanes);
}

/* Writes coordinate c of this step's entries. A secret comb takes the limbs as they are. */
NOINLINE void comb_store(void *table, int teeth, int comb, int step, int c, const fe *value) {
    const int first = entry_at_step(step);
    uint64_t lanes[VEC_LANES];
    if (teeth == SECRET_TEETH) {
        for (int i = 0; i < FE_LIMBS; i++) {
            vec_store(lanes, value->ready.limb[i]);
            for (int lane = 0; lane < VEC_LANES; lane++) {
                ((secret_comb *)table)[comb].row[c][i].entry[first + lane] =
                    (lookup_word)lanes[lane];
            }
        }
        return;
    }
    vec words[FE_WORDS];
    fe held = *value;
    limbs_from_integer(&held.ready); /* fe_to_words undoes this, which keeps Montgomery's form */
    fe_to_words(words, &held);
    for (int w = 0; w < FE_WORDS; w++) {
        vec_store(lanes, words[w]);
        for (int lane = 0; lane < VEC_LANES; lane++) {
            ((public_comb *)table)[comb].entry[first + lane].word[c][w] = lanes[lane];
        }
    }
}

/* Summing products. A term is one comb with its square of signs. The slots of a job share its terms
 * out, and a round is one term for each slot. */

typedef struct {
    vec signs;
    const uint8_t *comb[VEC_LANES];
    unsigned idle; /* a bit for each lane that has no term here; its comb is valid all the same */
} comb_round;

typedef struct {
    comb_round round[MOST_TERMS];
    int rounds;
    int terms;
    int teeth;
} comb_plan;

INLINE void comb_plan_start(comb_plan *plan, int teeth) {
    plan->terms = 0;
    plan->teeth = teeth;
}

/* Adds to the plan, or subtracts from it, each job's scalar times the point of its table. Both k
 * and n - k must fit the combs. `tables` has an entry for each job of the group alone. */
NOINLINE void comb_plan_add(comb_plan *plan, group jobs, const void *const *tables,
                            const scalar *scalars, bool subtract) {
    const int area = plan->teeth * plan->teeth;
    const int combs = comb_count(plan->teeth);
    const size_t comb_bytes =
        plan->teeth == PUBLIC_TEETH ? sizeof(public_comb) : sizeof(secret_comb);
    vec k[FE_WORDS];
    const vmask opposite = load_odd_or_opposite(&COMB_ORDER, k, jobs, scalars);
    const vec flip = vec_select(subtract ? vmask_not(opposite) : opposite,
                                vec_splat(UINT64_MAX >> (64 - area)), vec_zero());
    for (int comb = 0; comb < combs; comb++, plan->terms++) {
        const int part = plan->terms & (group_slots(jobs) - 1);
        comb_round *round = &plan->round[plan->terms >> jobs.slot_bits];
        const vec top = vec_splat((uint64_t)(comb == combs - 1) << (area - 1));
        const vec signs =
            vec_xor(vec_or(vec_bit_field(k, FE_WORDS, (comb * area) + 1, area), top), flip);
        /* This slot and the later ones take the term; those stay idle until they get their own. */
        unsigned taken = 0;
        round->idle = 0;
        for (int lane = 0; lane < VEC_LANES; lane++) {
            const size_t job = (size_t)lane >> jobs.slot_bits;
            const int slot = lane & (group_slots(jobs) - 1);
            if (slot >= part) {
                round->comb[lane] =
                    (const uint8_t *)tables[job < jobs.jobs ? job : 0] + (comb * comb_bytes);
                round->idle |= (unsigned)(slot > part) << lane;
                taken |= 1U << lane;
            }
        }
        round->signs = part == 0 ? signs : vec_select(vmask_from_bits(taken), signs, round->signs);
        plan->rounds = (plan->terms >> jobs.slot_bits) + 1;
    }
}

/* The plan for a B + b P, or a B - b P, where each job has a public table of its own P. */
INLINE void comb_plan_double(comb_plan *plan, group jobs, const void *base_combs, const scalar *a,
                             const void *const *tables, const scalar *b, bool subtract) {
    const void *bases[VEC_LANES];
    FOR_RANGE (lane, VEC_LANES) {
        bases[lane] = base_combs;
    }
    comb_plan_start(plan, PUBLIC_TEETH);
    comb_plan_add(plan, jobs, bases, a, false);
    comb_plan_add(plan, jobs, tables + jobs.first, b, subtract);
}

/* The entry that a column chooses, and the lanes where it is to be negated. */
INLINE vec comb_entry(vmask *negative, const comb_round *round, int teeth, int column) {
    const vec signs = vec_shr(round->signs, column);
    vec digit = vec_zero();
    FOR_RANGE (row, teeth) {
        digit = vec_or(digit, vec_and(vec_shr(signs, row * (teeth - 1)), vec_splat(1U << row)));
    }
    return digit_entry(negative, digit, teeth);
}

/* Both finders fill in the coordinates, and return the lanes where the entry is to be negated. */
typedef vmask comb_finder(fe_loose *const *coordinates, const comb_round *round, int column);

NOINLINE vmask comb_find_vartime(fe_loose *const *coordinates, const comb_round *round,
                                 int column) {
    vmask negative;
    uint64_t entries[VEC_LANES];
    const uint8_t *rows[VEC_LANES];
    vec_store(entries, comb_entry(&negative, round, PUBLIC_TEETH, column));
    FOR_RANGE (lane, VEC_LANES) {
        rows[lane] = round->comb[lane] + (entries[lane] * sizeof(public_entry));
    }
    FOR_RANGE (c, BASE_COORDINATES) {
        vec words[FE_WORDS];
        fe_loose *out = coordinates[c];
        vec_load_rows(words, rows, (size_t)8 * FE_WORDS * c, FE_WORDS);
        FOR_LIMBS (i) {
            const int bits = i + 1 < FE_LIMBS ? LIMB_BITS(i) : FE_BITS - LIMB_START(i);
            out->limb[i] = vec_bit_field(words, FE_WORDS, LIMB_START(i), bits);
        }
    }
    return negative;
}

/* Reads each of the round's different combs whole. Which lanes share one is public. */
NOINLINE vmask comb_find(fe_loose *const *coordinates, const comb_round *round, int column) {
    const unsigned all = (1U << VEC_LANES) - 1;
    vmask negative;
    lookup_index index;
    lookup_index_of(&index, comb_entry(&negative, round, SECRET_TEETH, column));
    for (unsigned left = all; left != 0;) {
        const uint8_t *address = round->comb[__builtin_ctz(left)];
        const secret_comb *comb = (const secret_comb *)address;
        unsigned sharing = 0;
        FOR_RANGE (lane, VEC_LANES) {
            sharing |= (unsigned)(round->comb[lane] == address) << lane;
        }
        for (int c = 0; c < BASE_COORDINATES; c++) {
            fe_loose found;
            FOR_LIMBS (i) {
                found.limb[i] =
                    vec_known_at_most(vec_lookup(&comb->row[c][i], &index), COMB_LIMB_MAX(i));
            }
            if (left == all) {
                loose_copy(coordinates[c], &found);
            } else {
                loose_select(coordinates[c], vmask_from_bits(sharing), &found, coordinates[c]);
            }
        }
        left &= ~sharing;
    }
    return negative;
}

#endif
