"""ML-DSA and ML-KEM, both ways between eccctl and `cryptography`."""

import base64
import hashlib
import json
import subprocess
from pathlib import Path

from cryptography.hazmat.primitives import hpke, serialization
from cryptography.hazmat.primitives.asymmetric import mldsa, mlkem
from cryptography.hazmat.primitives.serialization import (
    Encoding,
    NoEncryption,
    PrivateFormat,
    PublicFormat,
)

MESSAGE = b"contents\r\n"


def eccctl(arguments: str) -> str:
    return subprocess.check_output(["eccctl", *arguments.split()], text=True).strip()


def base64url(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


def store(name: str, pkcs8: bytes, spki: bytes) -> None:
    """Imports a key, and checks the files that come back."""
    Path("theirs.der").write_bytes(pkcs8)
    eccctl(f"keys import {name} theirs.der --exportable")
    assert eccctl(f"pubkey --key {name} --format pem") == spki.decode().strip()
    eccctl(f"keys export {name} --out {name}.key")
    exported = serialization.load_pem_private_key(
        Path(f"{name}.key").read_bytes(), None
    )
    assert (
        exported.private_bytes(Encoding.DER, PrivateFormat.PKCS8, NoEncryption())
        == pkcs8
    )


Path("file").write_bytes(MESSAGE)
keys = {
    "ML-DSA-44": mldsa.MLDSA44PrivateKey.generate(),
    "ML-DSA-65": mldsa.MLDSA65PrivateKey.generate(),
    "ML-DSA-87": mldsa.MLDSA87PrivateKey.generate(),
    "MLKEM768": mlkem.MLKEM768PrivateKey.generate(),
    "MLKEM1024": mlkem.MLKEM1024PrivateKey.generate(),
}
for alg, key in keys.items():
    name, public = alg.lower(), key.public_key()
    store(
        name,
        key.private_bytes(Encoding.DER, PrivateFormat.PKCS8, NoEncryption()),
        public.public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo),
    )
    if alg.startswith("MLKEM"):
        suite = hpke.Suite(
            getattr(hpke.KEM, alg), hpke.KDF.HKDF_SHA256, hpke.AEAD.AES_128_GCM
        )
        options = f"--key {name} --kdf hkdf-sha256 --info i"
        sealed = bytes.fromhex(eccctl(f"hpke seal {options} file"))
        assert suite.decrypt(sealed, key, b"i") == MESSAGE
        Path("sealed").write_bytes(suite.encrypt(MESSAGE, public, b"i"))
        assert eccctl(f"hpke open {options} sealed") == MESSAGE.hex()
        continue

    public.verify(
        bytes.fromhex(eccctl(f"sign --key {name} --context c file")), MESSAGE, b"c"
    )
    Path("sig").write_bytes(key.sign(MESSAGE, b"c"))
    eccctl(f"verify --key {name} --context c -s sig file")

    # RFC 9964's members, and RFC 7638's thumbprint of them
    jwk = {"alg": alg, "kty": "AKP", "pub": base64url(public.public_bytes_raw())}
    kid = base64url(
        hashlib.sha256(json.dumps(jwk, separators=(",", ":")).encode()).digest()
    )
    assert json.loads(eccctl(f"keys jwks {name}"))["keys"] == [
        jwk | {"kid": kid, "use": "sig"}
    ]
    Path("jwk").write_text(
        json.dumps(jwk | {"priv": base64url(key.private_bytes_raw())})
    )
    assert json.loads(eccctl("pubkey jwk --format jwk")) == jwk
