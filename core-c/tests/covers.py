#!/usr/bin/env python3
"""Fails unless the rows on stdin cover each public kernel with each of its algorithms."""

import re
import sys
from pathlib import Path

INCLUDE = Path(__file__).resolve().parent.parent / "include"
KERNEL = re.compile(r"(ecc_\w+)\(\s*ecc_engine \*\w+,\s*(\w+)")
IDS = re.compile(r"typedef enum \{([^}]*)\} (ecc_\w+_id);")

# Pairs that a kernel refuses as unsupported.
NOT_OFFERED: set[tuple[str, str]] = {
    (f"ecc_dhkem_{step}", curve)
    for curve in ("ECC_ECDH_GLS254", "ECC_ECDH_SECP256K1")
    for step in ("derive", "encap", "auth_encap", "decap", "auth_decap")
} | {
    (f"ecc_hpke_{step}", f"ECC_{sponge}")
    for step in ("schedule", "export")
    for sponge in ("SHA3_256", "SHA3_384", "SHA3_512", "KECCAK_256")
}
NOT_OFFERED |= {
    (f"ecc_dhkem_{step}", curve)
    for step in ("table", "encap_fixed", "auth_encap_fixed")
    for curve in ("ECC_ECDH_GLS254", "ECC_ECDH_SECP256K1")
}
NOT_OFFERED |= {
    (f"ecc_eddsa_{step}", scheme)
    for step in ("table", "verify_fixed")
    for scheme in ("ECC_QDSA25519", "ECC_QDSA25519_STRICT")
}
NOT_OFFERED |= {
    ("ecc_mlkem_import", f"ECC_MLKEM{hybrid}")
    for hybrid in ("768_X25519", "768_P256", "1024_P384")
}


def main() -> int:
    text = "".join(path.read_text() for path in sorted(INCLUDE.rglob("*.h")))
    text = re.sub(r"/\*.*?\*/", "", text, flags=re.DOTALL)
    ids = {name: re.findall(r"\bECC_\w+", body) for body, name in IDS.findall(text)}
    kernels = dict(KERNEL.findall(text))
    del kernels["ecc_engine_init"]
    rows = {tuple(line.split()) for line in sys.stdin}
    listed = {kernel for kernel, _ in rows}

    missing = [kernel for kernel in kernels if kernel not in listed]
    missing += [
        f"{kernel} {algorithm}"
        for kernel, id_type in kernels.items()
        for algorithm in ids.get(id_type, [])
        if (kernel, algorithm) not in rows | NOT_OFFERED
    ]
    for name in missing:
        print(f"missing from tests/workloads: {name}")
    unparsed = sorted(listed - kernels.keys())
    for name in unparsed:
        print(f"not found in the headers: {name}")
    return 1 if missing or unparsed else 0


if __name__ == "__main__":
    sys.exit(main())
