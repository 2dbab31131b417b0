"""Two replicas, one PostgreSQL and HAProxy: shared keys, and a rolling restart under load."""

import base64
import json
import os
import re
import secrets
import shutil
import ssl
import subprocess
import time
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from harness import (
    DEPLOY,
    PROGRAMS,
    Eccd,
    Site,
    fetch,
    free_address,
    make_certificate,
    start_load,
    wait_until,
)

CONFIG = DEPLOY / "haproxy/haproxy.cfg"
LOADS = {
    "http": ["--transport=http", "--connections=8", "--rate=100"],
    "grpc": ["--transport=grpc", "--connections=1", "--depth=8", "--rate=100"],
    "batches": ["--transport=http", "--connections=2", "--batch=20", "--rate=400"],
}


def start_postgres(site):
    programs = max(Path("/usr/lib/postgresql").glob("*/bin"))
    data = site.path / "postgres"
    data.mkdir()
    owner = {"cwd": data}
    if os.geteuid() == 0:
        site.path.chmod(0o711)
        shutil.chown(data, "postgres")
        owner["user"] = "postgres"
    create = [programs / "initdb", "--auth=trust", "--no-sync", "-U", "eccd", data]
    subprocess.run(create, check=True, capture_output=True, **owner)
    address = free_address()
    host, port = address.split(":")
    listen = ["-h", host, "-p", port, "-k", data]
    site.start("postgres", programs / "postgres", "-D", data, *listen, **owner)
    ready = [programs / "pg_isready", "-q", "-h", host, "-p", port]
    wait_until("PostgreSQL", lambda: subprocess.call(ready) == 0)
    return f"postgres://eccd@{address}/postgres"


def start_balancer(site, replicas, config=CONFIG):
    address = free_address()
    command = ["haproxy", "-db", "-f", config]
    variables = os.environ | {
        "BALANCER_LISTEN": address,
        "BALANCER_TLS_DIR": str(site.path),
        "REPLICA_TLS_NAME": "localhost",
        "REPLICA_1": replicas[0].address,
        "REPLICA_2": replicas[1].address,
    }
    # The form that Kubernetes uses is only parsed.
    by_name = variables | {"REPLICA_DNS": "localhost:7748"}
    subprocess.run([*command, "-c", "-q"], env=by_name, check=True)
    site.start("haproxy", *command, env=variables)
    tls = ssl.create_default_context(cafile=site.path / "ca.crt")
    wait_until("HAProxy", lambda: fetch(f"https://{address}/readyz", tls=tls))
    return address


def check_shared_key(first, second, token, tls):
    def call(replica, route, body):
        return json.loads(fetch(f"https://{replica.address}{route}", body, token, tls))

    key = call(first, "/v1/keys", {"name": "shared", "algorithm": "ed25519"})
    job = {"key": "shared", "message": base64.b64encode(b"hello").decode()}
    signed = wait_until("the key to spread", lambda: call(second, "/v1/sign", job))
    public_key = base64.b64decode(key["versions"][0]["public_key"])
    signature = base64.b64decode(signed["signature"])
    Ed25519PublicKey.from_public_bytes(public_key).verify(signature, b"hello")


def open_stream(site: Site, address: str) -> subprocess.Popen[bytes]:
    """It sends the batches that are written to it, and reads no faster than it is read."""
    flags = [f"-cacert={site.path}/ca.crt", "-d=@"]
    command = ["grpcurl", *flags, address, "ecc.v1.Ecc/Stream"]
    pipe = subprocess.PIPE
    stream = site.enter_context(subprocess.Popen(command, stdin=pipe, stdout=pipe))
    site.callback(stream.kill)
    return stream


