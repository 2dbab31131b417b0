"""Derives the constants of Curve448, edwards448, its twisted isogenous curve and decaf448."""

import emit
from prime_field import PrimeField

P = 2**448 - 2**224 - 1
ORDER = 2**446 - 0x8335DC163BB124B65129C96FDE933D8D723A70AADC873D6D54A7BB0D
A = 156326
D = -39081
BASE_U = 5

FIELD = PrimeField(P)
divide, even_root = FIELD.divide, FIELD.even_root

Point = tuple[int, int]


def add(first: Point, second: Point, a: int, d: int) -> Point:
    (x1, y1), (x2, y2) = first, second
    cross = d * x1 * x2 * y1 * y2
    return divide(x1 * y2 + y1 * x2, 1 + cross), divide(
        y1 * y2 - a * x1 * x2, 1 - cross
    )


def multiply(k: int, point: Point, a: int = 1, d: int = D) -> Point:
    product = (0, 1)
    for bit in f"{k:b}":
        product = add(product, product, a, d)
        if bit == "1":
            product = add(product, point, a, d)
    return product


def edwards_base() -> Point:
    """RFC 7748, 4.2: the point that the isogeny to Curve448 takes to that curve's base point."""
    u, v = BASE_U, even_root(BASE_U**3 + A * BASE_U**2 + BASE_U)
    w = u * u - 1
    x = divide(4 * v * w, w * w + 4 * v * v)
    y = divide(u * (4 * v * v - w * w), u * w * w - 2 * v * v * (u * u + 1))
    return multiply(pow(4, -1, ORDER), (x, y))


def to_twisted(point: Point) -> Point:
    x, y = point
    return divide(2 * x * y, y * y - x * x), divide(y * y + x * x, 2 - y * y - x * x)


def main() -> None:
    # The way to the twisted curve and back multiplies by four.
    base_x, base_y = to_twisted(multiply(pow(4, -1, ORDER), edwards_base()))
    constants = {
        "STANDARD_A": 1,
        "STANDARD_D": D,
        "EDWARDS_2D": 2 * (D - 1),
        "A_MINUS_D": -1 - (D - 1),
        "EDWARDS_BASE_X": base_x,
        "EDWARDS_BASE_Y": base_y,
        "MINUS_A": -A,
        "ELLIGATOR_Z": -1,
        "HASHED_HIGH_WEIGHT": 2**448,
        "SQRT_MINUS_D": even_root(-D),
        "QUARTIC_COEFFICIENT": 2 - 4 * D,
        "ONE_MINUS_TWO_D": 1 - 2 * D,
    }
    emit.write_header(
        "curve448",
        [
            emit.modulus("P448", P),
            emit.modulus("ORDER448", ORDER),
            *(emit.scalar(name, value % P) for name, value in constants.items()),
            *emit.torsion(P, [(P - 1, even_root(A - 2))]),
        ],
    )


if __name__ == "__main__":
    main()
