"""Every client logs in to a role, and keeps its token fresh."""

import json
import subprocess
import sys
import threading
import time
import uuid
from pathlib import Path
from typing import Any

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec
from proxy import Proxy, Request
from support import Driver, Server, call, wait_until, with_each_driver
from test_answers import messages, signs
from test_faults import refusal

LOGIN = "POST /v1/login"
ISSUER_KEY = ec.generate_private_key(ec.SECP256R1())
JWK = jwt.algorithms.ECAlgorithm.to_jwk(ISSUER_KEY.public_key(), as_dict=True)
RULES = {
    "issuer": "https://issuer.example",
    "audience": "eccd",
    "jwks": json.dumps({"keys": [JWK]}),
    "claims": {"ref": "main"},
    "keys": ["ed", "xmss"],
    "jobs": ["*"],
    "manage": ["made-*"],
}


class Workload:
    """A role of its own, and a file with a JWT that the role admits."""

    def __init__(self, server: Server, directory: Path) -> None:
        self.server, self.role = server, f"role-{uuid.uuid4()}"
        self.file = directory / self.role
        self.options = {"role": self.role, "jwt_file": str(self.file)}
        self.become("first")

    def become(self, subject: str, **more: Any) -> None:
        """Another subject ends the role's tokens, and the use of the earlier JWT."""
        self.server.post("/v1/roles", name=self.role, subject=subject, **RULES, **more)
        claims = {"iss": RULES["issuer"], "aud": "eccd", "sub": subject, "ref": "main"}
        claims["exp"] = int(time.time()) + 3600
        self.jwt = jwt.encode(claims, ISSUER_KEY, "ES256")
        self.file.write_text(self.jwt)


@pytest.fixture
def workload(server: Server, tmp_path: Path) -> Workload:
    return Workload(server, tmp_path)


def logins(proxy: Proxy) -> list[Request]:
    return [request for request in proxy.requests if request.route == LOGIN]


def test_roles(client: Driver) -> None:
    name = f"role-{uuid.uuid4()}"
    role = client.one("create_role", name=name, subject="*", rate=5, **RULES)
    assert (role["claims"], role["rate"]) == (RULES["claims"], "5")
    assert role in client.one("list_roles")["roles"]
    assert client.one("delete_role", name=name) == {}
    assert role not in client.one("list_roles").get("roles", [])


@pytest.mark.parametrize("source", ["jwt_file", "get_jwt"])
def test_one_login_serves_until_its_token_is_refused(
    client: Driver, proxy: Proxy, server: Server, workload: Workload, source: str
) -> None:
    client.open(proxy.url, role=workload.role, **{source: str(workload.file)})
    expected = server.expected(signs(50))
    for count, subject in enumerate(["second", "third"], 1):
        assert client.calls(signs(50)) == expected
        assert client.bulk("sign", {"message": messages(50)}, key="ed") == expected
        assert len(logins(proxy)) == count
        workload.become(subject)
    assert not any("authorization" in login.headers for login in logins(proxy))

    # A refused request has not run, so even these go again.
    assert "signature" in client.one("sign", key="xmss", message=b"")
    workload.become("fourth")
    name = f"made-{uuid.uuid4()}"
    assert client.one("create_key", name=name, algorithm="ed25519")["name"] == name
    token = proxy.requests[-1].headers["authorization"].split()[1]

    proxy.spoil(refusal(401, "UNAUTHENTICATED", "INVALID_TOKEN"), times=1000)
    assert client.one("sign", key="ed", message=b"") == "INVALID_TOKEN"
    assert (proxy.jobs(), len(logins(proxy))) == (2, 1)
    assert token not in str(client.reply)

    proxy.spoil(lambda _, forward: forward())
    server.post("/v1/roles", name=workload.role, subject="nobody", **RULES)
    assert client.one("sign", key="ed", message=b"") == "LOGIN_REFUSED"
    assert len(logins(proxy)) == 1 and workload.jwt not in str(client.reply)


def test_a_token_that_ends_amid_a_request(
    client: Driver, proxy: Proxy, server: Server, workload: Workload
) -> None:
    def end_it(_: Request, forward: Any) -> Any:
        error = {"code": "UNAUTHENTICATED", "reason": "INVALID_TOKEN", "message": "m"}
        answer = forward()[1] | {"errors": [{"row": 2, "error": error}]}
        workload.become(str(uuid.uuid4()))
        return 200, answer

    client.open(proxy.url, **workload.options)
    rows = {"message": messages(3)}
    proxy.spoil(end_it)
    assert client.bulk("sign", rows, key="ed") == server.expected(signs(3))
    proxy.spoil(end_it)
    assert client.bulk("sign", rows, key="xmss")[2] == "INVALID_TOKEN"
    assert proxy.jobs() == 3


