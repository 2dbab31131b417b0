/* Keccak-f[1600] with the whole state in registers: 90 operations a round and no memory traffic.
 * Compilers spill under this pressure, so the registers are assigned by hand. keccak_rounds.h is
 * the twin.
 *
 * Word x + 5y is in register x + 5y. Registers 25 to 29 hold the parities of the columns, and 30
 * and 31 are scratch. In the macros, `r` is the kind of register: zmm, or ymm for four states. */
#ifndef ECC_HASH_KECCAK_AVX512_H
#define ECC_HASH_KECCAK_AVX512_H

#include "generated/hash_rounds.h"
#include "hash/keccak.h"

/* clang-format off */
#define REG(r, n) "%%" #r #n
#define COPY(r, to, from) "vmovdqa64 " REG(r, from) "," REG(r, to) "\n"
#define ROTATE(r, to, from, bits) "vprolq $" #bits "," REG(r, from) "," REG(r, to) "\n"
#define LOGIC(r, table, a, b, c) "vpternlogq $" #table "," REG(r, c) "," REG(r, b) "," REG(r, a) "\n"
#define XOR3(r, a, b, c) LOGIC(r, 0x96, a, b, c)

#define PARITY(r, to, a, b, c, d, e) COPY(r, to, a) XOR3(r, to, b, c) XOR3(r, to, d, e)

#define THETA(r, left, right, a, b, c, d, e) ROTATE(r, 30, right, 1)                               \
    XOR3(r, a, left, 30) XOR3(r, b, left, 30) XOR3(r, c, left, 30) XOR3(r, d, left, 30)            \
    XOR3(r, e, left, 30)

#define CHI(r, a, b, c, d, e) COPY(r, 30, a) COPY(r, 31, b)                                        \
    LOGIC(r, 0xd2, a, b, c) LOGIC(r, 0xd2, b, c, d) LOGIC(r, 0xd2, c, d, e)                        \
    LOGIC(r, 0xd2, d, e, 30) LOGIC(r, 0xd2, e, 30, 31)

/* pi is one cycle through all words but the first. Each rotation of rho writes to the register that
 * the one before has read, so pi costs one copy. */
#define RHO_PI(r) COPY(r, 31, 1)                                                                   \
    ROTATE(r, 1, 6, 44) ROTATE(r, 6, 9, 20) ROTATE(r, 9, 22, 61) ROTATE(r, 22, 14, 39)             \
    ROTATE(r, 14, 20, 18) ROTATE(r, 20, 2, 62) ROTATE(r, 2, 12, 43) ROTATE(r, 12, 13, 25)          \
    ROTATE(r, 13, 19, 8) ROTATE(r, 19, 23, 56) ROTATE(r, 23, 15, 41) ROTATE(r, 15, 4, 27)          \
    ROTATE(r, 4, 24, 14) ROTATE(r, 24, 21, 2) ROTATE(r, 21, 8, 55) ROTATE(r, 8, 16, 45)            \
    ROTATE(r, 16, 5, 36) ROTATE(r, 5, 3, 28) ROTATE(r, 3, 18, 21) ROTATE(r, 18, 17, 15)            \
    ROTATE(r, 17, 11, 10) ROTATE(r, 11, 7, 6) ROTATE(r, 7, 10, 3) ROTATE(r, 10, 31, 1)

#define ROUND(r, lanes)                                                                            \
    PARITY(r, 25, 0, 5, 10, 15, 20) PARITY(r, 26, 1, 6, 11, 16, 21)                                \
    PARITY(r, 27, 2, 7, 12, 17, 22) PARITY(r, 28, 3, 8, 13, 18, 23)                                \
    PARITY(r, 29, 4, 9, 14, 19, 24)                                                                \
    THETA(r, 29, 26, 0, 5, 10, 15, 20) THETA(r, 25, 27, 1, 6, 11, 16, 21)                          \
    THETA(r, 26, 28, 2, 7, 12, 17, 22) THETA(r, 27, 29, 3, 8, 13, 18, 23)                          \
    THETA(r, 28, 25, 4, 9, 14, 19, 24)                                                             \
    RHO_PI(r)                                                                                      \
    CHI(r, 0, 1, 2, 3, 4) CHI(r, 5, 6, 7, 8, 9) CHI(r, 10, 11, 12, 13, 14)                         \
    CHI(r, 15, 16, 17, 18, 19) CHI(r, 20, 21, 22, 23, 24)                                          \
    "vpxorq (%[constant])%{1to" #lanes "%}," REG(r, 0) "," REG(r, 0) "\n"

#define EACH_WORD(instruction)                                                                     \
    ".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24\n"                    \
    instruction "\n.endr\n"

#define KECCAK_ROUNDS(r, lanes)                                                                    \
    NOINLINE void keccak_rounds_x##lanes(keccak_state *state) {                                    \
        const uint64_t *constant = KECCAK_ROUND_CONSTANTS;                                         \
        __asm__ volatile(                                                                          \
            EACH_WORD("vmovdqa64 64*\\n(%[state]),%%" #r "\\n")                                    \
            ".p2align 6\n1:\n" ROUND(r, lanes)                                                     \
            "add $8,%[constant]\ncmp %[end],%[constant]\njne 1b\n"                                 \
            EACH_WORD("vmovdqa64 %%" #r "\\n,64*\\n(%[state])") "vzeroupper"                       \
            : [constant] "+&r"(constant)                                                           \
            : [state] "r"(state), [end] "r"(constant + COUNT_OF(KECCAK_ROUND_CONSTANTS))           \
            : "memory", "cc", "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7",      \
              "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15", "xmm16",       \
              "xmm17", "xmm18", "xmm19", "xmm20", "xmm21", "xmm22", "xmm23", "xmm24", "xmm25",     \
              "xmm26", "xmm27", "xmm28", "xmm29", "xmm30", "xmm31");                               \
    }

KECCAK_ROUNDS(zmm, 8)
KECCAK_ROUNDS(ymm, 4)
/* clang-format on */

#endif
