from collections.abc import Iterator

import pytest
from proxy import Proxy
from support import DRIVERS, Driver, Server, Site

KEYS = {
    "ed": "ed25519",
    "other": "ed25519",
    "p256": "ecdsa-p256",
    "hpke": "hpke-x25519",
    "sender": "hpke-x25519",
    "group": "group-ristretto255",
    "oprf": "oprf-ristretto255",
    "pass": "voprf-p384",
    "xmss": "xmssmt-sha2-40-8-256",
}


@pytest.fixture(scope="session")
def server() -> Iterator[Server]:
    with Site() as site:
        server = Server(site, "--allow-xmss-signing")
        for name, algorithm in KEYS.items():
            server.post("/v1/keys", name=name, algorithm=algorithm)
        yield server


@pytest.fixture
def site() -> Iterator[Site]:
    with Site() as site:
        yield site


@pytest.fixture(scope="session", params=DRIVERS)
def driver(request: pytest.FixtureRequest) -> Iterator[Driver]:
    with Driver(DRIVERS[request.param]) as driver:
        yield driver


@pytest.fixture
def client(driver: Driver, server: Server) -> Driver:
    driver.open(server.url, server.token)
    return driver


@pytest.fixture
def proxy(client: Driver, server: Server) -> Iterator[Proxy]:
    """Points `client` at it."""
    with Proxy(server.address) as proxy:
        client.open(proxy.url, server.token)
        yield proxy