def test_a_token_is_renewed_before_it_ends(server: Server, tmp_path: Path) -> None:
    [expected] = server.expected(signs(1))

    def outlives_a_failed_login(client: Driver, ttl: float) -> bool:
        turn, overlaps, answers = threading.Lock(), [], []

        def shorten(_: Request, forward: Any) -> Any:
            if not turn.acquire(blocking=False):
                return overlaps.append(True)
            time.sleep(0.1)
            turn.release()
            if len(logins(proxy)) == 2:
                return 401, {"error": {"code": "X", "reason": "X", "message": "m"}}
            return 200, forward()[1] | {
                "ttl": f"{ttl}s",
                "expires_at": "2000-01-01T00:00:00Z",
            }

        with Proxy(server.address) as proxy:
            proxy.spoil(shorten, times=1000, route=LOGIN)
            client.open(proxy.url, **Workload(server, tmp_path).options)
            while len({r.headers["authorization"] for r in proxy.with_jobs()}) < 2:
                answers.append(client.calls(signs(1))[0])
                time.sleep(0.03)
                assert len(answers) < 2000
        assert len(logins(proxy)) == 3 and not overlaps
        routes = [request.route for request in proxy.requests]
        _, failed, renewed = (i for i, r in enumerate(routes) if r == LOGIN)
        return renewed > failed + 1 and answers == [expected] * len(answers)

    def check(client: Driver) -> None:
        # A machine that stalls past a token's end gets a longer one.
        assert any(outlives_a_failed_login(client, ttl) for ttl in [2.4, 9, 30])

    with_each_driver(check)


def test_a_failed_login_is_not_repeated_at_once(server: Server, tmp_path: Path) -> None:
    def check(client: Driver) -> None:
        workload = Workload(server, tmp_path)
        server.post("/v1/roles", name=workload.role, subject="nobody", **RULES)
        with Proxy(server.address) as proxy:
            client.open(proxy.url, **workload.options)
            start = time.monotonic()
            answers = client.calls([call("info")] * 50, workers=1)
            assert answers == ["LOGIN_REFUSED"] * 50
            # One a second, however slow the machine is.
            assert len(logins(proxy)) <= 1 + time.monotonic() - start
            workload.become("admitted")
            wait_until("a login", lambda: "limits" in client.one("info"))

    with_each_driver(check)


def test_a_login_that_fails_for_a_while(
    client: Driver, proxy: Proxy, workload: Workload
) -> None:
    client.open(proxy.url, **workload.options)
    proxy.spoil(lambda *_: None, route=LOGIN)
    assert "signature" in client.one("sign", key="xmss", message=b"")

    for spoilt in [{"token": "SECRET\r\nHost: x"}, {"token": ""}, {"ttl": None}]:
        client.open(proxy.url, **workload.options)
        proxy.spoil(lambda _, go, new=spoilt: (200, go()[1] | new), route=LOGIN)
        assert client.one("info") == "BAD_ANSWER"
        assert "SECRET" not in str(client.reply)

    # The caller that set a login off may leave. The others still get its token.
    client.open(proxy.url, **workload.options)
    proxy.spoil(lambda _, go: time.sleep(0.3) or go(), route=LOGIN)
    assert client.one("info", timeout=0.05) == "TIMED_OUT"
    assert "limits" in client.one("info") and len(logins(proxy)) == 1


def test_the_file_as_people_save_it(
    driver: Driver, server: Server, workload: Workload
) -> None:
    def answer(content: bytes) -> Any:
        workload.file.write_bytes(content)
        driver.open(server.url, retries=0, **workload.options)
        return driver.one("get_key", name="ed")

    text = workload.jwt
    for good in [f"{text}\n", f"\ufeff{text}\r\n\r\n", f"\n {text}\t"]:
        assert answer(good.encode())["name"] == "ed"
    for bad in [b"", text.encode("utf-16"), f"{text}\n{text}".encode(), b"x" * 99_999]:
        assert answer(bad) == "JWT_UNAVAILABLE"
        assert "one line of ASCII" in str(driver.reply)
    for source in ["jwt_file", "get_jwt"]:
        missing = str(workload.file.with_name("SECRET"))
        driver.open(server.url, role=workload.role, retries=0, **{source: missing})
        assert driver.calls([call("info"), *signs(2)]) == ["JWT_UNAVAILABLE"] * 3
        assert "SECRET" not in str(driver.reply)


FORK = """
import os, sys, threading, eccd

parent, asked, may_answer = os.getpid(), threading.Event(), threading.Event()

def get_jwt():
    asked.set()
    if os.getpid() == parent:
        may_answer.wait()
    return open(sys.argv[2]).read()

def in_a_child():
    asked.clear()
    if (child := os.fork()) == 0:
        client.sign(key="ed", message=b"")
        print(asked.is_set(), flush=True)
        os._exit(0)
    assert os.waitpid(child, 0)[1] == 0

client = eccd.Client(os.environ["ECCD_URL"], role=sys.argv[1], get_jwt=get_jwt)
first = threading.Thread(target=client.info)
first.start()
asked.wait()
in_a_child()
may_answer.set()
first.join()
in_a_child()
"""


def test_python_forks_amid_a_login_and_after_it(
    server: Server, workload: Workload
) -> None:
    command = [sys.executable, "-c", FORK, workload.role, workload.file]
    output = subprocess.check_output(command, env=server.variables, timeout=60)
    assert output.split() == [b"True", b"False"]
