"""Drives a server with unmodified hvac, and checks its signatures with another library.

Arguments: the URL, then the key types to try. The token is in VAULT_TOKEN.
"""

import base64
import hashlib
import sys
from collections.abc import Callable

import hvac
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, utils

HASHES = {
    "sha2-256": hashes.SHA256(),
    "sha2-384": hashes.SHA384(),
    "sha2-512": hashes.SHA512(),
}
MESSAGE = b"release 1.0"

url, *key_types = sys.argv[1:]
client = hvac.Client(url=url)
transit = client.secrets.transit


def b64(data: bytes) -> str:
    return base64.b64encode(data).decode()


def refused(
    error: type[Exception], call: Callable[..., object], *args: object, **kwargs: object
) -> None:
    try:
        call(*args, **kwargs)
    except error:
        return
    raise AssertionError(f"{call.__name__} was not refused")


def check_elsewhere(name: str, signature: str, hash_name: str, jws: bool) -> None:
    _, version, text = signature.split(":")
    public = transit.read_key(name)["data"]["keys"][version[1:]]["public_key"]
    if jws:
        assert not set(text) & set("+/=")
        raw = base64.urlsafe_b64decode(text + "==")
    else:
        raw = base64.b64decode(text, validate=True)
    if name == "ed25519":
        key = ed25519.Ed25519PublicKey.from_public_bytes(base64.b64decode(public))
        key.verify(raw, MESSAGE)
        return
    if jws:
        half = len(raw) // 2
        r, s = (int.from_bytes(part, "big") for part in (raw[:half], raw[half:]))
        raw = utils.encode_dss_signature(r, s)
    key = serialization.load_pem_public_key(public.encode())
    key.verify(raw, MESSAGE, ec.ECDSA(HASHES[hash_name]))


def sign(name: str, data: bytes = MESSAGE, **options: object) -> str:
    return transit.sign_data(name, b64(data), **options)["data"]["signature"]


def verify(name: str, signature: str, data: bytes = MESSAGE, **options: object) -> bool:
    answer = transit.verify_signed_data(name, b64(data), signature, **options)
    return answer["data"]["valid"]


def try_key(name: str) -> None:
    transit.create_key(name, key_type=name)
    first = sign(name)
    check_elsewhere(name, first, "sha2-256", jws=False)
    transit.create_key(name, key_type=name)
    transit.rotate_key(name)
    key = transit.read_key(name)["data"]
    assert (key["type"], key["latest_version"]) == (name, 2)
    assert sorted(key["keys"]) == ["1", "2"]
    assert verify(name, first) and not verify(name, first, b"another")
    assert not verify(name, first.replace(":v1:", ":v2:"))
    assert sign(name, key_version=1) == first
    assert verify(name, sign(name, b""), b"")

    for hash_name in HASHES:
        for marshaling in ("asn1", "jws"):
            options = {"hash_algorithm": hash_name, "marshaling_algorithm": marshaling}
            signature = sign(name, **options)
            assert signature.startswith("vault:v2:")
            assert verify(name, signature, **options)
            check_elsewhere(name, signature, hash_name, marshaling == "jws")

    digest = hashlib.sha512(MESSAGE).digest()
    options = {"hash_algorithm": "sha2-512", "prehashed": True}
    signature = sign(name, digest, **options)
    assert verify(name, signature, digest, **options)
    if name != "ed25519":
        check_elsewhere(name, signature, "sha2-512", jws=False)
    refused(hvac.exceptions.InvalidRequest, sign, name, digest[:40], **options)

    items = [{"input": b64(MESSAGE), "reference": "one"}, {"input": "!"}]
    good, bad = transit.sign_data(name, batch_input=items)["data"]["batch_results"]
    assert good["reference"] == "one" and verify(name, good["signature"])
    assert "base64" in bad["error"]


assert client.is_authenticated()
stranger = hvac.Client(url=url, token="not-a-token")
assert not stranger.is_authenticated()
refused(hvac.exceptions.Forbidden, stranger.secrets.transit.list_keys)

for key_type in key_types:
    try_key(key_type)
assert transit.list_keys()["data"]["keys"] == sorted(key_types)
refused(
    hvac.exceptions.InvalidRequest,
    transit.create_key,
    "x",
    key_type="ed25519",
    auto_rotate_period="59m",
)
elsewhere = hvac.Client(url=url, namespace="team")
refused(hvac.exceptions.InvalidRequest, elsewhere.secrets.transit.list_keys)
refused(hvac.exceptions.InvalidPath, transit.read_key, "missing")
refused(hvac.exceptions.InvalidRequest, sign, "missing")
refused(hvac.exceptions.InvalidRequest, transit.create_key, "x", key_type="rsa-2048")
