"""Makes a key, signs and verifies with cosign, with no transparency log and no TUF."""

import base64
import json
import subprocess
from pathlib import Path

from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

KEY = "awskms:///alias/team-releases"


def cosign(line: str, succeeds: bool = True) -> bytes:
    done = subprocess.run(["cosign", *line.split()], capture_output=True, check=False)
    assert (done.returncode == 0) == succeeds, done.stderr.decode()
    assert b"tuf" not in done.stderr.lower(), done.stderr.decode()
    return done.stdout


Path("blob").write_bytes(b"a release")
Path("other").write_bytes(b"another")
empty = {"mediaType": "application/vnd.dev.sigstore.trustedroot+json;version=0.1"}
Path("root.json").write_text(json.dumps(empty))

cosign(f"generate-key-pair --kms {KEY}")
public = cosign(f"public-key --key {KEY}")
assert public == Path("cosign.pub").read_bytes()
offline = "--use-signing-config=false --tlog-upload=false"
cosign(f"sign-blob --yes {offline} --key {KEY} --bundle bundle.json blob")

signature = json.loads(Path("bundle.json").read_text())["messageSignature"]["signature"]
serialization.load_pem_public_key(public).verify(
    base64.b64decode(signature), b"a release", ec.ECDSA(hashes.SHA256())
)
verify = f"verify-blob --insecure-ignore-tlog --trusted-root root.json --key {KEY}"
cosign(f"{verify} --bundle bundle.json blob")
cosign(f"{verify} --bundle bundle.json other", succeeds=False)
