"""Writes integers and moduli as C initialisers, for the generators beside this file."""

from collections.abc import Sequence
from pathlib import Path

CORE = Path(__file__).resolve().parent.parent
GENERATED = CORE / "src" / "generated"
LAB_GENERATED = CORE / "lab" / "src" / "generated"
WORD_BITS = 64
STEPS_IN_A_ROUND = 60


def word_count(value: int) -> int:
    return max(1, -(-value.bit_length() // WORD_BITS))


def initialiser(value: int) -> str:
    words = (
        value >> (WORD_BITS * i) & (2**WORD_BITS - 1) for i in range(word_count(value))
    )
    return "{{" + ", ".join(f"0x{word:016x}" for word in words) + "}}"


def scalar(name: str, value: int) -> str:
    return f"static const scalar {name} = {initialiser(value)};"


def scalars(name: str, values: list[int]) -> str:
    body = "".join(f"    {initialiser(value)},\n" for value in values)
    return f"static const scalar {name}[] = {{\n{body}}};"


def array(name: str, values: list[int]) -> str:
    body = ", ".join(f"{value:#x}LL" for value in values)
    return f"static const int64_t {name}[] = {{{body}}};"


def torsion(prime: int, upper_half: list[tuple[int, int]]) -> list[str]:
    """The Montgomery points of small order but the identity, from one of each pair of opposites."""
    points = [
        (0, 0),
        *((u, sign * v % prime) for u, v in upper_half for sign in (1, -1)),
    ]
    return [
        scalars("TORSION_U", [u for u, _ in points]),
        scalars("TORSION_V", [v for _, v in points]),
    ]


def modulus(name: str, value: int) -> str:
    words = word_count(value)
    radix = 2 ** (WORD_BITS * words)
    division_steps = (45907 * value.bit_length() + 26313) // 19929
    fields = {
        "words": str(words),
        "inverse_rounds": str(-(-division_steps // STEPS_IN_A_ROUND)),
        "negated_inverse": f"0x{pow(-value, -1, 2**WORD_BITS):016x}",
        "value": initialiser(value),
        "r": initialiser(radix % value),
        "r_squared": initialiser(radix**2 % value),
    }
    body = "".join(f"    .{field} = {text},\n" for field, text in fields.items())
    return f"static const modulus {name} = {{\n{body}}};"


def write_header(
    name: str,
    definitions: list[str],
    directory: Path = GENERATED,
    *,
    generator: str | None = None,
    includes: Sequence[str] = (),
) -> None:
    guard = f"ECC_GENERATED_{name.upper()}_H"
    lines = [
        f"/* Written by tools/{generator or name}_constants.py. */",
        f"#ifndef {guard}",
        f"#define {guard}",
        "",
        *(f'#include "{header}"' for header in ("field/scalar.h", *includes)),
        "",
        "// clang-format off",
        *definitions,
        "// clang-format on",
        "",
        "#endif",
    ]
    directory.mkdir(exist_ok=True)
    (directory / f"{name}.h").write_text("\n".join(lines) + "\n")
