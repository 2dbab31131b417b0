"""Derives the constants of P-256, P-384 and P-521, and of their fields on each multiplier."""

from dataclasses import dataclass

import emit
import limbs
import weierstrass
from limbs import digits
from prime_field import require

FOLD_MAX = 63
LIMB_SLACK = 64
TOP_SLACK = 4096


@dataclass(frozen=True)
class NistCurve(weierstrass.Curve):
    """From SP 800-186, with RFC 9380's Z and L."""

    z: int
    element_bytes: int
    radix: tuple[int, int, int]  # for each of MULTIPLIERS


MULTIPLIERS = (limbs.MADD52, limbs.FACTORS_32, limbs.FACTORS_64)

CURVES = (
    NistCurve(
        p=2**256 - 2**224 + 2**192 + 2**96 - 1,
        a=-3,
        order=2**256 - 2**224 + 2**192 - 0x4319055258E8617B0C46353D039CDAAF,
        b=0x5AC635D8AA3A93E7B3EBBD55769886BC651D06B0CC53B0F63BCE3C3E27D2604B,
        base_x=0x6B17D1F2E12C4247F8BCE6E563A440F277037D812DEB33A0F4A13945D898C296,
        base_y_is_odd=True,
        z=-10,
        element_bytes=48,
        radix=(52, 29, 52),
    ),
    NistCurve(
        p=2**384 - 2**128 - 2**96 + 2**32 - 1,
        a=-3,
        order=2**384 - 0x389CB27E0BC8D220A7E5F24DB74F58851313E695333AD68D,
        b=int(
            "B3312FA7E23EE7E4988E056BE3F82D19181D9C6EFE814112"
            "0314088F5013875AC656398D8A2ED19D2A85C8EDD3EC2AEF",
            16,
        ),
        base_x=int(
            "AA87CA22BE8B05378EB1C71EF320AD746E1D3B628BA79B98"
            "59F741E082542A385502F25DBF55296C3A545E3872760AB7",
            16,
        ),
        base_y_is_odd=True,
        z=-12,
        element_bytes=72,
        radix=(52, 28, 56),
    ),
    NistCurve(
        p=2**521 - 1,
        a=-3,
        order=2**521
        - 0x5AE79787C40D069948033FEB708F65A2FC44A36477663B851449048E16EC79BF7,
        b=int(
            "0051953EB9618E1C9A1F929A21A0B68540EEA2DA725B99B315F3B8B489918EF109"
            "E156193951EC7E937B1652C0BD3BB1BF073573DF883D2C34F1EF451FD46B503F00",
            16,
        ),
        base_x=int(
            "00C6858E06B70404E9CD9E3ECB662395B4429C648139053FB521F828AF606B4D3D"
            "BAA14B5E77EFE75928FE1DC127A2FFA8DE3348B3C1856A429BF97E7E31C2E5BD66",
            16,
        ),
        base_y_is_odd=False,
        z=-4,
        element_bytes=98,
        radix=(52, 28, 59),
    ),
)


def negative_part(signed_digits: list[int], radix: int) -> int:
    return sum(
        -digit << (radix * i) for i, digit in enumerate(signed_digits) if digit < 0
    )


def layout(p: int, radix: int) -> list[str]:
    count = limbs.limb_count(p, radix)
    r = 2 ** (radix * count)
    require(r >= 16 * p, "Montgomery's radix is at least 16 p")
    # Signed digits make these primes sparse.
    reduction = digits(p + 1, radix, count, signed=True)
    require(reduction[0] in (0, 2**32), "p is -1 or 2^32 - 1 modulo the radix")
    fold = digits(2 ** p.bit_length() - p, radix, count, signed=True)
    multiple = 3 + TOP_SLACK // (p >> (radix * (count - 1)))
    borrowed = LIMB_SLACK if radix == 52 else 2  # only IFMA leaves products uncarried
    arrays = {
        "REDUCTION_DIGITS": reduction,
        "REDUCTION_OFFSET": digits(
            (1 - r) * negative_part(reduction, radix) % p, radix, count
        ),
        "FOLD_DIGITS": fold,
        "FOLD_OFFSET": digits(-FOLD_MAX * negative_part(fold, radix) % p, radix, count),
        "BIAS_LIMBS": limbs.bias(p, radix, multiple, borrowed),
    }
    return [
        *limbs.layout(p, radix),
        *(emit.array(name, values) for name, values in arrays.items()),
        emit.scalar("FE_R_SQUARED", r * r % p),
    ]


def definitions(curve: NistCurve) -> list[str]:
    p = curve.p
    lines = [
        *curve.definitions(),
        *weierstrass.sswu(curve, curve.a, curve.b, curve.z, curve.element_bytes),
        f"#define FOLD_MAX {FOLD_MAX}",
    ]
    layouts = [
        (condition, layout(p, radix))
        for condition, radix in zip(MULTIPLIERS, curve.radix, strict=True)
    ]
    if curve is CURVES[0]:  # p256_words.h is written for this prime alone
        words = [*limbs.layout(p, 64), emit.scalar("FE_R_SQUARED", 2**512 % p)]
        layouts.insert(-1, (limbs.FULL_WORDS, words))
    for condition, chosen in layouts:
        lines += [condition, *chosen]
    return [*lines, "#endif"]


def main() -> None:
    for curve in CURVES:
        name, lines = f"p{curve.p.bit_length()}", definitions(curve)
        emit.write_header(name, lines, generator="nist", includes=["simd/vec.h"])


if __name__ == "__main__":
    main()
