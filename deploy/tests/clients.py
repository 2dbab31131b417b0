"""Clients that share no code with eccd: grpcurl and schemathesis."""

import base64
import hashlib
import json
import subprocess

import schemathesis
from harness import Eccd, Site

CHECKS = (
    "not_a_server_error,status_code_conformance,"
    "content_type_conformance,response_schema_conformance"
)


def check_grpcurl(address, token):
    def grpcurl(*words, flags=()):
        command = ["grpcurl", "-plaintext", *flags, address, *words]
        return subprocess.check_output(command, text=True, timeout=60)

    assert {"ecc.v1.Ecc", "ecc.v1.Admin"} <= set(grpcurl("list").split())
    assert "SERVING" in grpcurl("grpc.health.v1.Health/Check")
    job = {"algorithm": "sha256", "message": "aGk="}
    digest = base64.b64encode(hashlib.sha256(b"hi").digest()).decode()
    assert digest in grpcurl("ecc.v1.Ecc/Hash", flags=["-d", json.dumps(job)])
    two_batches = 2 * json.dumps({"jobs": [{"hash": job}]})
    assert grpcurl("ecc.v1.Ecc/Stream", flags=["-d", two_batches]).count(digest) == 2
    bearer = ["-H", f"Authorization: Bearer {token}"]
    assert "releases" in grpcurl("ecc.v1.Admin/ListKeys", flags=bearer)


def check_successes(call):
    """Generated requests are nearly all refused, so these cover the successful answers."""
    name = {"name": "releases"}
    call("POST /v1/keys", body=name | {"algorithm": "ed25519"})
    call("POST /v1/keys/{name}/rotate", path_parameters=name, body={"activate": False})
    call("POST /v1/keys/{name}/activate", path_parameters=name, body={"version": 2})
    period = {"rotation_period": "86400s"}
    call("POST /v1/keys/{name}/config", path_parameters=name, body=period)
    call("GET /v1/keys/{name}/jwks", path_parameters=name)
    call("DELETE /v1/keys/{name}", path_parameters=name, query={"version": 1})
    call("GET /v1/keys", query={"page_size": 1})
    call("GET /v1/info")
    sign = {"key": "releases", "message": "aGk="}
    verify = sign | call("POST /v1/sign", body=sign)
    assert call("POST /v1/verify", body=verify)["valid"]
    pair = call("POST /v1/key-pair", body={"algorithm": "hpke-x25519"})
    seal = {"algorithm": "hpke-x25519", "public_key": pair["public_key"]}
    seal |= {"plaintext": "", "exports": [{"context": "", "length": 16}]}
    call("POST /v1/batch", body={"jobs": [{"hpke_seal": seal}, {"hash": {}}]})
    scope = {"keys": ["releases"], "jobs": ["sign"], "ttl": "600s"}
    call("POST /v1/tokens", body={"name": "signer"} | scope)
    admits = {"issuer": "i", "audience": "a", "subject": "*", "claims": {"sub": "s"}}
    admits["jwks"] = json.dumps(call("GET /v1/keys/{name}/jwks", path_parameters=name))
    call("POST /v1/roles", body={"name": "pods", "rate": 9} | scope | admits)
    call("GET /v1/roles")
    claims = json.dumps({"iss": "i", "aud": "a", "sub": "s", "exp": 2**32})
    jwt = call("POST /v1/jwt/sign", body={"key": "releases", "claims": claims})
    call("POST /v1/login", body={"role": "pods", "jwt": jwt["token"]})


with Site() as site:
    eccd = Eccd(site)
    url = f"http://{eccd.address}"
    admin = eccd.admin_token()
    schema = schemathesis.openapi.from_url(f"{url}/openapi.json")
    schema.validate()

    def call(operation, **parts):
        method, path = operation.split()
        case = schema[path][method].Case(**parts)
        response = case.call(headers={"Authorization": f"Bearer {admin}"})
        assert response.status_code == 200, response.text
        schema[path][method].validate_response(response)
        return response.json()

    check_successes(call)
    check_grpcurl(eccd.address, admin)

    generate = ["--seed=1", "--max-examples=8", "--phases=fuzzing", "--mode=all"]
    access = ["--header", f"Authorization: Bearer {admin}"]
    run = ["schemathesis", "run", f"{url}/openapi.json", f"--checks={CHECKS}"]
    quiet = ["--warnings=off", "--suppress-health-check=all"]
    subprocess.run([*run, *generate, *access, *quiet], cwd=site.path, check=True)
