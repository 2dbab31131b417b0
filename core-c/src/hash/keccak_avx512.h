/* Keccak-f[1600] with the whole state in registers: 95 operations a round and no memory traffic.
 * Compilers spill under this pressure, so the registers are assigned by hand. keccak_rounds.h is
 * the twin.
 *
 * Word x + 5y is in register x + 5y. The other seven are scratch. In the macros, `r` is the kind
 * of register: zmm, or ymm for four states. */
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
#define XOR(r, to, from) "vpxorq " REG(r, from) "," REG(r, to) "," REG(r, to) "\n"

/* Leaves what theta adds to the columns in registers 30, 31, 28, 29 and 25. */
#define THETA(r)                                                                                   \
    COPY(r, 25, 0) XOR3(r, 25, 5, 10) COPY(r, 26, 1) XOR3(r, 26, 6, 11)                            \
    COPY(r, 27, 2) XOR3(r, 27, 7, 12) COPY(r, 28, 3) XOR3(r, 28, 8, 13)                            \
    COPY(r, 29, 4) XOR3(r, 29, 9, 14)                                                              \
    XOR3(r, 25, 15, 20) XOR3(r, 26, 16, 21) XOR3(r, 27, 17, 22) XOR3(r, 28, 18, 23)                \
    XOR3(r, 29, 19, 24)                                                                            \
    ROTATE(r, 30, 26, 1) XOR(r, 30, 29) ROTATE(r, 31, 27, 1) XOR(r, 31, 25)                        \
    ROTATE(r, 25, 25, 1) XOR(r, 25, 28) ROTATE(r, 28, 28, 1) XOR(r, 28, 26)                        \
    ROTATE(r, 29, 29, 1) XOR(r, 29, 27)

#define RHO(r, word, bits) ROTATE(r, word, word, bits)

#define CHI(r, a, b, c, d, e) COPY(r, 26, a) COPY(r, 27, b)                                        \
    LOGIC(r, 0xd2, a, b, c) LOGIC(r, 0xd2, b, c, d) LOGIC(r, 0xd2, c, d, e)                        \
    LOGIC(r, 0xd2, d, e, 26) LOGIC(r, 0xd2, e, 26, 27)

/* One cycle through all words but the first. The CPU renames registers, and executes nothing. */
#define PI(r) COPY(r, 26, 1)                                                                       \
    COPY(r, 1, 6) COPY(r, 6, 9) COPY(r, 9, 22) COPY(r, 22, 14) COPY(r, 14, 20) COPY(r, 20, 2)      \
    COPY(r, 2, 12) COPY(r, 12, 13) COPY(r, 13, 19) COPY(r, 19, 23) COPY(r, 23, 15) COPY(r, 15, 4)  \
    COPY(r, 4, 24) COPY(r, 24, 21) COPY(r, 21, 8) COPY(r, 8, 16) COPY(r, 16, 5) COPY(r, 5, 3)      \
    COPY(r, 3, 18) COPY(r, 18, 17) COPY(r, 17, 11) COPY(r, 11, 7) COPY(r, 7, 10) COPY(r, 10, 26)

/* The words that pi will put in one row go through theta and rho together, and through chi while
 * the next row's rotate: only half the pipes can rotate. On Zen 5 a round takes 31 cycles so, and 41
 * with each step done for the whole state. */
#define ROUND(r, lanes) THETA(r)                                                                   \
    XOR(r, 0, 30) XOR(r, 6, 31) XOR(r, 12, 28) XOR(r, 18, 29) XOR(r, 24, 25)                       \
    RHO(r, 6, 44) RHO(r, 12, 43) RHO(r, 18, 21) RHO(r, 24, 14)                                     \
    XOR(r, 3, 29) XOR(r, 9, 25) XOR(r, 10, 30) XOR(r, 16, 31) XOR(r, 22, 28)                       \
    RHO(r, 3, 28) RHO(r, 9, 20) RHO(r, 10, 3) RHO(r, 16, 45) RHO(r, 22, 61)                        \
    CHI(r, 0, 6, 12, 18, 24)                                                                       \
    XOR(r, 1, 31) XOR(r, 7, 28) XOR(r, 13, 29) XOR(r, 19, 25) XOR(r, 20, 30)                       \
    RHO(r, 1, 1) RHO(r, 7, 6) RHO(r, 13, 25) RHO(r, 19, 8) RHO(r, 20, 18)                          \
    CHI(r, 3, 9, 10, 16, 22)                                                                       \
    XOR(r, 4, 25) XOR(r, 5, 30) XOR(r, 11, 31) XOR(r, 17, 28) XOR(r, 23, 29)                       \
    RHO(r, 4, 27) RHO(r, 5, 36) RHO(r, 11, 10) RHO(r, 17, 15) RHO(r, 23, 56)                       \
    CHI(r, 1, 7, 13, 19, 20)                                                                       \
    XOR(r, 2, 28) XOR(r, 8, 29) XOR(r, 14, 25) XOR(r, 15, 30) XOR(r, 21, 31)                       \
    RHO(r, 2, 62) RHO(r, 8, 55) RHO(r, 14, 39) RHO(r, 15, 41) RHO(r, 21, 2)                        \
    CHI(r, 4, 5, 11, 17, 23)                                                                       \
    CHI(r, 2, 8, 14, 15, 21)                                                                       \
    PI(r)                                                                                          \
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
