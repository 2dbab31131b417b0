#!/usr/bin/env python3
"""Writes the constants of a tiny curve, by the generators of the real ones: NAME DIRECTORY."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tools"))

import emit
from weierstrass import Curve, endomorphism

# Each order is below its prime, so that some x-coordinates are past it. On many curves no
# multiplication ends by adding equal points; on the larger two, both kinds do.
CURVES = {
    "law-a3": Curve(p=239, a=-3, b=1, order=223, base_x=2, base_y_is_odd=False),
    "law-a0": Curve(p=283, a=0, b=3, order=277, base_x=1, base_y_is_odd=False),
    "multiples-a3": Curve(
        14207, a=-3, b=16, order=14009, base_x=2, base_y_is_odd=False
    ),
    "multiples-a0": Curve(15319, a=0, b=6, order=15121, base_x=1, base_y_is_odd=False),
}

# Three windows, as the other curve has: a first, an inner and a last one.
SPLIT_WINDOW_BITS = 3


def main(name: str, directory: str) -> None:
    curve = CURVES[name]
    lines = [*curve.definitions(), f"#define P {curve.p}", f"#define N {curve.order}"]
    if name == "multiples-a0":
        lines += endomorphism(curve, SPLIT_WINDOW_BITS)
    emit.write_header("tiny", lines, Path(directory))


if __name__ == "__main__":
    main(*sys.argv[1:])
