"""Runs the tests that are written in Go and TypeScript against the server."""

import subprocess

from support import INSTALLED, Server


def test_go(server: Server) -> None:
    tests = INSTALLED / "go/tests"
    output = subprocess.check_output(
        [tests, "-test.v"], env=server.variables, text=True
    )
    assert "--- PASS" in output and "--- SKIP" not in output


def test_node(server: Server) -> None:
    subprocess.run(
        ["node", INSTALLED / "node/client.test.js"], env=server.variables, check=True
    )
