# The checks of the core; docs/internals/constant-time.md explains them.
#
#   make -j2 [all | release | msan | valgrind | twin | bounds | sanitize | tidy | clang | timing
#             | products] [ARGS='--only X25519']
#
# `all` leaves out the last three, and runs the short forms of the checks in the files
# that are included at the end. RELEASE_LIB=path checks a library that was built elsewhere.

include ../flags.mk

BUILD ?= ../build/checks
OUT := $(abspath $(BUILD))
CLANG ?= clang-22
CLANG_TIDY ?= clang-tidy-22
RELEASE_LIB ?= $(OUT)/release/libecc.a
MAKEFLAGS += --no-print-directory --output-sync=target

# The builds.
release_CC := $(CC)
msan_CC := $(CLANG)
# MemorySanitizer takes a `freeze` for initialisation, and -O2 freezes the conditions of loops.
msan_FLAGS := -O1 -gline-tables-only -DECC_CHECK_MSAN -fsanitize=memory \
	-fno-sanitize-memory-param-retval
sanitize_CC := $(CLANG)
sanitize_FLAGS := -O1 -DECC_CHECK_ASAN -fsanitize=address,undefined -fno-sanitize-recover=all
# valgrind runs the release objects, but has no AVX-512: that variant alone comes from the twin.
valgrind_CC := $(CC)
valgrind_FLAGS := -DECC_CHECK_VALGRIND
twin_CC := $(CC)
twin_MAKE := TWIN=1 VARIANTS=avx512ifma COMMON=
bounds_CC := gcc
bounds_FLAGS := -O1 -DECC_TWIN -DECC_CHECK_BOUNDS
bounds_MAKE := TWIN=1

.PHONY: all release msan valgrind twin bounds sanitize tidy clang timing products always
.SECONDARY:
all: twin valgrind msan sanitize bounds release arithmetic exhaustive emulated-quick tidy

$(OUT)/%/libecc.a: always
	@$(MAKE) -s --no-print-directory -C .. BUILD=$(@D) CC='$($*_CC)' CFLAGS='$($*_FLAGS) -Werror' $($*_MAKE)

