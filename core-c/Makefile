# Builds the core alone as a C library.
#
#   make [BUILD=dir] [CC=clang] [TWIN=1] [CFLAGS=...]
#
# TWIN=1 runs the vector back ends in plain C, on any CPU.

include flags.mk

BUILD ?= build
ARCH := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine)))
VARIANTS := $(or $(VARIANTS_$(ARCH)),$(VARIANTS_other))
LANE_FLAGS := $(if $(findstring clang,$(shell $(CC) --version)),$(CLANG_LANE_FLAGS),$(GCC_LANE_FLAGS))
COMPILE = $(CC) $(COMMON_FLAGS) -Iinclude -Isrc -fPIC -MMD $(if $(TWIN),-DECC_TWIN) $(CFLAGS)

SOURCES := $(sort $(shell find src -name '*.c'))
PER_VARIANT := $(filter %_lanes.c,$(SOURCES))
COMMON := $(filter-out $(PER_VARIANT),$(SOURCES))
OBJECTS := $(COMMON:src/%.c=$(BUILD)/common/%.o) \
	$(foreach variant,$(VARIANTS),$(PER_VARIANT:src/%.c=$(BUILD)/$(variant)/%.o))

.PHONY: all clean
all: $(BUILD)/libecc.a

# Appending keeps members that share a file name.
$(BUILD)/libecc.a: $(OBJECTS)
	rm -f $@
	$(AR) qcs $@ $^

$(BUILD)/common/%.o: src/%.c flags.mk
	@mkdir -p $(@D)
	$(COMPILE) -c $< -o $@

define variant_rule
$(BUILD)/$(1)/%.o: src/%.c flags.mk
	@mkdir -p $$(@D)
	$$(COMPILE) $(FLAGS_$(1)) $(if $(TWIN),,$(ISA_$(1)) $(LANE_FLAGS)) -c $$< -o $$@
endef
$(foreach variant,$(VARIANTS),$(eval $(call variant_rule,$(variant))))

clean:
	rm -rf $(BUILD)

include install.mk
-include $(OBJECTS:.o=.d)
