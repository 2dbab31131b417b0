/* Four field elements of each job, such as a point's coordinates, at any spread.
 *
 * The spread is the number of adjacent slots that a job fills: 1, 2 or 4. Coordinate c lies in
 * vector c / spread, in the job's slot c % spread. A formula written on quads is therefore the
 * lane-wise formula at spread 1, where picking a coordinate costs nothing and each is added,
 * squared or skipped on its own, and the two- or four-way parallel formula at spread 2 or 4.
 *
 * The spread and all patterns must be constants; WITH_SPREAD makes the former one. */
#ifndef ECC_FIELD_QUAD_H
#define ECC_FIELD_QUAD_H

typedef struct {
    fe_loose vector[4];
} quad_loose;

typedef struct {
    quad_loose ready;
} quad;

/* One small number for each coordinate of a result. */
typedef uint32_t pattern;

#define EACH(c0, c1, c2, c3) ((pattern)((c0) | ((c1) << 8) | ((c2) << 16) | ((c3) << 24)))
#define AT(each, c) ((int)(((each) >> (8 * (c))) & 255))

/* In a pattern of picks, 0 to 3 name the coordinates of the first operand, and these the rest. */
#define SECOND(c) (4 + (c))
#define UNUSED 8  /* the result has no use for this coordinate */
#define NOTHING 9 /* in the right-hand terms of a sum */
#define MINUS(pick) (16 + (pick))

/* On the left of a product, this asks for a raised result (see limbs.h). On the left of a
 * difference, it says that the term is one. It has an effect only where that saves work. */
#define RAISED(pick) (32 + (pick))
#define RAISED_MARKS EACH(32, 32, 32, 32)

#ifdef FE_HAS_RAISED
_Static_assert(FE_FREE_WEIGHT == 0, "a raised value must be carried whatever its stated weight");
#define CAN_RAISE(spread) ((spread) == 1)
#else
#define CAN_RAISE(spread) ((void)(spread), false)
#define loose_raise(a) ((void)(a))
#define loose_sub_raised loose_sub
#define limbs_mul_raised limbs_mul
#define limbs_sqr_raised limbs_sqr
#endif

#define FOR_VECTORS(j, spread) FOR_RANGE (j, 4 / (spread))

INLINE int spread_of(group jobs) {
    return group_slots(jobs) < 4 ? group_slots(jobs) : 4;
}

#define WITH_SPREAD(spread, function, ...)                                                         \
    do {                                                                                           \
        if (VEC_LANES >= 4 && (spread) == 4) {                                                     \
            function(VEC_LANES >= 4 ? 4 : 1, __VA_ARGS__);                                         \
        } else if (VEC_LANES >= 2 && (spread) == 2) {                                              \
            function(VEC_LANES >= 2 ? 2 : 1, __VA_ARGS__);                                         \
        } else {                                                                                   \
            function(1, __VA_ARGS__);                                                              \
        }                                                                                          \
    } while (0)

/* One bit for each slot of a job in vector j, set where the pattern lies in [low, high]. */
INLINE unsigned parts_within(int spread, int j, pattern each, int low, int high) {
    unsigned parts = 0;
    FOR_RANGE (part, spread) {
        const int value = AT(each, (j * spread) + part);
        parts |= (unsigned)(value >= low && value <= high) << part;
    }
    return parts;
}

/* Slots named in `parts` come from `if_set`. */
INLINE void blend_parts(int spread, fe_loose *r, unsigned parts, const fe_loose *if_set,
                        const fe_loose *if_clear) {
    lane_order order = 0;
    FOR_RANGE (lane, VEC_LANES) {
        const unsigned source = lane + (((parts >> (lane % spread)) & 1) * VEC_LANES);
        order |= source << (4 * lane);
    }
    loose_permute(r, if_clear, if_set, order);
}

INLINE const fe_loose *source_vector(int spread, const quad_loose *a, const quad_loose *b,
                                     int pick) {
    return &(pick < 4 ? a : b)->vector[(pick & 3) / spread];
}

/* Vector j of the picked coordinates: an operand's own where nothing moves, or else `scratch`.
 * They come from at most two vectors, as a vector holds two coordinates or all of an operand's. */
