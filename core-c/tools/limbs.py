"""Cuts a prime's constants into limbs, for the generators beside this file."""

# The conditions under which a header picks the layout for each multiplier.
MADD52 = "#if defined(VEC_MADD52)"
FACTORS_32 = "#elif VEC_FACTOR_BITS == 32"
FULL_WORDS = "#elif defined(VEC_FULL_WORDS)"
FACTORS_64 = "#else"


def limb_count(p: int, radix: int) -> int:
    return -(-p.bit_length() // radix)


def layout(p: int, radix: int) -> list[str]:
    return [f"#define FE_RADIX {radix}", f"#define FE_LIMBS {limb_count(p, radix)}"]


def digits(value: int, radix: int, count: int, *, signed: bool = False) -> list[int]:
    """The last digit takes all that is left."""
    half = 2 ** (radix - 1) if signed else 0
    found = []
    for _ in range(count - 1):
        found.append((value + half) % 2**radix - half)
        value = (value - found[-1]) >> radix
    return [*found, value]


def bias(p: int, radix: int, multiple: int, borrowed: int) -> list[int]:
    """A multiple of p in which each limb has borrowed from the next."""
    limbs = digits(multiple * p, radix, limb_count(p, radix))
    for i in range(len(limbs) - 1):
        limbs[i] += borrowed << radix
        limbs[i + 1] -= borrowed
    return limbs
