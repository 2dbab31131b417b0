/* Chooses GLS254's instructions at run time. */
#include "curve/ops/gls254.h"

#include "base/cpu.h"

#ifdef GLS254_CLMUL

static bool may_use(const ecc_engine *engine, cpu_feature feature) {
    const bool vector = engine->variant == VARIANT_avx2 || engine->variant == VARIANT_avx512ifma;
    return vector && ecc_cpu_has(CPU_AVX2) && ecc_cpu_has(feature);
}

uint32_t ecc_gls254_widest(const ecc_engine *engine) {
    return may_use(engine, CPU_VPCLMUL) ? 4 : 1;
}

const gls254_ops *ecc_gls254_ops(chunk_shape shape) {
    const ecc_engine *engine = shape.engine;
    if (shape.lanes == 1) {
        return may_use(engine, CPU_PCLMUL) ? &ecc_gls254_x1 : &ecc_gls254_portable;
    }
    if (shape.lanes == 2) {
        return &ecc_gls254_x2;
    }
    const bool wide = engine->variant == VARIANT_avx512ifma && ecc_cpu_has(CPU_AVX512);
    return wide ? &ecc_gls254_x4_avx512 : &ecc_gls254_x4;
}

#else

uint32_t ecc_gls254_widest(const ecc_engine *engine) {
    (void)engine;
    return 1;
}

const gls254_ops *ecc_gls254_ops(chunk_shape shape) {
    (void)shape;
    return &ecc_gls254_portable;
}

#endif
