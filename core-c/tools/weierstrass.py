"""What src/curve/weierstrass needs of any curve, and checks of all that it assumes."""

from dataclasses import dataclass
from itertools import product

import emit
from prime_field import PrimeField, is_probable_prime, require

Point = tuple[int, int] | None
Vector = tuple[int, int]


@dataclass(frozen=True)
class Curve:
    """y^2 = x^3 + a x + b, of prime order."""

    p: int
    a: int
    b: int
    order: int
    base_x: int
    base_y_is_odd: bool

    @property
    def field(self) -> PrimeField:
        return PrimeField(self.p)

    @property
    def base(self) -> tuple[int, int]:
        y = self.field.root(self.base_x**3 + self.a * self.base_x + self.b)
        return self.base_x, y if y % 2 == self.base_y_is_odd else self.p - y

    def add(self, first: Point, second: Point) -> Point:
        if first is None or second is None:
            return first or second
        (x1, y1), (x2, y2) = first, second
        if x1 != x2:
            slope = self.field.divide(y2 - y1, x2 - x1)
        elif y1 == y2:
            slope = self.field.divide(3 * x1 * x1 + self.a, 2 * y1)
        else:
            return None
        x = (slope * slope - x1 - x2) % self.p
        return x, (slope * (x1 - x) - y1) % self.p

    def times_base(self, k: int) -> Point:
        total: Point = None
        for bit in f"{k:b}":
            total = self.add(self.add(total, total), self.base if bit == "1" else None)
        return total

    def check(self) -> None:
        p, n = self.p, self.order
        require(self.a in (0, -3), "the formulas need a = 0 or a = -3")
        require(is_probable_prime(p) and p % 4 == 3, "p is a prime, 3 modulo 4")
        require(is_probable_prime(n), "the order is prime")
        require(self.times_base(n) is None, "the base point has that order")
        require((p + 1 - n) ** 2 <= 4 * p, "the cofactor is 1, by Hasse's bound")
        require(n.bit_length() == p.bit_length(), "one subtraction reduces modulo n")

    def scalars(self, constants: dict[str, int]) -> list[str]:
        return [emit.scalar(name, value % self.p) for name, value in constants.items()]

    def definitions(self) -> list[str]:
        self.check()
        x, y = self.base
        return [
            f"#define FE_BITS {self.p.bit_length()}",
            f"#define CURVE_A ({self.a})",
            emit.modulus("PRIME", self.p),
            emit.modulus("ORDER", self.order),
            *self.scalars({"CURVE_B": self.b, "BASE_X": x, "BASE_Y": y}),
        ]


def sswu(curve: Curve, a: int, b: int, z: int, element_bytes: int) -> list[str]:
    """For the map to y^2 = x^3 + a x + b, with RFC 9380's Z and L."""
    field = curve.field
    require(a * b % curve.p != 0, "the map needs a and b other than 0")
    require(not field.is_square(z) and z != -1, "Z is not a square, nor -1")
    x = field.divide(b, z * a)
    require(field.is_square(x**3 + a * x + b), "the exceptional input has an image")
    fits = element_bytes % 2 == 0 and 4 * element_bytes < curve.p.bit_length()
    require(fits, "half of a hashed element is below p")
    constants = {
        "SSWU_Z": z,
        "SQRT_MINUS_Z": field.root(-z),
        "HALF_ELEMENT_WEIGHT": 2 ** (4 * element_bytes),
    }
    return [f"#define SSWU_ELEMENT_BYTES {element_bytes}", *curve.scalars(constants)]


def short_basis(order: int, eigenvalue: int) -> list[Vector]:
    """Of the pairs (k1, k2) with k1 + k2 eigenvalue = 0, by Lagrange's reduction."""

    def dot(u: Vector, v: Vector) -> int:
        return u[0] * v[0] + u[1] * v[1]

    u, v = (order, 0), (-eigenvalue, 1)
    while dot(v, v) < dot(u, u):
        times = (2 * dot(u, v) + dot(v, v)) // (2 * dot(v, v))
        u, v = v, (u[0] - times * v[0], u[1] - times * v[1])
    return [u, v]


def endomorphism(curve: Curve, window_bits: int) -> list[str]:
    """For endomorphism.h, which has the argument that these checks complete."""
    n = curve.order
    require(curve.a == 0 and n % 3 == 1, "there is an endomorphism of order 3")
    beta, eigenvalue = curve.field.cube_root_of_one(), PrimeField(n).cube_root_of_one()
    x, y = curve.base
    image = (beta * x % curve.p, y)
    if curve.times_base(eigenvalue) != image:
        eigenvalue = n - 1 - eigenvalue
    require(curve.times_base(eigenvalue) == image, "(beta x, y) is lambda (x, y)")

    u, v = short_basis(n, eigenvalue)
    determinant = u[0] * v[1] - u[1] * v[0]
    require(abs(determinant) == n, "the basis spans the lattice")
    # (n, 0) = weights[0] u + weights[1] v; turn the basis so that both are positive.
    weights = [v[1] * n // determinant, -u[1] * n // determinant]
    u, v = (w if c > 0 else (-w[0], -w[1]) for w, c in zip((u, v), weights))
    largest = max(2 * (abs(u[i]) + abs(v[i])) for i in range(2))
    windows = -(-largest.bit_length() // window_bits)
    before_last = (largest >> window_bits) + 2 ** (window_bits + 1)
    require(windows > 1 and 3 * before_last**2 < n, "only the last window can collide")

    words = window_bits * windows // emit.WORD_BITS + 1
    radix = 2 ** (emit.WORD_BITS * emit.word_count(n))
    parities = [
        next(
            (c, d)
            for c, d in product((0, 1), repeat=2)
            if (k + c * u[0] + d * v[0]) % 2 and (c * u[1] + d * v[1]) % 2
        )
        for k in (0, 1)
    ]
    return [
        f"#define WINDOW_BITS {window_bits}",
        f"#define SPLIT_WINDOWS {windows}",
        emit.scalar("BETA", beta),
        emit.scalars("SPLIT_RATIOS", [abs(c) * radix // n for c in weights]),
        emit.scalars(
            "SPLIT_STEPS", [-c % 2 ** (emit.WORD_BITS * words) for c in u + v]
        ),
        emit.array("SPLIT_PARITIES", [*parities[0], *parities[1]]),
    ]
