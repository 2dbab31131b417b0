"""A real server, and a program in each language that calls it through its client.

A driver reads one JSON command a line and writes one reply. Bytes go to it as "b64:…", and come
back as base64. CLIENTS_DIR is where install.sh has put the packages.
"""

import json
import os
import subprocess
import sys
import threading
from base64 import b64encode
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Self

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parents[2] / "deploy/tests"))
from harness import PROGRAMS, Eccd, Site, fetch, free_address, wait_until

__all__ = ["PROGRAMS", "Site", "fetch", "free_address", "wait_until"]

INSTALLED = Path(os.environ["CLIENTS_DIR"])
sys.path.insert(0, str(INSTALLED / "python"))
ENVIRONMENT = os.environ | {"PYTHONPATH": str(INSTALLED / "python")}
DRIVERS: dict[str, list[Any]] = {
    "blocking": [sys.executable, HERE / "drivers/driver.py", "blocking"],
    "asyncio": [sys.executable, HERE / "drivers/driver.py", "asyncio"],
    "go": [INSTALLED / "go/driver"],
    "node": ["node", INSTALLED / "node/driver.js"],
}


def b64(value: bytes) -> str:
    return b64encode(value).decode()


def call(method: str, timeout: float | None = None, **fields: Any) -> dict[str, Any]:
    return {"method": method, "fields": fields} | (
        {"timeout": timeout} if timeout else {}
    )


def tidy(value: Any) -> Any:
    """Evens out how languages write numbers and what is absent."""
    if isinstance(value, dict):
        kept = {k: v for k, v in value.items() if v not in (None, "", [])}
        return {k: tidy(v) for k, v in kept.items() if v is not False}
    if isinstance(value, list):
        return list(map(tidy, value))
    return str(value) if type(value) is int else value


class Server(Eccd):
    def __init__(self, site: Site, *flags: object, name: str = "eccd") -> None:
        super().__init__(site, *flags, name=name)
        self.url, self.turn = f"http://{self.address}", threading.Lock()
        self.token = (site.path / name / "admin.token").read_text().strip()
        self.variables = ENVIRONMENT | {"ECCD_URL": self.url, "ECCD_TOKEN": self.token}

    def post(self, path: str, **body: Any) -> Any:
        """With no client of ours, and one at a time: writes that queue in the store can time out."""
        plain = json.loads(json.dumps(body, default=b64))
        with self.turn:
            return json.loads(fetch(self.url + path, plain, self.token))

    def expected(self, calls: list[Any]) -> Any:
        """What a batch gives for the same jobs. An error is given as its reason."""
        jobs = [{c["method"]: c["fields"]} for c in calls]
        results = self.post("/v1/batch", jobs=jobs)["results"]
        return [outcome(*result.values()) for result in results]


def outcome(answer: Any) -> Any:
    return (answer["reason"] or answer["code"]) if "reason" in answer else tidy(answer)


class Driver:
    def __init__(self, command: list[Any]) -> None:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, text=True, env=ENVIRONMENT
        )
        self.reply: Any = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        try:
            # An idle client must not keep its process alive.
            self.process.communicate(timeout=30)
        finally:
            self.process.kill()
        assert self.process.returncode == 0

    def send(self, **command: Any) -> Any:
        """A list of answers and reasons, or the reason why the whole command failed."""
        assert self.process.stdin and self.process.stdout
        line = json.dumps(command, default=lambda value: f"b64:{b64(value)}")
        print(line, file=self.process.stdin, flush=True)
        self.reply = json.loads(self.process.stdout.readline())
        if "error" in self.reply:
            return outcome(self.reply["error"])
        return list(map(outcome, self.reply["outcomes"]))

    def open(self, url: str, token: str = "", **options: Any) -> None:
        assert self.send(open={"url": url, "token": token} | options) == []

    def calls(self, calls: list[Any], workers: int = 0) -> Any:
        """All at once, unless fewer workers are to share them."""
        return self.send(calls=calls, workers=workers or len(calls))

    def one(self, method: str, timeout: float | None = None, **fields: Any) -> Any:
        return self.calls([call(method, timeout, **fields)])[0]

    def bulk(self, job: str, columns: dict[str, Any], **fields: Any) -> Any:
        return self.send(bulk=job, fields=fields, columns=columns)


def with_each_driver(*checks: Callable[[Driver], None]) -> None:
    """For checks that mostly wait: all run side by side, each with a driver of its own."""

    def run(check: Callable[[Driver], None], language: str) -> None:
        try:
            with Driver(DRIVERS[language]) as driver:
                check(driver)
        except AssertionError as failure:
            failure.add_note(f"with the {language} driver")
            raise

    with ThreadPoolExecutor(len(checks) * len(DRIVERS)) as threads:
        runs = [threads.submit(run, c, name) for c in checks for name in DRIVERS]
    for each in runs:
        each.result()