TEST_FLAGS := $(COMMON_FLAGS) -Werror -D_GNU_SOURCE -I. -I../include -I../src
c_files = $(sort $(shell find $(1) -name '*.c'))
CORE := $(call c_files,../src)
SOURCES := $(wildcard *.c)
HEADERS := $(wildcard *.h workloads/*.h)
# $(call link,LIBRARIES)
link = $($(notdir $(@D))_CC) $(TEST_FLAGS) $($(notdir $(@D))_FLAGS) $(SOURCES) $(1) -lm -o $@ \
	-Wl,-z,now,--wrap=ecc_wipe_traces,--wrap=ecc_declassify,--wrap=ecc_cpu_has

$(OUT)/%/check: $(OUT)/%/libecc.a $(SOURCES) $(HEADERS)
	@$(call link,$<)

$(OUT)/release/check: $(RELEASE_LIB) $(SOURCES) $(HEADERS)
	@mkdir -p $(@D)
	@$(call link,$<)

$(OUT)/valgrind/check: $(OUT)/twin/libecc.a $(RELEASE_LIB) $(SOURCES) $(HEADERS)
	@mkdir -p $(@D)
	@$(call link,-Xlinker --whole-archive $< -Xlinker --no-whole-archive $(RELEASE_LIB))

# $(call catches,TEXT,COMMAND,FAULT)
catches = @./catches.sh '$(1)' $(2) --planted --only $(3)

WITHOUT_SHA := --no-sha --only ECC_SHA256

release: $(OUT)/release/check
	$< list | ./covers.py
	@$< list | sed 1d | ./catches.sh 'missing' ./covers.py
	$< agreement $(ARGS)
	$< agreement $(WITHOUT_SHA)
	$(call catches,output differs,$< agreement,WRONG_LANE)
	$< residue $(ARGS)
	$< residue $(WITHOUT_SHA)
	$(call catches,deeper than it wipes,$< residue,SHALLOW_WIPE)
	$(call catches,left on the stack,$< residue,NO_WIPE)
	$(call catches,left in a vector register,$< residue,REGISTER)
	./instructions.sh $(RELEASE_LIB)
	@$(CC) $(TEST_FLAGS) -c planted.c -o $(<D)/planted.o
	@for word in div vpgather vpscatter vpmaskmov; do \
		./catches.sh ": $$word" ./instructions.sh $(<D)/planted.o || exit; done

# $(call constant_time,COMMAND,WHAT THE TOOL SAYS OF A BRANCH,OF AN ADDRESS)
define constant_time
$(1) $(ARGS)
$(call catches,$(2),$(1),BRANCH)
$(call catches,$(3),$(1),INDEX)
$(call catches,no longer marked,$(1),DECLASSIFIED)
endef

msan: $(OUT)/msan/check
	$(call constant_time,$< constant-time --brief,use-of-uninitialized,use-of-uninitialized)
	$< constant-time $(WITHOUT_SHA)

under_valgrind = $(call constant_time,valgrind -q $< constant-time --sparse $(1),Conditional jump,Use of uninit)

valgrind: $(OUT)/valgrind/check
	$(call under_valgrind,--variant portable --variant mulx --variant avx2)

define within_bounds
$< agreement --brief $(1) $(ARGS)
$(call catches,limb bound exceeded,$< agreement,WIDE_LIMB)
endef

bounds: $(OUT)/bounds/check
	$(call within_bounds)

products: $(OUT)/bounds/check
	@$< products $(ARGS)

twin: $(OUT)/valgrind/check
	$(call under_valgrind,--variant avx512ifma)

# Full chunks run on one curve of each family, whose source the others share.
sanitize: $(OUT)/sanitize/check
	$< agreement --brief $(ARGS)
	$(if $(ARGS),$< agreement $(ARGS),for word in SHA 25519 P256; do $< agreement --only $$word || exit; done)
	$(call catches,heap-buffer-overflow,$< agreement,OVERRUN)
	$(call catches,signed integer overflow,$< agreement,OVERFLOW)

# What `release`, `valgrind` and `twin` check of one compiler's optimised code, for the other.
clang:
	@$(MAKE) release valgrind twin CC=$(CLANG) BUILD=$(OUT)/clang RELEASE_LIB=$(OUT)/clang/release/libecc.a

# What the back ends run, which leaves out the plain variant on a CPU with MULX.
TIMED = $(if $(findstring --variant,$(ARGS)),,$(shell $< choice | sed -E 's/auto=.*//; s/\w+=/--variant /g'))

timing: $(OUT)/release/check
	@$< timing --planted --only BRANCH --seconds 0.5 $(TIMED) >/dev/null
	@$< timing $(TIMED) $(ARGS)

# The mulx variant is the portable one's source.
PER_VARIANT := $(filter %_lanes.c,$(CORE))
TIDIED := portable avx2 avx512ifma
TIDY = @$(CLANG_TIDY) --quiet $(1) -- $(TEST_FLAGS)
.PHONY: layers tidy-common tidy-twin tidy-lab $(TIDIED:%=tidy-%)
tidy: layers tidy-common tidy-twin tidy-lab $(TIDIED:%=tidy-%)

# Schemes reach a curve through curve/ops alone, and templates name no field and no curve.
TEMPLATES := common edwards montgomery weierstrass
layers:
	@grep -rP 'include "curve/(?!ops/)' ../src/scheme; test $$? = 1
	@grep -rP '(?x) include\ "(generated/ | field/\w+/ | curve/(?!ops/ $(TEMPLATES:%=|%/)))' \
		$(TEMPLATES:%=../src/curve/%); test $$? = 1

tidy-common:
	$(call TIDY,$(filter-out $(PER_VARIANT),$(CORE)) $(SOURCES) $(DIFFERENTIAL))
	$(call TIDY,arithmetic/subject.c) $(FLAGS_portable) $(call subject_flags,p25519)

$(TIDIED:%=tidy-%): tidy-%:
	$(call TIDY,$(PER_VARIANT)) $(FLAGS_$*) $(ISA_$*)

tidy-lab:
	$(call TIDY,$(call c_files,../lab/src)) $(FLAGS_portable) -I../lab/include -I../lab/src

tidy-twin:
	$(call TIDY,$(filter %/curve25519_lanes.c,$(CORE))) $(FLAGS_avx512ifma) -DECC_TWIN

include arithmetic/rules.mk exhaustive/rules.mk other_cpus.mk
