"""What every client does when the network or the server fails."""

import signal
import subprocess
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import pytest
from proxy import Proxy, Request, Rule
from support import Driver, Server, Site, b64, call, free_address, wait_until
from test_answers import messages, signs


def lose(_: Request, forward: Any) -> None:
    forward()


def refusal(status: int, code: str, reason: str) -> Rule:
    return lambda *_: (
        status,
        {"error": {"code": code, "reason": reason, "message": "m"}},
    )


# Each with the reason that a call gets if it is not tried again.
PASSING: list[tuple[Rule, str]] = [
    (lose, "CONNECTION_FAILED"),
    (lambda _, forward: (0, forward()[1]), "CONNECTION_FAILED"),
    (refusal(429, "RESOURCE_EXHAUSTED", "QUEUE_FULL"), "QUEUE_FULL"),
    (refusal(503, "UNAVAILABLE", "SHUTTING_DOWN"), "SHUTTING_DOWN"),
    (lambda *_: (502, b"<html>"), "UNAVAILABLE"),
]


def test_what_is_safe_is_tried_again(
    client: Driver, proxy: Proxy, server: Server
) -> None:
    scope = {"keys": ["ed"], "jobs": ["sign"]}
    client.open(
        proxy.url, server.post("/v1/tokens", name=f"t-{uuid.uuid4()}", **scope)["token"]
    )
    expected = server.expected(signs(50))
    for fault, _ in PASSING:
        proxy.spoil(fault, times=2)
        assert client.calls(signs(50)) == expected and proxy.jobs() > 50
        proxy.spoil(fault)
        assert client.bulk("sign", {"message": messages(50)}, key="ed") == expected
        proxy.spoil(fault, route="GET")
        assert client.one("get_key", name="ed")["name"] == "ed"


def test_only_the_rows_that_failed_are_sent_again(
    client: Driver, proxy: Proxy, server: Server
) -> None:
    def fail_one(_: Request, forward: Any) -> Any:
        error = {"code": "RESOURCE_EXHAUSTED", "reason": "MEMORY_FULL", "message": "m"}
        return 200, forward()[1] | {"errors": [{"row": 3, "error": error}]}

    proxy.spoil(fail_one)
    assert client.bulk("sign", {"message": messages(9)}, key="ed") == server.expected(
        signs(9)
    )
    assert proxy.jobs() == 10
    proxy.spoil(fail_one)
    answers = client.bulk("sign", {"message": messages(9)}, key="xmss")
    assert [a == "MEMORY_FULL" for a in answers] == [row == 3 for row in range(9)]
    assert proxy.jobs() == 9


def test_a_key_creation_and_an_xmss_signature_are_sent_once(
    client: Driver, proxy: Proxy
) -> None:
    for fault, reason in PASSING:
        proxy.spoil(fault, route="POST")
        assert (
            client.one("create_key", name=f"k-{uuid.uuid4()}", algorithm="ed25519")
            == reason
        )
        assert len(proxy.requests) == 1
        proxy.spoil(fault, times=1000)
        assert client.calls(signs(3, "xmss")) == [reason] * 3
        assert client.bulk("sign", {"message": messages(3)}, key="xmss") == reason
        assert proxy.jobs() == 6

    # Nor is a signature asked for again if the key's algorithm cannot be learned.
    forbidden = refusal(403, "PERMISSION_DENIED", "KEY_FORBIDDEN")
    proxy.requests.clear()
    proxy.rule = lambda request, forward: (lose if request.jobs else forbidden)(
        request, forward
    )
    assert client.one("sign", key="ed", message=b"") == "CONNECTION_FAILED"
    assert proxy.jobs() == 1


def test_tries_are_counted(client: Driver, proxy: Proxy) -> None:
    for retries in (0, 2):
        client.open(proxy.url, retries=retries)
        proxy.spoil(lose, times=1000)
        assert (
            client.one("hash", algorithm="sha256", message=b"") == "CONNECTION_FAILED"
        )
        assert proxy.jobs() == retries + 1
    proxy.spoil(lambda *_: (307, b""))
    assert client.one("hash", algorithm="sha256", message=b"") == "UNKNOWN"
    assert len(proxy.requests) == 1


def test_what_never_left_waits_for_the_server(driver: Driver, server: Server) -> None:
    address = free_address()
    driver.open(f"http://{address}", server.token)
    calls = [
        *signs(1, "xmss"),
        call("create_key", name=f"k-{uuid.uuid4()}", algorithm="ed25519"),
    ]
    with ThreadPoolExecutor() as threads:
        answers = threads.submit(driver.calls, calls)
        time.sleep(0.2)
        with Proxy(server.address, int(address.split(":")[1])):
            signed, key = answers.result()
    assert "signature" in signed and "versions" in key


