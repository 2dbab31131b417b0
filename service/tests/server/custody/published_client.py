"""Has PyJWT verify the tokens of published keys from their bare URLs, across rotations.

The argument is the URL. The token is in VAULT_TOKEN.
"""

import json
import os
import sys
import urllib.request
from typing import Any

import jwt

KEYS = {"ed25519": "EdDSA", "ecdsa-p256": "ES256", "ecdsa-p521": "ES512"}
CLAIMS = {"sub": "someone"}
URL = sys.argv[1]
HEADERS = {"Authorization": f"Bearer {os.environ['VAULT_TOKEN']}"}


def post(path: str, **body: object) -> Any:
    request = urllib.request.Request(URL + path, json.dumps(body).encode(), HEADERS)
    return json.load(urllib.request.urlopen(request))


for name, algorithm in KEYS.items():
    post("/v1/keys", name=name, algorithm=name, published=True)
    post(f"/v1/keys/{name}/rotate")
    # It caches the set, in which the second version is staged.
    verifier = jwt.PyJWKClient(f"{URL}/v1/keys/{name}/jwks")
    for version in (1, 2):
        signed = post("/v1/jwt/sign", key=name, claims=json.dumps(CLAIMS))
        assert signed["key_version"] == version
        key = verifier.get_signing_key_from_jwt(signed["token"])
        assert jwt.decode(signed["token"], key, algorithms=[algorithm]) == CLAIMS
        post(f"/v1/keys/{name}/activate", version=2)
