"""Starts the processes of a test on loopback, and stops them."""

import contextlib
import json
import os
import socket
import subprocess
import tempfile
import time
import urllib.request
from pathlib import Path

DEPLOY = Path(__file__).resolve().parents[1]
PROGRAMS = Path(os.environ.get("ECCD_PROGRAMS", DEPLOY.parent / "target/debug"))


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return f"127.0.0.1:{listener.getsockname()[1]}"


def wait_until(what, condition, seconds=90):
    """Gives the condition's first true value. An OSError counts as not yet."""
    for _ in range(seconds * 5):
        with contextlib.suppress(OSError):
            if value := condition():
                return value
        time.sleep(0.2)
    raise AssertionError(f"gave up waiting for {what}")


def fetch(url, body=None, token=None, tls=None):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    data = None if body is None else json.dumps(body).encode()
    opener = urllib.request.build_opener(
        urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=tls)
    )
    with opener.open(urllib.request.Request(url, data, headers), timeout=30) as answer:
        return answer.read().decode()


def make_certificate(directory):
    request = "openssl req -x509 -noenc -newkey ec -pkeyopt ec_paramgen_curve:P-256"
    for flags in [
        "-subj /CN=authority -keyout ca.key -out ca.crt",
        (
            "-subj /CN=eccd -keyout tls.key -out tls.crt -CA ca.crt -CAkey ca.key"
            " -addext subjectAltName=DNS:localhost,IP:127.0.0.1"
            " -addext basicConstraints=CA:FALSE"
        ),
    ]:
        command = f"{request} {flags}".split()
        subprocess.run(command, cwd=directory, check=True, capture_output=True)


class Site(contextlib.ExitStack):
    """A directory and some processes. Their logs are shown if the test fails."""

    def __enter__(self):
        self.path = Path(self.enter_context(tempfile.TemporaryDirectory()))
        self.push(self.show_logs)
        return self

    def show_logs(self, failure, *_):
        for log in sorted(self.path.glob("*.log")) if failure else []:
            print(f"--- {log.name}", *log.read_text().splitlines()[-15:], sep="\n")

    def start(self, name, *command, **options):
        with (self.path / f"{name}.log").open("a") as log:
            process = subprocess.Popen(command, stdout=log, stderr=log, **options)
        self.callback(process.wait, 60)
        self.callback(process.terminate)
        return process


class Eccd:
    def __init__(self, site, *flags, name="eccd"):
        self.site, self.name, self.flags = site, name, flags
        self.address, self.metrics = free_address(), free_address()
        self.start()

    def start(self):
        ports = ["--listen", self.address, "--metrics-listen", self.metrics]
        data = ["--data-dir", self.site.path / self.name]
        command = [PROGRAMS / "eccd", *ports, *data, *self.flags]
        self.process = self.site.start(self.name, *command)
        wait_until(self.name, lambda: fetch(f"http://{self.metrics}/readyz"))

    def admin_token(self):
        return (self.site.path / self.name / "admin.token").read_text().strip()


def start_load(site, name, *flags):
    """It runs until SIGTERM, and then writes NAME.json."""
    times = ["--duration=10m", "--warm-up=0s"]
    report = f"--json={site.path / name}.json"
    return site.start(name, PROGRAMS / "eccd-loadtest", "run", *times, report, *flags)
