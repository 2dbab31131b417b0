"""Replaces columns of a Parquet file with the pseudonyms of `eccctl pseudonymize`.

    ECCD_TOKEN=... python3 pseudonymize.py KEY IN.parquet OUT.parquet COLUMN...

KEY is a stored group key, and the token needs the job `multiply`. Cells are spelled by the rule `text`.
"""

import os
import re
import sys
import unicodedata
from base64 import urlsafe_b64encode
from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path

import eccd

INVISIBLE = re.compile(
    "[\u00ad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e"
    "\u2060-\u206f\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufff8"
    "\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff]"
)
SPACES = re.compile("[\u00a0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]")
ROUNDED = re.compile(r"[0-9]([.,][0-9]+)?e\+[0-9]+")
GUARDED = re.compile(r"""="(.*)"|'(\+.*|[0-9]+)|([0-9]+)\.0""")


def spell(cell: str | None) -> bytes | None:
    """None for a blank cell. No error shows the cell."""
    text = (cell or "").strip(" \t\r\n")
    if text in ("NULL", "\\N", "#N/A"):
        return None
    if not (text.isascii() and text.isprintable()) and any(
        c == "\ufffd" or unicodedata.category(c) in ("Cc", "Cn") for c in text
    ):
        raise ValueError(
            "a cell holds a control character, or one that Python does not know"
        )
    text = SPACES.sub(" ", INVISIBLE.sub("", text)).strip(" ")
    text = unicodedata.normalize("NFC", unicodedata.normalize("NFD", text).casefold())
    if ROUNDED.fullmatch(text):
        raise ValueError("a cell holds a number that a spreadsheet has rounded")
    guarded = GUARDED.fullmatch(text)
    return ("".join(guarded.groups("")) if guarded else text).encode() or None


def encode(data: bytes) -> str:
    return urlsafe_b64encode(data).decode().rstrip("=")


def connect() -> eccd.Client:
    url = os.environ.get("ECCD_URL", "http://127.0.0.1:7748")
    return eccd.Client(url, token=os.environ["ECCD_TOKEN"])


def pseudonyms(
    client: eccd.Client, key: eccd.messages.Key, cells: Iterable[str | None]
) -> list[str | None]:
    """They keep to the version that was current in `key`, even if it is rotated meanwhile."""
    [version] = (v for v in key.versions if v.version == key.current_version)
    check = sha256(key.algorithm.encode() + version.public_key).digest()[:3]
    result = client.bulk(
        "multiply",
        key=key.name,
        key_version=version.version,
        dst="eccd-pseudonym-v1",
        message=[spell(cell) for cell in cells],
    )
    for error in result.errors.values():
        raise error
    prefix = f"v{version.version}.{encode(check)}."
    return [prefix + encode(point) if point else None for point in result.point]


def main(name: str, source: str, target: str, *columns: str) -> None:
    import polars as pl

    client = connect()
    key = client.get_key(name=name)

    def replace(cells: pl.Series) -> pl.Series:
        return pl.Series(pseudonyms(client, key, cells), dtype=pl.String)

    replaced = (
        pl.col(column)
        .cast(pl.String)
        .map_batches(replace, pl.String, is_elementwise=True)
        for column in columns
    )
    # The table streams, and a run that stops leaves the target as it was.
    partial = Path(f"{target}.partial")
    try:
        pl.scan_parquet(source).with_columns(replaced).sink_parquet(partial)
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


if __name__ == "__main__":
    if len(sys.argv) < 5:
        sys.exit(__doc__)
    main(*sys.argv[1:])
