#include "base/cpu.h"

#ifdef __x86_64__

#include <cpuid.h>
#include <stdatomic.h>
#include <stdint.h>

#define FEATURES_KNOWN (1U << 31)
#define XCR0_YMM 0x06U
#define XCR0_ZMM 0xe6U

static bool has_all(uint32_t word, uint32_t bits) {
    return (word & bits) == bits;
}

static uint32_t saved_register_state(void) {
    uint32_t low = 0;
    uint32_t high = 0;
    __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
    return low;
}

static uint32_t detect(void) {
    uint32_t eax = 0;
    uint32_t ebx = 0;
    uint32_t ecx = 0;
    uint32_t edx = 0;
    __get_cpuid(1, &eax, &ebx, &ecx, &edx);
    const uint32_t state = has_all(ecx, bit_OSXSAVE | bit_AVX) ? saved_register_state() : 0;
    uint32_t features = has_all(state, XCR0_YMM) ? CPU_AVX : 0;
    if (has_all(ecx, bit_PCLMUL)) {
        features |= CPU_PCLMUL;
    }
    if (!__get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx)) {
        return features;
    }
    if (has_all(ebx, bit_BMI | bit_BMI2 | bit_ADX)) {
        features |= CPU_MULX;
    }
    if (has_all(features, CPU_AVX) && has_all(ebx, bit_BMI | bit_BMI2 | bit_AVX2)) {
        features |= CPU_AVX2;
    }
    if (has_all(state, XCR0_ZMM) && has_all(ebx, bit_AVX512F | bit_AVX512VL)) {
        features |= CPU_AVX512;
    }
    if (has_all(features, CPU_MULX | CPU_AVX2 | CPU_AVX512) &&
        has_all(ecx, bit_AVX512VBMI | bit_AVX512VBMI2) &&
        has_all(ebx, bit_AVX512BW | bit_AVX512DQ | bit_AVX512IFMA)) {
        features |= CPU_AVX512IFMA;
    }
    if (has_all(ebx, bit_SHA)) {
        features |= CPU_SHA;
    }
    if (has_all(features, CPU_AVX | CPU_PCLMUL) && has_all(ecx, bit_VPCLMULQDQ)) {
        features |= CPU_VPCLMUL;
    }
    return features;
}

bool ecc_cpu_has(cpu_feature feature) {
    /* CPUID traps under a hypervisor. Threads that race here store the same value. */
    static atomic_uint cached;
    uint32_t features = atomic_load_explicit(&cached, memory_order_relaxed);
    if (features == 0) {
        features = detect() | FEATURES_KNOWN;
        atomic_store_explicit(&cached, features, memory_order_relaxed);
    }
    return has_all(features, feature);
}

#else

bool ecc_cpu_has(cpu_feature feature) {
    (void)feature;
    return false;
}

#endif