def check_paused_reader(site: Site, replicas: list[Eccd], tls: ssl.SSLContext) -> None:
    """With one thread, since only the clients of one thread could share a connection."""
    config = site.path / "one-thread.cfg"
    config.write_text(f"global\n    nbthread 1\n{CONFIG.read_text()}")
    address = start_balancer(site, replicas, config)
    seal = {
        "algorithm": "hpke-x25519",
        "public_key": base64.b64encode(b"9" * 32).decode(),
    }
    long_answer = seal | {
        "plaintext": "",
        "exports": 8 * [{"context": "", "length": 8160}],
    }
    batch = json.dumps({"jobs": 4 * [{"hpke_seal": long_answer}]}).encode()
    stream = open_stream(site, address)
    assert stream.stdin and stream.stdout
    # 64 KiB at most, which a pipe takes at once.
    stream.stdin.write(batch * ((64 << 10) // len(batch)))
    stream.stdin.flush()
    assert b"hpke" in stream.stdout.read(100)
    for _ in range(30):
        time.sleep(0.1)
        fetch(f"https://{address}/readyz", tls=tls)
    stream.kill()
    print("a paused reader holds up no other client")


def check_idle_stream(site: Site, replicas: list[Eccd]) -> None:
    """With the balancer's clock sped up: a minute takes 0.3 seconds."""
    config = site.path / "faster.cfg"
    faster = re.sub(
        r"(\d+)m$",
        lambda m: f"{300 * int(m[1])}ms",
        CONFIG.read_text(),
        flags=re.MULTILINE,
    )
    config.write_text(faster)
    stream = open_stream(site, start_balancer(site, replicas, config))
    batch = b'{"jobs": [{"hash": {"algorithm": "sha256", "message": ""}}]}\n'
    assert stream.stdin and stream.stdout
    os.write(stream.stdin.fileno(), batch)
    assert any(b"digest" in line for line in stream.stdout)
    time.sleep(3)
    stream.stdin.write(batch)
    stream.stdin.close()
    assert b"digest" in stream.stdout.read() and stream.wait(60) == 0
    print("an idle stream stays open")


def serves_every_load(replica):
    metrics = fetch(f"http://{replica.metrics}/metrics")
    counts = re.findall(
        r'_count{method="(sign|batch)",transport="(\w+)"} (\d+)', metrics
    )
    return sum(int(count) >= 10 for _, _, count in counts) == len(LOADS)


with Site() as site:
    token = secrets.token_hex(32)
    (site.path / "admin.token").write_text(token)
    (site.path / "master.key").write_text(secrets.token_hex(32))
    make_certificate(site.path)
    tls = ssl.create_default_context(cafile=site.path / "ca.crt")
    flags = [
        f"--database-url={start_postgres(site)}",
        f"--master-key-file={site.path}/master.key",
        f"--admin-token-file={site.path}/admin.token",
        f"--tls-cert={site.path}/tls.crt",
        f"--tls-key={site.path}/tls.key",
        "--shutdown-delay=2s",
        "--max-connection-age=2s",
    ]
    init = [PROGRAMS / "eccd", *flags, "init"]
    subprocess.run(init, check=True, capture_output=True)
    flags.append("--require-store")
    replicas = [Eccd(site, *flags, name=name) for name in ("first", "second")]
    check_shared_key(*replicas, token, tls)
    check_paused_reader(site, replicas, tls)
    check_idle_stream(site, replicas)

    url = f"https://{start_balancer(site, replicas)}"
    common = [
        f"--server={url}",
        f"--tls-ca={site.path}/ca.crt",
        f"--token-file={site.path}/admin.token",
        "--stored",
    ]
    loads = {name: start_load(site, name, *common, *LOADS[name]) for name in LOADS}
    for replica in replicas:
        wait_until(
            "the load to reach both", lambda: all(map(serves_every_load, replicas))
        )
        replica.process.terminate()
        assert replica.process.wait(60) == 0
        replica.start()
    wait_until("the load to return", lambda: all(map(serves_every_load, replicas)))

    for name, load in loads.items():
        load.terminate()
        assert load.wait(60) == 0, f"{name}: a request failed"
        (run,) = json.loads((site.path / f"{name}.json").read_text())["runs"]
        jobs = run["report"]["jobs"]
        assert jobs["wrong"] == jobs["failed"] == jobs["refused"] == 0, jobs
        print(f"{name}: all {jobs['right']} jobs were answered rightly")
