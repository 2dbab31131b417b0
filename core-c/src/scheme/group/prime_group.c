#include "scheme/group/prime_group.h"

static const prime_group *group_of(ecc_group_id id) {
    /* clang-format off */
    static const prime_group GROUPS[] = {
        [ECC_GROUP_RISTRETTO255] = {VARIANTS_OF(ristretto255_elements), {32, 32, 64, 64}, false,
                                    HASH_SHA512, 64, TEXT("ristretto255-SHA512"), 72 * KIB},
        [ECC_GROUP_DECAF448] = {VARIANTS_OF(decaf448_elements), {56, 56, 64, 64}, false,
                                HASH_SHAKE256, 112, TEXT("decaf448-SHAKE256"), 100 * KIB},
        [ECC_GROUP_P256] = {VARIANTS_OF(p256_elements), {32, 33, 48, 32}, true,
                            HASH_SHA256, 96, TEXT("P256-SHA256"), 90 * KIB},
        [ECC_GROUP_P384] = {VARIANTS_OF(p384_elements), {48, 49, 72, 48}, true,
                            HASH_SHA384, 144, TEXT("P384-SHA384"), 110 * KIB},
        [ECC_GROUP_P521] = {VARIANTS_OF(p521_elements), {66, 67, 98, 64}, true,
                            HASH_SHA512, 196, TEXT("P521-SHA512"), 130 * KIB},
    };
    /* clang-format on */
    return (size_t)id < COUNT_OF(GROUPS) ? &GROUPS[id] : NULL;
}

ecc_group_sizes ecc_group_sizes_of(ecc_group_id id) {
    const prime_group *group = group_of(id);
    return group ? group->sizes : (ecc_group_sizes){0};
}

void ecc_group_kernel_run(ecc_engine *engine, const kernel *entry, ecc_group_id id,
                          size_t own_stack_bytes, void *jobs, size_t n) {
    const prime_group *group = group_of(id);
    ecc_kernel_run(engine, entry, group, group ? group->stack_bytes + own_stack_bytes : 0, jobs, n);
}

/* Copies an integer between the group's byte order and little-endian. */
static void copy_integer(const prime_group *group, uint8_t *to, const uint8_t *from, size_t len) {
    if (!group->is_sec1) {
        memcpy(to, from, len);
        return;
    }
    for (size_t i = 0; i < len; i++) {
        to[i] = from[len - 1 - i];
    }
}

uint64_t ecc_group_read_scalar(const prime_group *group, scalar *out, const uint8_t *bytes) {
    const modulus *order = group->variants[VARIANT_portable]->order;
    scalar difference;
    *out = SCALAR_ZERO;
    copy_integer(group, (uint8_t *)out->word, bytes, group->sizes.scalar);
    return mask_from_bit(words_sub(SCALAR_MAX_WORDS, &difference, out, &order->value));
}

void ecc_group_write_scalar(const prime_group *group, uint8_t *bytes, const scalar *a) {
    copy_integer(group, bytes, (const uint8_t *)a->word, group->sizes.scalar);
}

static uint64_t mask_if_zero_scalar(const scalar *a) {
    uint64_t any = 0;
    FOR_RANGE (w, SCALAR_MAX_WORDS) {
        any |= a->word[w];
    }
    return mask_if_zero(any);
}

bool ecc_group_is_key(const prime_group *group, const uint8_t *bytes) {
    scalar key;
    const uint64_t reduced = ecc_group_read_scalar(group, &key, bytes);
    /* Public: a scalar out of range is refused. */
    return declassify_mask(reduced & ~mask_if_zero_scalar(&key));
}

ecc_status ecc_group_check_key(const prime_group *group, ecc_bytes private_key) {
    if (private_key.len != group->sizes.scalar) {
        return ECC_PRIVATE_KEY_LENGTH;
    }
    return ecc_group_is_key(group, private_key.data) ? ECC_OK : ECC_INVALID_PRIVATE_KEY;
}

/* The integer is low + high R, with R as in `modulus`. */
void ecc_group_reduce(const group_call *call, scalar *out, const uint8_t *random) {
    const modulus *order = call->ops->order;
    uint64_t words[2 * SCALAR_MAX_WORDS] = {0};
    scalar low;
    scalar high;
    copy_integer(call->group, (uint8_t *)words, random, call->group->sizes.random);
    memcpy(low.word, words, sizeof low.word);
    memcpy(high.word, words + order->words, sizeof high.word);
    *out = SCALAR_ZERO;
    call->ops->mul_add(out, &SCALAR_ONE, &low, &SCALAR_ZERO);
    call->ops->mul_add(out, &order->r, &high, out);
}

/* Montgomery's trick. A zero is swapped for one on the way, or it would spoil the others. */
void ecc_group_invert_all(const group_call *call, scalar *const *values, size_t n) {
    if (n == 0) {
        return;
    }
    scalar before[CHUNK_JOBS];
    uint64_t was_zero[CHUNK_JOBS];
    scalar running = SCALAR_ONE;
    for (size_t i = 0; i < n; i++) {
        was_zero[i] = mask_if_zero_scalar(values[i]);
        values[i]->word[0] |= was_zero[i] & 1;
        before[i] = running;
        call->ops->mul_add(&running, &running, values[i], &SCALAR_ZERO);
    }
    ecc_scalar_invert(call->ops->order, &running, &running);
    for (size_t i = n; i-- > 0;) {
        const scalar value = *values[i];
        call->ops->mul_add(values[i], &running, &before[i], &SCALAR_ZERO);
        values[i]->word[0] &= ~was_zero[i];
        call->ops->mul_add(&running, &running, &value, &SCALAR_ZERO);
    }
}
