"""Derives the constants of SIDH-751, which has been broken since 2022, for the lab.

The torsion bases are those of SIKE, which are multiples of points with a small x: of its first
version on the curve with A = 0, and of the later ones on the curve with A = 6.
"""

import emit
from quadratic_curve import Curve, Fp2, must_exist

E2, E3 = 372, 239
P: int = 2**E2 * 3**E3 - 1
WORDS = emit.word_count(P)
RADIX = 2 ** (emit.WORD_BITS * WORDS)


def basis(a: int, cofactor: int, xs: list[tuple[int, int]]) -> list[Fp2]:
    """The x of P, Q and P - Q, for the multiples of the two points at `xs`."""
    curve = Curve(Fp2(P, a))
    p, q = (must_exist(curve.multiply(cofactor, curve.lift(Fp2(P, *x)))) for x in xs)
    return [p[0], q[0], must_exist(curve.add(p, (q[0], -q[1])))[0]]


def torsion_bases() -> list[list[list[Fp2]]]:
    """For A = 0 and A = 6: Alice's basis of order 2^E2, and Bob's of order 3^E3."""
    return [
        [basis(0, 3**E3, [(5, 1), (11, 0)]), basis(0, 2**E2, [(2, 1), (6, 0)])],
        [basis(6, 3**E3, [(4, 1), (35, 1)]), basis(6, 2 ** (E2 - 1), [(4, 0), (2, 0)])],
    ]


def strategy(leaves: int, multiplication: int, evaluation: int) -> list[int]:
    """Entry n: how often to multiply a point n isogenies from the end, at the least cost
    (De Feo, Jao and Plût, 2014)."""
    costs, splits = [0, 0], [0, 0]
    for n in range(2, leaves + 1):
        cost, split = min(
            (costs[n - m] + costs[m] + m * multiplication + (n - m) * evaluation, m)
            for m in range(1, n)
        )
        costs.append(cost)
        splits.append(split)
    return splits


def braces(items: list[str]) -> str:
    return "{" + ", ".join(items) + "}"


def element(value: Fp2) -> str:
    parts = (
        emit.initialiser(part * RADIX % P) for part in (value.real, value.imaginary)
    )
    return "\n    {" + ",\n     ".join(parts) + "}"


def main() -> None:
    bases = [
        braces([braces([element(x) for x in basis]) for basis in starting_curve])
        for starting_curve in torsion_bases()
    ]
    # In products of the prime field: three for a product and two for a square.
    strategies = [strategy(E2 // 2, 32, 22), strategy(E3, 31, 16)]
    splits = [braces([str(split) for split in splits]) for splits in strategies]
    constants = {
        "P751": P,
        "P751_PLUS_ONE": P + 1,
        "P751_TWICE": 2 * P,
        "P751_R_SQUARED": RADIX**2 % P,
        "P751_R": RADIX % P,
    }
    definitions = [
        *(
            f"static const fp {name} = {emit.initialiser(value)};"
            for name, value in constants.items()
        ),
        f"static const fe_loose SIDH_BASES[2][2][3] = {braces(bases)};",
        f"static const uint8_t SIDH_SPLITS[2][{E3 + 1}] = {braces(splits)};",
    ]
    emit.write_header("sidh751", definitions, emit.LAB_GENERATED)


if __name__ == "__main__":
    main()
