/* Marks the secrets as uninitialised, so that MemorySanitizer or valgrind reports any branch or
 * address that depends on them. */
#include "base/secret.h"
#include "checks.h"

#if defined(ECC_CHECK_MSAN)

#include <sanitizer/msan_interface.h>

#define UNPOISON __msan_unpoison

static void poison(const region *part) {
    __msan_poison(part->bytes, part->len);
}

static bool is_poisoned(const region *part) {
    return __msan_test_shadow(part->bytes, part->len) >= 0;
}

/* MemorySanitizer ends the program itself. */
static bool tool_has_complained(void) {
    return false;
}

#elif defined(ECC_CHECK_VALGRIND)

#include <valgrind/memcheck.h>

#define UNPOISON(bytes, len) (void)VALGRIND_MAKE_MEM_DEFINED(bytes, len)

static void poison(const region *part) {
    (void)VALGRIND_MAKE_MEM_UNDEFINED(part->bytes, part->len);
}

static bool is_poisoned(const region *part) {
    uint8_t any = 0;
    for (size_t i = 0; i < part->len; i++) {
        uint8_t undefined = 0;
        (void)VALGRIND_GET_VBITS(part->bytes + i, &undefined, 1);
        any |= undefined;
    }
    return any != 0;
}

static bool tool_has_complained(void) {
    return VALGRIND_COUNT_ERRORS > 0;
}

#else

#define UNPOISON(bytes, len) ((void)(bytes), (void)(len))

static void poison(const region *part) {
    (void)part;
}

static bool is_poisoned(const region *part) {
    (void)part;
    return false;
}

static bool tool_has_complained(void) {
    return false;
}

#endif

void WRAPPED(ecc_declassify)(const void *bytes, size_t len) {
    UNPOISON(bytes, len);
}

static void run_poisoned(const trial *t, variant which, shape call) {
    ecc_engine engine = engine_for(which, call.max_lanes);
    for (size_t i = 0; i < t->region_count; i++) {
        declassify(t->regions[i].bytes, t->regions[i].len);
    }
    for (size_t i = 0; i < t->region_count; i++) {
        const region_kind kind = t->regions[i].kind;
        if ((kind == SECRET_INPUT || kind == FIXED_SECRET_INPUT) && in_call(&t->regions[i], call)) {
            poison(&t->regions[i]);
            if (!is_poisoned(&t->regions[i])) {
                trial_fail(t, "this check needs MemorySanitizer or valgrind");
            }
        }
    }
    trial_call(t, &engine, call.first, call.n);
    expect_statuses(t, which, call);
    if (tool_has_complained()) {
        fail_at(t, which, call, "a secret chose a branch or an address");
    }
    /* Shows that the tool followed the secrets all the way, and that none was declassified. */
    for (size_t i = 0; i < t->region_count; i++) {
        const region *part = &t->regions[i];
        if (part->kind == SECRET_OUTPUT && in_call(part, call) && !t->spoiled[part->job] &&
            !is_poisoned(part)) {
            fail_at(t, which, call, "a secret output is no longer marked");
        }
    }
}

void check_constant_time(const options *chosen, const table_row *entry) {
    if (!row_has_secrets(entry)) {
        return;
    }
    trial t;
    trial_open(&t, entry, jobs_for(chosen, entry));
    for (size_t v = 0; v < chosen->variant_count; v++) {
        shape shapes[MAX_SHAPES];
        const size_t count = shapes_for(chosen, &t, chosen->variants[v], shapes);
        for (size_t s = 0; s < count; s++) {
            run_poisoned(&t, chosen->variants[v], shapes[s]);
        }
    }
    trial_close(&t);
}
