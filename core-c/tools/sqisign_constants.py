"""Derives the torsion bases that SQIsign 3.0 fixes on the curve with A = 0, for the lab."""

from collections.abc import Iterator
from itertools import count

import emit
from quadratic_curve import Curve, Fp2, Point, must_exist

# For each level, p = cofactor * 2^twos - 1.
PRIMES = {1: (3, 324), 3: (27, 500), 5: (17, 664)}


def generators(curve: Curve, cofactor: int, twos: int) -> Iterator[tuple[Point, Fp2]]:
    """The multiples of order 2^twos of the points at 1 + i, 1 + 2i and so on, each with the x of
    the point of order 2 below it."""
    for k in count(1):
        point = curve.multiply(cofactor, curve.lift(curve.a.of(1, k)))
        if below := curve.multiply(2 ** (twos - 1), point):
            yield must_exist(point), below[0]


def basis(cofactor: int, twos: int) -> list[Fp2]:
    """The x of P and Q, from the first two independent generators. Q lies above (0, 0)."""
    zero = Fp2(cofactor * 2**twos - 1, 0)
    curve = Curve(zero)
    found = generators(curve, cofactor, twos)
    p, below_p = next(found)
    q, below_q = next(other for other in found if other[1] != below_p)
    if below_p == zero:
        p, q = q, p
    elif below_q != zero:
        q = must_exist(curve.add(p, q))
    return [p[0], q[0]]


def definition(level: int, xs: list[Fp2]) -> str:
    size = -(-xs[0].p.bit_length() // 8)
    rows = (
        x.real.to_bytes(size, "little") + x.imaginary.to_bytes(size, "little")
        for x in xs
    )
    body = "".join("    {" + ", ".join(map(str, row)) + "},\n" for row in rows)
    return f"static const uint8_t SQISIGN_BASIS_{level}[2][{2 * size}] = {{\n{body}}};"


def main() -> None:
    definitions = [definition(level, basis(*prime)) for level, prime in PRIMES.items()]
    emit.write_header("sqisign", definitions, emit.LAB_GENERATED)


if __name__ == "__main__":
    main()
