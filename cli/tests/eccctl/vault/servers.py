"""A Vault in development mode and the test's eccd, each with the same clients."""

import contextlib
import http.server
import json
import os
import socket
import subprocess
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import hvac
import jwt
import requests
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec

HERE = Path.cwd()
ISSUER_KEY = ec.generate_private_key(ec.SECP256R1())
AUDIENCE = "signing"
SUBJECT = "system:serviceaccount:team:api"
CLAIMS = {
    "iss": "https://issuer.invalid",
    "aud": [AUDIENCE],
    "sub": SUBJECT,
    "iat": int(time.time()),
    "exp": int(time.time()) + 3600,
    "kubernetes.io": {
        "namespace": "team",
        "serviceaccount": {"name": "api", "uid": "1"},
    },
}

# No proxy, token or address comes from outside, and cosign has no service to ask.
KEPT = ("PATH", "ECCCTL_SERVER", "ECCD_DATA_DIR")
ENVIRONMENT = {name: os.environ[name] for name in KEPT} | {
    "HOME": str(HERE),
    "CHECKPOINT_DISABLE": "1",
    "TUF_MIRROR": (HERE / "no-mirror").as_uri(),
    "ECCCTL_TLS_CA": "ca.pem",
}
os.environ.clear()
os.environ.update(ENVIRONMENT)
for file, kind in [
    ("config", "signingconfig.v0.2+json"),
    ("root", "trustedroot+json;version=0.1"),
]:
    empty = {"mediaType": f"application/vnd.dev.sigstore.{kind}"}
    Path(f"{file}.json").write_text(json.dumps(empty))


class Server:
    def __init__(self, url: str, token: str, ca: str) -> None:
        self.url, self.token, self.ca = url, token, ca
        self.admin = self.client(token)

    def client(self, token: str, **options: Any) -> hvac.Client:
        return hvac.Client(self.url, token, verify=self.ca, **options)

    def run(
        self,
        command: str,
        given: str | None = None,
        check: bool = True,
        token: str | None = None,
    ) -> subprocess.CompletedProcess[str]:
        variables = {
            "VAULT_ADDR": self.url,
            "VAULT_TOKEN": token or self.token,
            "VAULT_CACERT": self.ca,
            "TRANSIT_SECRET_ENGINE_PATH": "team/signing",
        }
        done = subprocess.run(
            command.split(),
            input=given or "",
            env=ENVIRONMENT | variables,
            capture_output=True,
            text=True,
            check=False,
        )
        assert done.returncode == 0 or not check, f"{command}: {done.stderr}"
        return done

    def cosign_sign(self, key: str, bundle: str) -> None:
        offline = "--signing-config config.json --trusted-root root.json"
        self.run(
            f"cosign sign-blob --key hashivault://{key} {offline} --bundle {bundle} ca.pem"
        )

    def cosign_verifies(
        self, key: str, bundle: str, file: str = "ca.pem", version: int = 1
    ) -> bool:
        """cosign's signatures do not name their version, so it must be told."""
        offline = "--insecure-ignore-tlog --trusted-root root.json"
        command = f"cosign verify-blob --key hashivault://{key} {offline} --bundle {bundle} {file}"
        command = f"env VAULT_KEY_PREFIX=vault:v{version}: {command}"
        return self.run(command, check=False).returncode == 0


def eccd() -> Server:
    token = Path(os.environ["ECCD_DATA_DIR"], "admin.token").read_text().strip()
    server = Server(os.environ["ECCCTL_SERVER"], token, "ca.pem")
    jwk = jwt.algorithms.ECAlgorithm.to_jwk(ISSUER_KEY.public_key(), as_dict=True)
    by_jwt = {
        "issuer": CLAIMS["iss"],
        "audience": AUDIENCE,
        "subject": SUBJECT,
        "jwks": json.dumps({"keys": [jwk]}),
    }
    for name, admits in [("app", by_jwt), ("host", {"certificate_san": "*.example"})]:
        role = {"name": name, "keys": ["*"], "jobs": ["sign"], "ttl": "900s"}
        requests.post(
            f"{server.url}/v1/roles",
            json=role | admits,
            headers={"Authorization": f"Bearer {token}"},
            verify=server.ca,
        ).raise_for_status()
    return server


class TokenReviews(http.server.BaseHTTPRequestHandler):
    """The one call that Vault makes to Kubernetes, after it has checked the signature."""

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        status = {
            "authenticated": True,
            "user": {"username": SUBJECT, "uid": "1"},
            "audiences": [AUDIENCE],
        }
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"status": status}).encode())


def set_up(admin: hvac.Client, kubernetes_port: int) -> None:
    for mount in ("transit", "team/signing"):
        admin.sys.enable_secrets_engine("transit", path=mount)
    admin.sys.create_or_update_policy(
        "sign", 'path "transit/sign/*" { capabilities = ["update"] }'
    )
    for method, mount in [("jwt", "ci"), ("kubernetes", None), ("cert", None)]:
        admin.sys.enable_auth_method(method, path=mount)
    public_key = ISSUER_KEY.public_key().public_bytes(
        serialization.Encoding.PEM, serialization.PublicFormat.SubjectPublicKeyInfo
    )
    grants = {"token_policies": "sign", "token_ttl": 900, "token_type": "batch"}
    for path, data in {
        "ci/config": {"jwt_validation_pubkeys": public_key.decode()},
        "ci/role/app": {
            "role_type": "jwt",
            "user_claim": "sub",
            "bound_audiences": AUDIENCE,
            **grants,
        },
        "kubernetes/config": {
            "kubernetes_host": f"http://127.0.0.1:{kubernetes_port}",
            "pem_keys": public_key.decode(),
            "disable_local_ca_jwt": True,
        },
        "kubernetes/role/app": {
            "bound_service_account_names": "api",
            "bound_service_account_namespaces": "team",
            "audience": AUDIENCE,
            **grants,
        },
        "cert/certs/host": {"certificate": Path("ca.pem").read_text(), **grants},
    }.items():
        admin.write_data(f"auth/{path}", data=data)


def wait_for(address: str, process: subprocess.Popen[bytes]) -> Server:
    while process.poll() is None:
        server = Server(f"https://{address}", "root", "vault-ca.pem")
        with contextlib.suppress(OSError, hvac.exceptions.VaultError):
            # It sets this engine up last.
            if "secret/" in server.admin.sys.list_mounted_secrets_engines():
                return server
        time.sleep(0.1)
    raise AssertionError(Path("vault.log").read_text())


@contextlib.contextmanager
def vault() -> Iterator[Server]:
    reviews = http.server.HTTPServer(("127.0.0.1", 0), TokenReviews)
    threading.Thread(target=reviews.serve_forever, daemon=True).start()
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    command = (
        f"vault server -dev-tls -dev-tls-cert-dir={HERE} -dev-listen-address={address}"
    )
    flags = ["-dev-no-store-token", "-dev-root-token-id=root"]
    with open("vault.log", "w") as log:
        process = subprocess.Popen(command.split() + flags, stdout=log, stderr=log)
    try:
        server = wait_for(address, process)
        set_up(server.admin, reviews.server_port)
        yield server
    finally:
        process.kill()
        process.wait()
