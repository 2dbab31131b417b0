/* What the CPU offers and the operating system supports. */
#ifndef ECC_BASE_CPU_H
#define ECC_BASE_CPU_H

#include <stdbool.h>

typedef enum {
    CPU_MULX = 1 << 0,       /* BMI1, BMI2 and ADX */
    CPU_AVX = 1 << 1,        /* the ymm registers exist */
    CPU_AVX2 = 1 << 2,       /* with BMI1 and BMI2 */
    CPU_AVX512 = 1 << 3,     /* F and VL: zmm16 to zmm31 and the mask registers exist */
    CPU_AVX512IFMA = 1 << 4, /* with all of the above, BW, DQ, VBMI and VBMI2 */
    CPU_SHA = 1 << 5,
    CPU_PCLMUL = 1 << 6,
    CPU_VPCLMUL = 1 << 7, /* with PCLMULQDQ, on every register width that the CPU has */
} cpu_feature;

bool ecc_cpu_has(cpu_feature feature);

#endif
