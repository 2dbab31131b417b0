"""Measures what concurrent `sign` calls from one client cost the server, against Bulk requests.

    proto/clients/tests/install.sh /tmp/clients
    CLIENTS_DIR=/tmp/clients ECCD_PROGRAMS=target/release python3 proto/clients/tests/cost.py [CLIENT]...

The server has one worker. Both cases run in turns, and each figure is the median of the turns.
"""

import http.client
import json
import os
import subprocess
import sys
from pathlib import Path
from statistics import median

from support import DRIVERS, INSTALLED, Driver, Server, Site, b64, call

CALLS, ROWS, TURNS = 20_000, 1024, 5


def cpu_seconds(server: Server) -> float:
    threads = Path(f"/proc/{server.process.pid}/task").glob("*/schedstat")
    return sum(int(path.read_text().split()[0]) for path in threads) / 1e9


def bulk_cost(server: Server, token: str) -> float:
    values = [b64(os.urandom(64)) for _ in range(ROWS)]
    columns = [{"field": "message", "values": values}]
    body = json.dumps({"job": {"sign": {"key": "k"}}, "columns": columns})
    link = http.client.HTTPConnection(server.address)
    requests, before = CALLS // ROWS, cpu_seconds(server)
    for _ in range(requests):
        link.request("POST", "/v1/bulk", body, {"Authorization": f"Bearer {token}"})
        assert json.load(link.getresponse())["errors"] == []
    return (cpu_seconds(server) - before) / (requests * ROWS)


def main() -> None:
    # The tests' driver has the race detector.
    subprocess.run(["go", "build", "-o", "fast"], cwd=INSTALLED / "go", check=True)
    drivers = DRIVERS | {"go": [INSTALLED / "go/fast"]}
    calls = [call("sign", key="k", message=os.urandom(64)) for _ in range(CALLS)]
    print("client    server µs a call  µs a bulk row  ratio  calls a second")
    with Site() as site:
        server = Server(site, "--workers=1")
        server.post("/v1/keys", name="k", algorithm="ed25519")
        token = server.post("/v1/tokens", name="t", keys=["k"], jobs=["sign"])["token"]
        for name in sys.argv[1:] or drivers:
            turns = []
            with Driver(drivers[name]) as driver:
                driver.open(server.url, token)
                for _ in range(TURNS):
                    before = cpu_seconds(server)
                    assert all("signature" in answer for answer in driver.calls(calls))
                    cost = (cpu_seconds(server) - before) / CALLS
                    bulk = bulk_cost(server, token)
                    rate = CALLS / driver.reply["seconds"]
                    turns.append((cost * 1e6, bulk * 1e6, cost / bulk, rate))
            figures = map(median, zip(*turns, strict=True))
            print("{:9} {:16.2f} {:14.2f} {:6.2f} {:15,.0f}".format(name, *figures))


if __name__ == "__main__":
    main()
