"""Derives the constants of E-521 (Aranha, Barreto, Pereira and Ricardini), for the lab."""

import emit
from prime_field import PrimeField

P = 2**521 - 1
ORDER = 2**519 - 0x2EA4939B8B9037A08C94750A1813AC0FB04273BA96570E0BABF15DBCA0AE7F295
D = -376014
BASE_Y = 12

FIELD = PrimeField(P)
divide, even_root = FIELD.divide, FIELD.even_root


def main() -> None:
    x, y = even_root(divide(1 - BASE_Y**2, 1 - D * BASE_Y**2)), BASE_Y
    constants = {
        "STANDARD_A": 1,
        "STANDARD_D": D,
        "STANDARD_BASE_X": x,
        "STANDARD_BASE_Y": y,
        "EDWARDS_2D": 2 * (D - 1),
        "A_MINUS_D": -1 - (D - 1),
        # Where the base point arrives on the twisted curve.
        "EDWARDS_BASE_X": divide(2 * x * y, y * y - x * x),
        "EDWARDS_BASE_Y": divide(y * y + x * x, 2 - y * y - x * x),
        "SQRT_MINUS_D": even_root(-D),
        "QUARTIC_COEFFICIENT": 2 - 4 * D,
        "ONE_MINUS_TWO_D": 1 - 2 * D,
    }
    emit.write_header(
        "e521",
        [
            f"#define MONTGOMERY_A24 {-D}",
            emit.modulus("ORDER_E521", ORDER),
            *(emit.scalar(name, value % P) for name, value in constants.items()),
        ],
        emit.LAB_GENERATED,
    )


if __name__ == "__main__":
    main()
