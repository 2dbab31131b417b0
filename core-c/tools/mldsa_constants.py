"""Writes src/generated/mldsa.h: ML-DSA's roots of unity, rounding and layouts of bit fields."""

from collections.abc import Sequence

from emit import write_header

Q = 2**23 - 2**13 + 1
ZETA = 1753
FIELD_WIDTHS = (4, 6, 8, 10, 18, 20, 24)
LANES = 16
# HighBits divides by 2 gamma2 with a shift, a product and another shift.
HIGH_BITS_SHIFTS = (9, 25)


def listed(values: Sequence[int], per_line: int) -> str:
    starts = range(0, len(values), per_line)
    lines = (", ".join(map(str, values[at : at + per_line])) for at in starts)
    return "{\n" + "".join(f"    {line},\n" for line in lines) + "}"


def factors(name: str, residues: list[int]) -> list[str]:
    """Operands of i32_factors, which may read one quotient past the last."""
    values = [(residue + Q // 2) % Q - Q // 2 for residue in residues]
    quotients = [(2**33 * value + Q) // (2 * Q) for value in values]
    assert all(abs(quotient) < 2**31 for quotient in quotients)
    array = "static const _Alignas(64) int32_t"
    return [
        f"{array} {name}[] = {listed(values, 8)};",
        f"{array} {name}_QUOTIENTS[] = {listed([*quotients, 0], 7)};",
    ]


def roots() -> list[str]:
    assert pow(ZETA, 256, Q) == Q - 1
    # FIPS 204, Appendix B. Entry 0, which no butterfly takes, is 1.
    forward = [pow(ZETA, int(f"{m:08b}"[::-1], 2), Q) for m in range(256)]
    inverse = [pow(root, -1, Q) for root in forward]
    # The last layer back also divides by 256, and restores the 2^32 that a product lost.
    scale = 2**32 // 256
    inverse[:2] = [scale * root % Q for root in inverse[:2]]
    return factors("ROOTS", forward) + factors("INVERSE_ROOTS", inverse)


def reciprocal(parts: int) -> str:
    before, after = HIGH_BITS_SHIFTS
    alpha = (Q - 1) // parts
    divisor, rest = divmod(alpha, 2**before)
    assert rest == 0 and alpha * parts == Q - 1
    factor = -(-(2**after) // divisor)
    for x in range(((Q + alpha // 2) >> before) + 1):
        assert x * factor < 2**31 and x * factor >> after == x // divisor
    return f"#define RECIPROCAL_FOR_{parts}_PARTS {factor}"


def scatter(bits: int, parity: int) -> list[int]:
    """For each packed byte, the byte of a shifted lane that holds some of its bits."""
    # The top byte of a lane is zero.
    sources = [3] * (4 * LANES)
    for lane in range(parity, LANES, 2):
        first, last = lane * bits // 8, (lane * bits + bits - 1) // 8
        assert last - first < 3
        for byte in range(first, last + 1):
            assert sources[byte] == 3
            sources[byte] = 4 * lane + byte - first
    return sources


def fields(bits: int) -> str:
    assert bits % 2 == 0
    tables = {
        "gather": [lane * bits // 8 + i for lane in range(LANES) for i in range(4)],
        "from_even": scatter(bits, 0),
        "from_odd": scatter(bits, 1),
        "shift": [lane * bits % 8 for lane in range(LANES)],
    }
    body = "".join(f", .{name} = {listed(table, 22)}" for name, table in tables.items())
    head = f".bits = {bits}, .mask = {2**bits - 1:#x}"
    return f"static const i32_fields FIELDS_{bits} = {{{head}{body}}};"


write_header(
    "mldsa",
    [
        f"#define Q_INVERSE {pow(Q, -1, 2**32)}U",
        f"#define HIGH_BITS_SHIFT_BEFORE {HIGH_BITS_SHIFTS[0]}",
        f"#define HIGH_BITS_SHIFT_AFTER {HIGH_BITS_SHIFTS[1]}",
        *map(reciprocal, (16, 44)),
        *roots(),
        *map(fields, FIELD_WIDTHS),
    ],
    includes=["simd/i32.h"],
)
