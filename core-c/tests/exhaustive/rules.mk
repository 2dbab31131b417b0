# The Weierstrass templates on tiny curves, for all inputs: with a = -3 and a = 0, on two plain-C
# lanes. `law` takes every pair of points, and `multiples` every scalar of a larger curve.

TINY_CURVES := law-a3 law-a0 multiples-a3 multiples-a0
TINY_FLAGS := $(TEST_FLAGS) -O1 -Wno-unused-function -DECC_TWIN $(FLAGS_neon)

.PHONY: exhaustive $(TINY_CURVES:%=exhaustive-%)
exhaustive: $(TINY_CURVES:%=exhaustive-%)

$(TINY_CURVES:%=exhaustive-%): exhaustive-%:
	@mkdir -p $(OUT)/$@
	@exhaustive/curves.py $* $(OUT)/$@
	@$(CC) $(TINY_FLAGS) -I$(OUT)/$@ exhaustive/$(firstword $(subst -, ,$*)).c \
		../src/field/inverse.c -o $(OUT)/$@/check
	@$(OUT)/$@/check
