"""Signs JSON Web Tokens with stored keys, and has PyJWT verify them against /v1/jwks.

The argument is the URL. The token is in VAULT_TOKEN.
"""

import base64
import json
import os
import sys
import urllib.request
from typing import Any

import jwt
from jwt.utils import base64url_encode

KEYS = {
    "ed25519": "EdDSA",
    "ed448": "EdDSA",
    "ecdsa-p256": "ES256",
    "ecdsa-p384": "ES384",
    "ecdsa-p521": "ES512",
}
CLAIMS = {"sub": "someone"}
URL = sys.argv[1]
HEADERS = {"Authorization": f"Bearer {os.environ['VAULT_TOKEN']}"}


def post(path: str, **body: object) -> Any:
    request = urllib.request.Request(URL + path, json.dumps(body).encode(), HEADERS)
    return json.load(urllib.request.urlopen(request))


def segment(value: object) -> bytes:
    return base64url_encode(json.dumps(value).encode())


def issue(key: dict[str, Any]) -> bytes:
    name, version = key["name"], key["current_version"]
    (kid,) = (each["kid"] for each in key["versions"] if each["version"] == version)
    signed = segment({"alg": KEYS[name], "kid": kid}) + b"." + segment(CLAIMS)
    options = {"format": "raw"} if name.startswith("ecdsa") else {}
    answer = post(
        "/v1/sign", key=name, message=base64.b64encode(signed).decode(), **options
    )
    return signed + b"." + base64url_encode(base64.b64decode(answer["signature"]))


def claims_of(token: bytes, name: str) -> dict[str, Any]:
    key = jwt.PyJWKClient(URL + "/v1/jwks", headers=HEADERS).get_signing_key_from_jwt(
        token
    )
    return jwt.decode(token, key, algorithms=[KEYS[name]])


def refused(error: type[Exception], token: bytes, name: str) -> bool:
    try:
        claims_of(token, name)
    except error:
        return True
    return False


for name in KEYS:
    old = issue(post("/v1/keys", name=name, algorithm=name))
    new = issue(post(f"/v1/keys/{name}/rotate"))
    assert claims_of(old, name) == claims_of(new, name) == CLAIMS
    header, _, signature = new.split(b".")
    forged = b".".join([header, segment({"sub": "another"}), signature])
    assert refused(jwt.InvalidSignatureError, forged, name)
    post(f"/v1/keys/{name}/retire", version=1)
    assert refused(jwt.PyJWKClientError, old, name)
