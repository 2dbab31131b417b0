/* Compiler directives, for gcc and clang. */
#ifndef ECC_BASE_COMPILER_H
#define ECC_BASE_COMPILER_H

/* Inlining is what turns constant arguments (a spread, a limb index) into straight-line code. A
 * twin or sanitizer build checks logic, not speed, and compiles many times faster without it. */
#if defined(ECC_TWIN) || defined(ECC_CHECK_MSAN) || defined(ECC_CHECK_ASAN)
#define INLINE static inline __attribute__((unused))
#define UNROLL
#else
#define INLINE static inline __attribute__((always_inline, unused))
#ifdef __clang__
#define UNROLL _Pragma("clang loop unroll(full)")
#pragma clang diagnostic ignored "-Wpass-failed"
#else
#define UNROLL _Pragma("GCC unroll 64")
#endif
#endif

#define NOINLINE static __attribute__((noinline, unused))

/* A fully unrolled loop over [0, count). */
#define FOR_RANGE(i, count)                                                                        \
    UNROLL                                                                                         \
    for (int(i) = 0; (i) < (count); (i)++)

/* Makes the optimiser forget what it knows of a public integer or pointer. */
#define HIDE(variable) __asm__("" : "+r"(variable))

/* Keeps gcc's scheduler from moving instructions past this point. */
#define KEEP_ORDER() __asm__ volatile("")

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#define PASTE_(a, b) a##b
#define PASTE(a, b) PASTE_(a, b)

__extension__ typedef unsigned __int128 uint128;
__extension__ typedef __int128 int128;

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the core needs a little-endian target");

#endif
