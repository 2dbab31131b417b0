"""Derives the constants of secp256k1: its field, endomorphism, isogeny and BIP-340's tags."""

import hashlib

import emit
import limbs
import weierstrass
from hash_constants import SHA256
from prime_field import require

# SEC 2, 2.4.1.
FOLD = 2**32 + 977
CURVE = weierstrass.Curve(
    p=2**256 - FOLD,
    a=0,
    b=7,
    order=2**256 - 0x14551231950B75FC4402DA1732FC9BEBF,
    base_x=0x79BE667EF9DCBBAC55A06295CE870B07029BFCDB2DCE28D959F2815B16F81798,
    base_y_is_odd=False,
)
WINDOW_BITS = 5

# RFC 9380, 8.7.
ISOGENOUS_A = 0x3F8731ABDD661ADCA08A5558F0F5D272E953D363CB6F0E5D405447C01A444533
ISOGENOUS_B = 1771
Z = -11
ELEMENT_BYTES = 48


def isogeny() -> list[str]:
    """Vélu's formulas for the kernel x = x0, and then (x / 9, y / 27): the map of RFC 9380, E.1."""
    a, b, p = ISOGENOUS_A, ISOGENOUS_B, CURVE.p
    x0 = CURVE.field.divide(-360 * CURVE.b, a)
    require(
        (3 * x0**4 + 6 * a * x0**2 + 12 * b * x0 - a * a) % p == 0, "it has order 3"
    )
    t, u = 6 * x0 * x0 + 2 * a, 4 * (x0**3 + a * x0 + b)
    image = (a - 5 * t) % p, (b - 7 * (u + x0 * t)) % p
    require(image == (0, 3**6 * CURVE.b), "the image is the curve, scaled by 3")
    require(not CURVE.field.is_square(u), "no point over the field is in the kernel")
    return CURVE.scalars(
        {
            "ISOGENOUS_MINUS_A": -a,
            "ISOGENOUS_B": b,
            "KERNEL_X": x0,
            "VELU_T": t,
            "VELU_U": u,
        }
    )


def layout(radix: int, multiple: int, borrowed: int) -> list[str]:
    count = limbs.limb_count(CURVE.p, radix)
    wrap = 2 ** (radix * count) % CURVE.p
    require(wrap < 2 ** (2 * radix), "a product's upper half folds in two digits")
    return [
        *limbs.layout(CURVE.p, radix),
        emit.array("FOLD_DIGITS", limbs.digits(FOLD, radix, count)),
        emit.array("WRAP_DIGITS", limbs.digits(wrap, radix, 2)),
        emit.array("BIAS_LIMBS", limbs.bias(CURVE.p, radix, multiple, borrowed)),
    ]


def tag_state(name: str) -> str:
    tag = hashlib.sha256(f"BIP0340/{name}".encode()).digest()
    state = SHA256.compress(SHA256.initial(0), tag + tag)
    body = ", ".join(f"{byte:#04x}" for byte in state)
    return f"static const sha2_state {name.upper()}_TAG = {{{{{body}}}}};"


def main() -> None:
    definitions = [
        *CURVE.definitions(),
        *weierstrass.endomorphism(CURVE, WINDOW_BITS),
        *weierstrass.sswu(CURVE, ISOGENOUS_A, ISOGENOUS_B, Z, ELEMENT_BYTES),
        *isogeny(),
        limbs.MADD52,
        *layout(52, 512, 32),  # only IFMA leaves products uncarried
        limbs.FACTORS_32,
        *layout(29, 3, 2),
        limbs.FULL_WORDS,
        *limbs.layout(CURVE.p, 64),
        f"#define FE_WRAP {FOLD:#x}",
        limbs.FACTORS_64,
        *layout(52, 3, 2),
        "#endif",
    ]
    emit.write_header("secp256k1", definitions, includes=["simd/vec.h"])
    tags = [tag_state(name) for name in ("aux", "nonce", "challenge")]
    emit.write_header("bip340", tags, generator="secp256k1", includes=["hash/batch.h"])


if __name__ == "__main__":
    main()