INLINE const fe_loose *gather(int spread, int j, fe_loose *scratch, const quad_loose *a,
                              const quad_loose *b, pattern picks) {
    int first = -1;
    int second = -1;
    bool moved = false;
    lane_order order = 0;
    FOR_RANGE (lane, VEC_LANES) {
        const int part = lane % spread;
        const int pick = AT(picks, (j * spread) + part) & 15;
        int source = lane;
        if (pick < UNUSED) {
            first = first < 0 ? pick : first;
            const bool other = pick / spread != first / spread;
            second = other ? pick : second;
            source += (pick % spread) - part + (other * VEC_LANES);
        }
        moved |= source != lane;
        order |= (lane_order)source << (4 * lane);
    }
    if (!moved) {
        return source_vector(spread, a, b, first);
    }
    loose_permute(scratch, source_vector(spread, a, b, first),
                  source_vector(spread, a, b, second < 0 ? first : second), order);
    return scratch;
}

/* r may not alias an operand, here and in quad_sum and quad_mul. */
INLINE void quad_pick(int spread, quad *r, const quad *a, const quad *b, pattern picks) {
    FOR_VECTORS (j, spread) {
        if (parts_within(spread, j, picks, 0, 7)) {
            fe_loose *out = &r->ready.vector[j];
            loose_copy(out, gather(spread, j, out, &a->ready, &b->ready, picks));
        }
    }
}

/* Each coordinate is its left pick plus its right pick, which may be MINUS or NOTHING. A side whose
 * picks stay in place needs no shuffle, so callers order the terms of a sum to that end. */
INLINE void quad_sum(int spread, quad_loose *r, const quad_loose *a, const quad_loose *b,
                     pattern left, pattern right) {
    const pattern raised = CAN_RAISE(spread) ? left & RAISED_MARKS : 0;
    left &= ~RAISED_MARKS;
    FOR_VECTORS (j, spread) {
        const unsigned used = parts_within(spread, j, left, 0, 7);
        const unsigned added = parts_within(spread, j, right, 0, 7);
        const unsigned subtracted = parts_within(spread, j, right, MINUS(0), MINUS(7));
        if (!used) {
            continue;
        }
        fe_loose scratch[2];
        fe_loose term;
        fe_loose *out = &r->vector[j];
        const fe_loose *x = gather(spread, j, &scratch[0], a, b, left);
        if (!added && !subtracted) {
            loose_copy(out, x);
            continue;
        }
        const fe_loose *y = gather(spread, j, &scratch[1], a, b, right);
        if (added == used) {
            loose_add(out, x, y);
        } else if (AT(raised, j)) {
            loose_sub_raised(out, x, y);
        } else if (subtracted == used) {
            loose_sub(out, x, y);
        } else {
            loose_add(&term, x, y);
            blend_parts(spread, out, (added | subtracted) == used ? 15 : added, &term, x);
            loose_sub(&term, x, y);
            blend_parts(spread, out, subtracted, &term, out);
        }
    }
}

INLINE int heaviest(int spread, int j, pattern weights) {
    int weight = 0;
    FOR_RANGE (part, spread) {
        const int value = AT(weights, (j * spread) + part);
        weight = value > weight ? value : weight;
    }
    return weight;
}

/* Makes coordinates of these weights ready; 0 marks one that is not needed. */
INLINE void quad_ready(int spread, quad *r, const quad_loose *a, pattern weights) {
    FOR_VECTORS (j, spread) {
        if (heaviest(spread, j, weights) > 0) {
            loose_ready(&r->ready.vector[j], &a->vector[j], heaviest(spread, j, weights));
        }
    }
}

/* At spread 4 there is no second product to hide the latency of the first. */
INLINE void vector_mul(int spread, fe_loose *r, const fe_loose *a, const fe_loose *b, bool raised) {
    if (raised) {
        limbs_mul_raised(r, a, b);
    } else if (spread == 4) {
        limbs_mul_alone(r, a, b);
    } else {
        limbs_mul(r, a, b);
    }
}