def test_an_answer_that_does_not_fit_reaches_nobody(
    client: Driver, proxy: Proxy
) -> None:
    def changing(change: Any) -> Rule:
        def rule(_: Request, forward: Any) -> Any:
            answer = forward()[1]
            change(answer)
            return 200, answer

        return rule

    error = {"code": "INTERNAL", "reason": "INTERNAL", "message": "m"}
    for change in [
        lambda a: a["results"].pop(),
        lambda a: a["results"].append(a["results"][0]),
        lambda a: a.update(results=[{"hash": {"digest": "AA=="}}]),
        lambda a: a.update(results=[{"sign": None}]),
        lambda a: a.update(results=[{"sign": {"signature": 5}}]),
    ]:
        proxy.spoil(changing(change))
        assert client.one("sign", key="ed", message=b"") == "BAD_ANSWER"
    for change in [
        lambda a: a["columns"][0]["values"].pop(0),
        lambda a: a["columns"][0]["values"].append(""),
        lambda a: a["columns"].clear(),
        lambda a: a["key_versions"].pop(),
        lambda a: a["errors"].append({"row": 5, "error": error}),
        lambda a: a["errors"].append({"row": -1, "error": error}),
    ]:
        proxy.spoil(changing(change))
        assert client.bulk("sign", {"message": messages(5)}, key="ed") == "BAD_ANSWER"
    proxy.spoil(changing(lambda a: a.update(valid=["false"])))
    assert (
        client.bulk("verify", {"message": [b""]}, key="ed", signature=b"")
        == "BAD_ANSWER"
    )
    proxy.spoil(lambda *_: (200, b'{"private_key": "SECRET'))
    assert client.one("key_pair", algorithm="x25519") == "BAD_ANSWER"
    assert "SECRET" not in str(client.reply)


def test_a_late_answer_reaches_no_later_caller(
    client: Driver, proxy: Proxy, server: Server
) -> None:
    client.open(proxy.url, server.token, max_in_flight=1)
    release = threading.Event()

    def hold(_: Request, forward: Any) -> Any:
        answer = forward()
        release.wait(60)
        return answer

    proxy.spoil(hold)
    assert client.one("sign", timeout=0.5, key="ed", message=b"late") == "TIMED_OUT"
    release.set()
    wait_until("the request", lambda: proxy.requests)
    assert 0 < int(proxy.requests[0].headers["grpc-timeout"].removesuffix("m")) <= 502
    assert client.calls(signs(5), workers=1) == server.expected(signs(5))

    # Callers that give up while they wait are never sent, and the others keep their own answers.
    release.clear()
    proxy.spoil(hold, times=1000)
    calls = signs(60)
    for hasty in calls[1::2]:
        hasty["timeout"] = 0.2
    threading.Timer(1.5, release.set).start()
    answers = client.calls(calls)
    assert answers[::2] == server.expected(calls[::2])
    late = answers.count("TIMED_OUT")
    for answer, own in zip(answers[1::2], server.expected(calls[1::2]), strict=True):
        assert answer in ("TIMED_OUT", own)
    assert late and proxy.jobs() <= 60 - late + proxy.with_jobs()[0].jobs


def test_who_leaves_while_the_limits_are_fetched_is_not_sent(
    client: Driver, proxy: Proxy, server: Server
) -> None:
    def slowly(request: Request, forward: Any) -> Any:
        time.sleep(0.1 if request.jobs else 1)
        return forward()

    client.open(proxy.url, server.token, max_in_flight=1)
    proxy.spoil(slowly, times=1000, route="")
    calls = signs(40)
    for hasty in calls[1::2]:
        hasty["timeout"] = 0.6
    answers = client.calls(calls)
    assert answers[::2] == server.expected(calls[::2])
    routes = [request.route for request in proxy.requests]
    later = str([r.body for r in proxy.requests[routes.index("GET /v1/info") :]])
    late = [m for m, a in zip(messages(40), answers, strict=True) if a == "TIMED_OUT"]
    assert late and not [m for m in late if repr(b64(m)) in later]


