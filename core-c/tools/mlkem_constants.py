#!/usr/bin/env python3
"""Derives the constants of ML-KEM (FIPS 203) into src/generated/."""

from hash_constants import array, write

Q = 3329
ZETA = 17  # a primitive 256th root of unity
R = 2**16


def centred(value: int, modulus: int) -> int:
    return (value + modulus // 2) % modulus - modulus // 2


def zeta(exponent_reversed: int) -> int:
    return pow(ZETA, int(f"{exponent_reversed:07b}"[::-1], 2), Q)


def factors(name: str, meaning: str, values: list[int]) -> str:
    """Each value times R, then each of those over q modulo R."""
    scaled = [centred(value * R, Q) for value in values]
    twisted = [centred(value * pow(Q, -1, R), R) for value in scaled]
    text = f"/* {meaning} */\n"
    text += f"static _Alignas(64) const int16_t {name}[2][{len(values)}] = {{\n"
    for row in scaled, twisted:
        lines = (row[i : i + 12] for i in range(0, len(row), 12))
        body = "".join(f"        {', '.join(map(str, line))},\n" for line in lines)
        text += f"    {{\n{body}    }},\n"
    return text + "};\n"


def twice(values: list[int]) -> list[int]:
    return [value for value in values for _ in range(2)]


def set_bits(byte: int) -> int:
    places = bytes(bit for bit in range(8) if byte >> bit & 1)
    return int.from_bytes(places, "little")


def main() -> None:
    if pow(ZETA, 128, Q) != Q - 1:
        raise ValueError("zeta is not a primitive 256th root of unity")
    zetas = [zeta(i) for i in range(128)]
    gammas = [value for z in zetas for value in (1, z * z * ZETA % Q)]
    write(
        "mlkem",
        "<stdint.h>",
        [
            f"#define MLKEM_Q_INVERSE ({centred(pow(Q, -1, R), R)}) /* modulo 2^16 */\n",
            factors("MLKEM_ZETAS", "Each twice, for a pair of lanes.", twice(zetas)),
            factors(
                "MLKEM_INVERSE_ZETAS",
                "Their inverses, in the same order.",
                twice([pow(z, -1, Q) for z in zetas]),
            ),
            factors("MLKEM_GAMMAS", "1 and the value of X^2, for each pair.", gammas),
            factors("MLKEM_ONE", "1.", twice([1])),
            factors("MLKEM_RADIX", "2^16.", twice([R])),
            factors("MLKEM_RADIX_OVER_128", "2^16 / 128.", twice([R // 128])),
        ],
        generator="mlkem",
    )
    table = array("SET_BITS", [set_bits(byte) for byte in range(256)], 64)
    meaning = "/* For each byte, the places of its set bits, one a byte. */\n"
    write("set_bits", "<stdint.h>", [meaning + table], generator="mlkem")


if __name__ == "__main__":
    main()
