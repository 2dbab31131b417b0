# Read by the Makefile and by build.rs: keep to NAME := words.
#
# Every NAME_lanes.c under src is compiled once for each variant of the target, with that variant's
# flags. Every other C file there is compiled once and runs on any CPU.

# Frames span many pages, so without probes a thread short of stack could step over its guard.
# gcc takes every array that is filled to a run-time length for uninitialised; MemorySanitizer
# checks those instead.
COMMON_FLAGS := -std=c11 -O2 -fno-strict-aliasing -fstack-clash-protection -Wall -Wextra -Wshadow -Wvla -Wno-psabi -Wno-unknown-warning-option -Wno-maybe-uninitialized

# gcc orders instructions before register allocation only on request, and its automatic
# vectorizer slows the scalar field code.
GCC_LANE_FLAGS := -fschedule-insns -fsched-pressure -fno-tree-vectorize
# That of clang turns loops over lanes into gathers and scatters.
CLANG_LANE_FLAGS := -fno-vectorize -fno-slp-vectorize

VARIANTS_x86_64 := portable mulx avx2 avx512ifma
VARIANTS_aarch64 := portable neon
VARIANTS_other := portable

FLAGS_portable := -DECC_VARIANT=portable -DECC_PORTABLE
FLAGS_mulx := -DECC_VARIANT=mulx -DECC_PORTABLE
FLAGS_avx2 := -DECC_VARIANT=avx2 -DECC_AVX2
FLAGS_avx512ifma := -DECC_VARIANT=avx512ifma -DECC_AVX512IFMA
FLAGS_neon := -DECC_VARIANT=neon -DECC_NEON

# Left out of a twin build, which runs the vector code in plain C.
ISA_portable :=
ISA_mulx := -mbmi -mbmi2 -madx
ISA_avx2 := -mbmi -mbmi2 -mavx2
ISA_avx512ifma := -mbmi -mbmi2 -madx -mavx512f -mavx512vl -mavx512bw -mavx512dq -mavx512vbmi -mavx512ifma -mtune=icelake-server -mprefer-vector-width=512
ISA_neon :=