def test_restarts_under_load(driver: Driver, site: Site) -> None:
    server = Server(site)
    server.post("/v1/keys", name="ed", algorithm="ed25519")
    calls = signs(1500) + [
        call("hash", algorithm="sha512", message=m) for m in messages(500)
    ]
    expected = server.expected(calls)
    driver.open(server.url, server.token, retries=40, timeout=100)
    rounds, is_done = [], threading.Event()

    def load() -> None:
        while not is_done.is_set():
            rounds.append(driver.calls(calls, workers=100) == expected)
            rounds.append(
                driver.bulk("sign", {"message": messages(1500)}, key="ed")
                == expected[:1500]
            )

    def await_a_round() -> None:
        before = len(rounds)
        wait_until("a round", lambda: len(rounds) > before or loading.done())

    with ThreadPoolExecutor() as threads:
        loading = threads.submit(load)
        try:
            # The client has learned the limits by the time that they fall.
            for how, flags in [
                (signal.SIGKILL, []),
                (signal.SIGTERM, ["--max-batch-jobs=64"]),
            ]:
                await_a_round()
                server.process.send_signal(how)
                server.process.wait()
                server.flags = flags
                server.start()
            await_a_round()
        finally:
            is_done.set()
        loading.result()
    assert len(rounds) >= 3 and all(rounds)


def test_overload_delays_but_loses_nothing(
    driver: Driver, server: Server, site: Site
) -> None:
    small = Server(
        site,
        "--max-queued-jobs=64",
        "--max-queued-bytes=1MiB",
        "--max-body-bytes=128KiB",
        "--max-message-bytes=64KiB",
    )
    driver.open(small.url, max_in_flight=8)
    calls = [
        call("sign", algorithm="ed25519", private_key=bytes(32), message=m)
        for m in messages(500)
    ]
    assert driver.calls(calls) == server.expected(calls)


def certify(site: Site, name: str, *options: str) -> list[str]:
    certificate, key = (str(site.path / f"{name}.{end}") for end in ("crt", "key"))
    make = [
        "openssl",
        "req",
        "-x509",
        "-nodes",
        "-newkey",
        "ec",
        "-pkeyopt",
        "ec_paramgen_curve:P-256",
    ]
    files = ["-subj", f"/CN={name}", "-out", certificate, "-keyout", key]
    subprocess.run([*make, *files, *options], check=True, capture_output=True)
    return [certificate, key]


def test_mutual_tls(driver: Driver, server: Server, site: Site) -> None:
    ca, ca_key = certify(site, "ca", "-addext", "keyUsage=keyCertSign")
    leaf = ["-CA", ca, "-CAkey", ca_key, "-addext", "basicConstraints=CA:FALSE"]
    theirs = certify(site, "server", *leaf, "-addext", "subjectAltName=IP:127.0.0.1")
    ours = certify(site, "client", *leaf, "-addext", "subjectAltName=DNS:app.example")
    stranger = certify(site, "stranger")
    secure = Server(
        site, "--tls-cert", theirs[0], "--tls-key", theirs[1], "--tls-client-ca", ca
    )
    url = f"https://{secure.address}"
    calls = [call("hash", algorithm="sha256", message=m) for m in messages(200, 2000)]
    driver.open(url, ca=ca, identity=ours)
    for workers in (3, 0):
        assert driver.calls(calls, workers) == server.expected(calls)

    driver.open(url, secure.token, ca=ca, identity=ours)
    driver.one("create_key", name="ed", algorithm="ed25519")
    scope = {"keys": ["ed"], "jobs": ["sign"]}
    driver.one("create_role", name="app", certificate_san="app.example", **scope)
    driver.open(url, role="app", ca=ca, identity=ours)
    assert "signature" in driver.one("sign", key="ed", message=b"")

    for wrong_url, options in [
        (url, {}),
        (url, {"ca": stranger[0], "identity": ours}),
        (url.replace("127.0.0.1", "localhost"), {"ca": ca, "identity": ours}),
    ]:
        driver.open(wrong_url, **options)
        assert driver.one("info") == "TLS_FAILED"
    # The server's alert may be lost as it hangs up.
    driver.open(url, ca=ca, retries=0)
    assert driver.one("info") in ("TLS_FAILED", "CONNECTION_FAILED")


@pytest.mark.parametrize(
    "options",
    [
        {"url": "http://eccd.example:7748"},
        {"url": "http://127.0.0.1.example:7748"},
        {"url": "https://user:SECRET@localhost"},
        {"url": "http://localhost/v1"},
        {"url": "http://localhost:port"},
        {"url": "localhost:7748"},
        {"url": "http://localhost", "token": "SECRET\r\nHost: x"},
        {"url": "http://localhost", "timeout": -1},
        {"url": "http://localhost", "role": "r"},
        {"url": "http://localhost", "jwt_file": "SECRET"},
        {"url": "http://localhost", "role": "r", "jwt_file": "f", "token": "SECRET"},
        {"url": "http://localhost", "role": "r", "jwt_file": "f", "get_jwt": "f"},
    ],
)
def test_bad_options_are_refused_before_any_call(driver: Driver, options: Any) -> None:
    assert driver.send(open=options) == "INVALID_OPTIONS"
    assert "SECRET" not in str(driver.reply)
