"""GF(p^2) and Montgomery curves over it, for the generators of the lab's isogeny schemes."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Fp2:
    """real + imaginary * i modulo p, with i^2 = -1."""

    p: int
    real: int
    imaginary: int = 0

    def of(self, real: int, imaginary: int = 0) -> "Fp2":
        """Another element of the same field."""
        return Fp2(self.p, real % self.p, imaginary % self.p)

    def __add__(self, other: "Fp2") -> "Fp2":
        return self.of(self.real + other.real, self.imaginary + other.imaginary)

    def __neg__(self) -> "Fp2":
        return self.of(-self.real, -self.imaginary)

    def __sub__(self, other: "Fp2") -> "Fp2":
        return self + -other

    def __mul__(self, other: "Fp2") -> "Fp2":
        a, b, c, d = self.real, self.imaginary, other.real, other.imaginary
        return self.of(a * c - b * d, a * d + b * c)

    def __truediv__(self, other: "Fp2") -> "Fp2":
        scale = pow(other.real**2 + other.imaginary**2, -1, self.p)
        return self * self.of(other.real * scale, -other.imaginary * scale)

    def root(self) -> "Fp2 | None":
        p = self.p

        def power(value: int) -> int:
            return pow(value, (p + 1) // 4, p)

        if self.imaginary == 0:
            candidates = [self.of(power(self.real)), self.of(0, power(-self.real))]
        else:
            norm = power(self.real**2 + self.imaginary**2)
            reals = (power((self.real + n) * pow(2, -1, p)) for n in (norm, -norm))
            candidates = [self.of(r, self.imaginary * pow(2 * r, -1, p)) for r in reals]
        return next((root for root in candidates if root * root == self), None)


Point = tuple[Fp2, Fp2]


@dataclass(frozen=True)
class Curve:
    """y^2 = x^3 + a x^2 + x. None is the identity."""

    a: Fp2

    def lift(self, x: Fp2) -> Point | None:
        """A point at x, if there is one."""
        y = (((x + self.a) * x + x.of(1)) * x).root()
        return None if y is None else (x, y)

    def add(self, p: Point | None, q: Point | None) -> Point | None:
        if p is None or q is None:
            return p or q
        (x1, y1), (x2, y2) = p, q
        if x1 != x2:
            slope = (y2 - y1) / (x2 - x1)
        elif y1 == -y2:
            return None
        else:
            slope = ((x1.of(3) * x1 + self.a + self.a) * x1 + x1.of(1)) / (y1 + y1)
        x = slope * slope - self.a - x1 - x2
        return x, slope * (x1 - x) - y1

    def multiply(self, k: int, p: Point | None) -> Point | None:
        product = None
        for bit in bin(k)[2:]:
            product = self.add(product, product)
            if bit == "1":
                product = self.add(product, p)
        return product


def must_exist(point: Point | None) -> Point:
    if point is None:
        raise ValueError("the identity")
    return point
