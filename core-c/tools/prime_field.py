"""Division and square roots modulo a prime, for the generators beside this file."""

from dataclasses import dataclass


def require(holds: bool, assumption: str) -> None:
    if not holds:
        raise ValueError(f"this does not hold: {assumption}")


def is_probable_prime(n: int) -> bool:
    """Fermat's test, which catches a mistyped constant."""
    return all(pow(base, n - 1, n) == 1 for base in (2, 3, 5, 7, 11, 13))


@dataclass(frozen=True)
class PrimeField:
    """Square roots need p to be 3 modulo 4, or 5 modulo 8."""

    p: int

    def divide(self, top: int, bottom: int) -> int:
        return top * pow(bottom, -1, self.p) % self.p

    def is_square(self, value: int) -> bool:
        return pow(value, self.p // 2, self.p) <= 1

    def cube_root_of_one(self) -> int:
        """Other than 1. Needs p to be 1 modulo 3."""
        powers = (pow(base, self.p // 3, self.p) for base in range(2, self.p))
        return next(power for power in powers if power != 1)

    def root(self, square: int) -> int:
        """Where p is 3 modulo 4, the root that is itself a square."""
        p = self.p
        if p % 4 == 3:
            root = pow(square, (p + 1) // 4, p)
        else:
            root = pow(square, (p + 3) // 8, p)
            if (root * root - square) % p:
                root = root * pow(2, (p - 1) // 4, p) % p
        if (root * root - square) % p:
            raise ValueError("not a square")
        return root

    def even_root(self, square: int) -> int:
        root = self.root(square)
        return self.p - root if root % 2 else root