/* Each coordinate is its left pick times its right pick. */
INLINE void quad_mul(int spread, quad_loose *r, const quad *a, const quad *b, pattern left,
                     pattern right) {
    const pattern raised = CAN_RAISE(spread) ? left & RAISED_MARKS : 0;
    left &= ~RAISED_MARKS;
    FOR_VECTORS (j, spread) {
        const unsigned used = parts_within(spread, j, left, 0, 7);
        if (!used) {
            continue;
        }
        fe_loose scratch[2];
        const fe_loose *x = gather(spread, j, &scratch[0], &a->ready, &b->ready, left);
        if (used & parts_within(spread, j, left ^ right, 1, 255)) {
            vector_mul(spread, &r->vector[j], x,
                       gather(spread, j, &scratch[1], &a->ready, &b->ready, right), AT(raised, j));
        } else if (AT(raised, j)) {
            limbs_sqr_raised(&r->vector[j], x);
        } else {
            limbs_sqr(&r->vector[j], x);
        }
    }
}

/* Multiplies the coordinates that have a weight by those of `factors`, in place. The others must
 * have weight 1, and where they share a vector with one of those, the factor 1. */
INLINE void quad_scale(int spread, quad_loose *a, const quad *factors, pattern weights) {
    FOR_VECTORS (j, spread) {
        if (heaviest(spread, j, weights) > 0) {
            loose_ready(&a->vector[j], &a->vector[j], heaviest(spread, j, weights));
            vector_mul(spread, &a->vector[j], &a->vector[j], &factors->ready.vector[j], false);
        }
    }
}

INLINE void quad_raise(int spread, quad_loose *a) {
    if (CAN_RAISE(spread)) {
        FOR_RANGE (c, 4) {
            loose_raise(&a->vector[c]);
        }
    }
}

/* Negates coordinate c, of weight 1, in place. */
INLINE void quad_negate_if(int spread, quad_loose *a, int c, vmask mask) {
    fe_loose *vector = &a->vector[c / spread];
    fe_loose negated;
    loose_negate(&negated, vector);
    if (spread > 1) {
        mask = vmask_within(mask, (spread == 2 ? 0x55U : 0x11U) << (c % spread));
    }
    loose_select(vector, mask, &negated, vector);
}

/* Sets at least the coordinates marked in `wanted`. */
INLINE void quad_select(int spread, quad *r, vmask mask, const quad *if_set, const quad *if_clear,
                        pattern wanted) {
    FOR_VECTORS (j, spread) {
        if (heaviest(spread, j, wanted) > 0) {
            loose_select(&r->ready.vector[j], mask, &if_set->ready.vector[j],
                         &if_clear->ready.vector[j]);
        }
    }
}

INLINE void quad_copy(int spread, quad_loose *r, const quad_loose *a) {
    FOR_VECTORS (j, spread) {
        loose_copy(&r->vector[j], &a->vector[j]);
    }
}

/* The two below convert from and to values that are the same in all slots of a job. */

INLINE void pack_at(int spread, quad *r, const fe *const coordinates[4]) {
    FOR_RANGE (c, 4) {
        fe_loose *out = &r->ready.vector[c / spread];
        const fe_loose *value = &coordinates[c]->ready;
        blend_parts(spread, out, 1U << (c % spread), value, c % spread == 0 ? value : out);
    }
}

NOINLINE void quad_pack(int spread, quad *r, const fe *c0, const fe *c1, const fe *c2,
                        const fe *c3) {
    const fe *const coordinates[4] = {c0, c1, c2, c3};
    WITH_SPREAD(spread, pack_at, r, coordinates);
}

INLINE void unpack_at(int spread, fe *coordinates, const quad_loose *a, int count) {
    FOR_RANGE (c, 4) {
        if (c < count) {
            fe_loose scratch;
            fe_carry(&coordinates[c], gather(spread, 0, &scratch, a, a, EACH(c, c, c, c)));
        }
    }
}

/* The first `count` coordinates, carried. */
NOINLINE void quad_unpack(int spread, fe *coordinates, const quad_loose *a, int count) {
    WITH_SPREAD(spread, unpack_at, coordinates, a, count);
}

#endif
