# The checks of CPUs that are not at hand, from an x86-64 machine.
#
#   make emulated          three CPUs under qemu-user, or one: emulated-baseline, -haswell, -aarch64
#   make emulated-quick    a few rows on the two x86-64 CPUs; aarch64 is only parsed
#   make emulated-icelake  the AVX-512 machine code under Bochs
#   make neon              limb bounds and constant time over plain-C lanes, and clang-tidy

CROSS_CC ?= aarch64-linux-gnu-gcc
aarch64_CC := $(CROSS_CC)

EMULATED_ROWS = --brief $(ARGS)
BASELINE := qemu-x86_64 -cpu qemu64
# qemu warns of each system feature that it lacks.
SANDY_BRIDGE := qemu-x86_64 -cpu SandyBridge,check=off
HASWELL := qemu-x86_64 -cpu Haswell,check=off
AARCH64 := qemu-aarch64 -cpu cortex-a72 -L /usr/aarch64-linux-gnu
WITHOUT_AVX2 := portable=portable auto=portable

.PHONY: emulated emulated-baseline emulated-haswell emulated-aarch64 emulated-icelake emulated-quick
emulated: emulated-baseline emulated-haswell emulated-aarch64

$(OUT)/native.digests: $(OUT)/release/check always
	@$< agreement --digests --variant portable $(EMULATED_ROWS) >$@

# $(call emulate,EMULATOR,THE VARIANT OF EACH BACK END)
emulate = @./emulate.sh $(OUT)/native.digests '$(2)' $(1) $< -- $(EMULATED_ROWS)

# Sandy Bridge has the ymm registers, but not AVX2.
emulated-baseline: $(OUT)/release/check $(OUT)/native.digests
	$(call emulate,$(BASELINE),$(WITHOUT_AVX2))
	test "$$($(SANDY_BRIDGE) $< choice)" = '$(WITHOUT_AVX2)'

# Haswell has MULX but not ADX, so it gets the plain portable variant.
emulated-haswell: $(OUT)/release/check $(OUT)/native.digests
	$(call emulate,$(HASWELL),portable=portable avx2=avx2 auto=avx2)

emulated-aarch64: export OBJDUMP := aarch64-linux-gnu-objdump
emulated-aarch64: $(OUT)/aarch64/check $(OUT)/native.digests
	$(call emulate,$(AARCH64),portable=portable neon=neon auto=portable)
	./instructions.sh $(<D)/libecc.a
	@$(CROSS_CC) $(TEST_FLAGS) -c planted.c -o $(<D)/planted.o
	@./catches.sh ': udiv' ./instructions.sh $(<D)/planted.o

$(OUT)/bochs/boot: bochs/boot.S
	@mkdir -p $(@D)
	@$(CC) -c $< -o $@.o && $(LD) -Ttext=0x7c00 -e 0x7c00 --oformat binary $@.o -o $@

bochs_CC := $(CC)
bochs_FLAGS := -static
$(OUT)/bochs/check: $(RELEASE_LIB) $(SOURCES) $(HEADERS) $(OUT)/bochs/boot
	@$(call link,$<)

emulated-icelake: EMULATED_ROWS = --sparse $(ARGS)
emulated-icelake: $(OUT)/bochs/check $(OUT)/native.digests
	@./emulate.sh $(OUT)/native.digests 'portable=mulx avx2=avx2 avx512ifma=avx512ifma auto=avx512ifma' \
		bochs/run.py $(<D)/boot $< -- $(EMULATED_ROWS) --variant avx512ifma

emulated-quick: EMULATED_ROWS = --sparse --only 25519
emulated-quick: emulated-baseline emulated-haswell
	@$(CROSS_CC) $(TEST_FLAGS) $(FLAGS_neon) -fsyntax-only $(CORE)

neon-bounds_CC := $(bounds_CC)
neon-bounds_FLAGS := $(bounds_FLAGS) -DECC_TWIN_AARCH64
neon-bounds_MAKE := TWIN=1 ARCH=aarch64
neon-valgrind_CC := $(CC)
neon-valgrind_FLAGS := $(valgrind_FLAGS) -DECC_TWIN_AARCH64
neon-valgrind_MAKE := TWIN=1 ARCH=aarch64

.PHONY: neon neon-bounds neon-valgrind neon-tidy
neon: neon-bounds neon-valgrind neon-tidy

neon-bounds: $(OUT)/neon-bounds/check
	$(call within_bounds,--variant neon)

neon-valgrind: $(OUT)/neon-valgrind/check
	$(call under_valgrind,--variant neon)

neon-tidy:
	$(call TIDY,$(PER_VARIANT)) $(FLAGS_neon) --target=aarch64-linux-gnu
