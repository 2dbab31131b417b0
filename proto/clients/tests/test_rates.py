"""Under a token's rate, calls wait their turn and all get through."""

import uuid
from typing import Any

from proxy import Proxy
from support import Driver, Server, with_each_driver
from test_answers import messages, signs
from test_faults import refusal
from test_logins import Workload


def rated(server: Server, rate: int) -> Any:
    scope = {"keys": ["ed", "xmss"], "jobs": ["sign"], "rate": rate}
    return server.post("/v1/tokens", name=f"t-{uuid.uuid4()}", **scope)["token"]


def test_more_than_the_rate_gets_through(server: Server, tmp_path: Any) -> None:
    """With one retry, since waiting for the rate uses up none."""
    expected = server.expected(signs(160))

    def merged(client: Driver) -> None:
        client.open(server.url, rated(server, 40), retries=1)
        assert client.calls(signs(160)) == expected

    def listed(client: Driver) -> None:
        client.open(server.url, rated(server, 40), retries=1)
        assert client.bulk("sign", {"message": messages(160)}, key="ed") == expected

    def xmss(client: Driver) -> None:
        client.open(server.url, rated(server, 1), retries=1)
        assert all("signature" in a for a in client.calls(signs(3, "xmss")))

    def lowered(client: Driver) -> None:
        workload = Workload(server, tmp_path)
        client.open(server.url, retries=1, **workload.options)
        assert client.calls(signs(60)) == expected[:60]
        workload.become("first", rate=30)
        rows = {"message": messages(60)}
        assert client.bulk("sign", rows, key="ed") == expected[:60]

    def some_leave(client: Driver) -> None:
        calls = signs(24)
        for hasty in calls[1::2]:
            hasty["timeout"] = 0.8
        with Proxy(server.address) as proxy:
            proxy.spoil(refusal(429, "RESOURCE_EXHAUSTED", "RATE_EXCEEDED"), times=3)
            client.open(proxy.url, server.token, max_in_flight=1)
            answers = client.calls(calls)
        assert answers[::2] == expected[:24:2]
        for answer, own in zip(answers[1::2], expected[1:24:2], strict=True):
            assert answer in (own, "TIMED_OUT", "RATE_EXCEEDED")

    with_each_driver(merged, listed, xmss, lowered, some_leave)


def test_who_cannot_wait_is_told_of_the_rate(client: Driver, proxy: Proxy) -> None:
    for options in [{"retries": 0}, {"retries": 1, "timeout": 0.9}]:
        client.open(proxy.url, **options)
        proxy.spoil(refusal(429, "RESOURCE_EXHAUSTED", "RATE_EXCEEDED"), times=1000)
        assert client.one("hash", algorithm="sha256", message=b"") == "RATE_EXCEEDED"
