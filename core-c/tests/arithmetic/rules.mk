# Field and scalar arithmetic against GMP: a program for each variant, with that variant's flags.
#
#   make arithmetic [OPERATIONS=20000] [SEED=1]    the variants that this CPU prefers
#   make arithmetic-long                           every variant

OPERATIONS ?= 20000
SEED ?= 1

# A variant that this CPU cannot run is checked through its twin.
or_twin = $(if $(shell grep -m1 -ow $(2) /proc/cpuinfo),$(1),$(1)-twin)
SCALAR_VARIANT := $(patsubst mulx-twin,portable,$(call or_twin,mulx,adx))
SHORT_RUN := $(SCALAR_VARIANT) $(call or_twin,avx2,avx2) $(call or_twin,avx512ifma,avx512ifma)
LONG_RUN := $(sort portable $(SHORT_RUN) $(call or_twin,neon,asimd))

LANE_FLAGS := $(if $(findstring clang,$(shell $(CC) --version)),$(CLANG_LANE_FLAGS),$(GCC_LANE_FLAGS))
variant_flags = $(FLAGS_$(1:-twin=)) $(if $(filter %-twin,$(1)),-DECC_TWIN,$(ISA_$(1)) $(LANE_FLAGS))
subject_flags = -DSUBJECT=subject_$(1) -DSUBJECT_$(1) -include generated/$(call constants_of,$(1)).h
constants_of = $(subst p25519,curve25519,$(subst p448,curve448,$(1)))
DIFFERENTIAL := $(filter-out %/subject.c,$(wildcard arithmetic/*.c))

$(OUT)/arithmetic/%.o: arithmetic/%.c
	@mkdir -p $(@D)
	@$(CC) $(TEST_FLAGS) -MMD -MP -c $< -o $@

define subject_rule
$(OUT)/arithmetic/%/subject$(1).o: arithmetic/subject.c ../flags.mk
	@mkdir -p $$(@D)
	@$(CC) $(TEST_FLAGS) $$(call variant_flags,$$*) $(call subject_flags,$(1)) -MMD -MP -c $$< -o $$@
endef
SUBJECTS := p25519 p448 p256 p384 p521 secp256k1
$(foreach name,$(SUBJECTS),$(eval $(call subject_rule,$(name))))
-include $(wildcard $(OUT)/arithmetic/*.d $(OUT)/arithmetic/*/*.d)
%.d: ;

$(OUT)/arithmetic/%/differential: $(foreach name,$(SUBJECTS),$(OUT)/arithmetic/%/subject$(name).o) \
		$(DIFFERENTIAL:%.c=$(OUT)/%.o) $(RELEASE_LIB)
	@$(CC) $^ -lgmp -o $@

.PHONY: arithmetic arithmetic-long $(LONG_RUN:%=arithmetic-%)
arithmetic: $(SHORT_RUN:%=arithmetic-%)
arithmetic-long: OPERATIONS = 4000000
arithmetic-long: $(LONG_RUN:%=arithmetic-%)

$(LONG_RUN:%=arithmetic-%): arithmetic-%: $(OUT)/arithmetic/%/differential
	$< $(OPERATIONS) $(SEED)
	@./catches.sh '12 of 12 moduli failed' $< 20000 $(SEED) --planted
