#!/usr/bin/env python3
"""Derives the constants of SHA-2 (FIPS 180-4) and Keccak (FIPS 202) into src/generated/."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, islice

from emit import GENERATED

Triple = tuple[int, int, int]


def primes() -> Iterator[int]:
    return (n for n in count(2) if all(n % d for d in range(2, n)))


def root_fraction(n: int, degree: int, bits: int) -> int:
    """The first `bits` bits after the point of the degree-th root of n."""
    scaled, root = n << (degree * bits), 0
    for bit in reversed(range(bits + n.bit_length())):
        if (root | 1 << bit) ** degree <= scaled:
            root |= 1 << bit
    return root % (1 << bits)


@dataclass(frozen=True)
class Sha2:
    bits: int
    rounds: int
    big_sigmas: tuple[Triple, Triple]
    small_sigmas: tuple[Triple, Triple]

    def round_constants(self) -> list[int]:
        return [root_fraction(p, 3, self.bits) for p in islice(primes(), self.rounds)]

    def initial(self, first_prime: int) -> bytes:
        chosen = islice(primes(), first_prime, first_prime + 8)
        return self.pack([root_fraction(p, 2, self.bits) for p in chosen])

    def pack(self, words: list[int]) -> bytes:
        size = self.bits // 8
        return b"".join((w % (1 << self.bits)).to_bytes(size, "big") for w in words)

    def unpack(self, data: bytes) -> list[int]:
        size = self.bits // 8
        starts = range(0, len(data), size)
        return [int.from_bytes(data[i : i + size], "big") for i in starts]

    def compress(self, state: bytes, block: bytes) -> bytes:
        mask = (1 << self.bits) - 1

        def rotate(x: int, n: int) -> int:
            return (x >> n | x << (self.bits - n)) & mask

        def big(which: int, x: int) -> int:
            i, j, k = self.big_sigmas[which]
            return rotate(x, i) ^ rotate(x, j) ^ rotate(x, k)

        def small(which: int, x: int) -> int:
            i, j, k = self.small_sigmas[which]
            return rotate(x, i) ^ rotate(x, j) ^ x >> k

        w = self.unpack(block)
        while len(w) < self.rounds:
            w.append((w[-16] + small(0, w[-15]) + w[-7] + small(1, w[-2])) & mask)
        v = self.unpack(state)
        for word, constant in zip(w, self.round_constants(), strict=True):
            a, b, c, d, e, f, g, h = v
            t1 = h + big(1, e) + (e & f ^ ~e & g) + constant + word
            t2 = big(0, a) + (a & b ^ a & c ^ b & c)
            v = [(t1 + t2) & mask, a, b, c, (d + t1) & mask, e, f, g]
        return self.pack([x + y for x, y in zip(self.unpack(state), v, strict=True)])


SHA256 = Sha2(32, 64, ((2, 13, 22), (6, 11, 25)), ((7, 18, 3), (17, 19, 10)))
SHA512 = Sha2(64, 80, ((28, 34, 39), (14, 18, 41)), ((1, 8, 7), (19, 61, 6)))
HASHES = {"sha256": (SHA256, 0), "sha384": (SHA512, 8), "sha512": (SHA512, 0)}


def state_after(name: str, fill: int | None) -> bytes:
    """The chaining value after one block of `fill` bytes, or the initial one."""
    family, first_prime = HASHES[name]
    initial, block_bytes = family.initial(first_prime), 2 * family.bits
    empty = family.compress(initial, b"\x80".ljust(block_bytes, b"\0"))
    if not empty.startswith(hashlib.new(name).digest()):
        raise ValueError(f"the constants of {name} disagree with hashlib")
    if fill is None:
        return initial
    return family.compress(initial, bytes([fill]) * block_bytes)


def keccak_round_constants() -> list[int]:
    constants, register = [], 1
    for _ in range(24):
        constant = 0
        for j in range(7):
            constant |= (register & 1) << (2**j - 1)
            register = (register << 1) ^ (0x171 if register & 0x80 else 0)
        constants.append(constant)
    return constants


def keccak_rotations() -> list[int]:
    offsets, x, y = [0] * 25, 1, 0
    for t in range(24):
        offsets[x + 5 * y] = (t + 1) * (t + 2) // 2 % 64
        x, y = y, (2 * x + 3 * y) % 5
    return offsets


def rows(values: list[int], bits: int, indent: int) -> str:
    each_row = {8: 8, 32: 8, 64: 4}[bits]
    items = [f"0x{value:0{bits // 4}x}," for value in values]
    lines = (items[i : i + each_row] for i in range(0, len(items), each_row))
    return "".join(" " * indent + " ".join(line) + "\n" for line in lines)


def array(name: str, values: list[int], bits: int) -> str:
    declaration = f"static const uint{bits}_t {name}[{len(values)}]"
    return f"{declaration} = {{\n{rows(values, bits, 4)}}};\n"


def states(name: str, meaning: str, fills: list[int | None]) -> str:
    text = f"/* {meaning} */\nstatic const sha2_state {name}[3][{len(fills)}] = {{\n"
    for hash_name in HASHES:
        text += f"    [ECC_{hash_name.upper()}] = {{\n"
        for fill in fills:
            body = rows(list(state_after(hash_name, fill)), 8, 12)
            text += f"        {{{{\n{body}        }}}},\n"
        text += "    },\n"
    return text + "};\n"


def write(name: str, include: str, tables: list[str], generator: str = "hash") -> None:
    guard = f"ECC_GENERATED_{name.upper()}_H"
    sections = [
        f"/* Written by tools/{generator}_constants.py. Do not edit. */",
        "/* clang-format off */",
        f"#ifndef {guard}\n#define {guard}\n",
        f"#include {include}\n",
        *tables,
        "#endif\n",
    ]
    (GENERATED / f"{name}.h").write_text("\n".join(sections))


def main() -> None:
    write(
        "hash_rounds",
        "<stdint.h>",
        [
            array("SHA256_ROUND_CONSTANTS", SHA256.round_constants(), 32),
            array("SHA512_ROUND_CONSTANTS", SHA512.round_constants(), 64),
            array("KECCAK_ROUND_CONSTANTS", keccak_round_constants(), 64),
            array("KECCAK_ROTATIONS", keccak_rotations(), 8),
        ],
    )
    write(
        "sha2_states",
        '"hash/batch.h"',
        [
            states("SHA2_INITIAL", "Before any input.", [None]),
            states("SHA2_AFTER_ZERO_BLOCK", "After Z_pad of RFC 9380.", [0]),
            states("SHA2_EMPTY_KEY", "After HMAC's pads of no key.", [0x36, 0x5C]),
        ],
    )


if __name__ == "__main__":
    main()
