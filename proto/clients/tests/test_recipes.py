"""The programs in docs/examples, each with a token that has only the rights that it names."""

import csv
import io
import re
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import polars
from support import HERE, INSTALLED, PROGRAMS, Server, Site, free_address, wait_until

EXAMPLES = HERE.parents[2] / "docs/examples"
CELLS = [
    " Ann@Example.com",
    "JOSE\u0301\u00a0Stra\u00dfe\u200b",
    '="007"',
    "'+4420",
    "123.0",
    "a,b",
    "NULL",
    "\u200b",
    None,
]


def scoped(server: Server, key: str, *jobs: str) -> dict[str, str]:
    token = server.post("/v1/tokens", name=f"recipe-{key}", keys=[key], jobs=jobs)
    return server.variables | {"ECCD_TOKEN": token["token"]}


def test_parquet_gets_the_pseudonyms_of_eccctl(server: Server, site: Site) -> None:
    server.post("/v1/keys", name="users", algorithm="group-ristretto255")
    server.post("/v1/keys/users/rotate")
    names = CELLS + [f"user{i}@example.com" for i in range(3000)]
    table = polars.DataFrame({"name": names, "id": range(len(names)), "plan": "gold"})
    source, target = site.path / "in.parquet", site.path / "out.parquet"
    table.write_parquet(source, row_group_size=1000)
    recipe = [
        sys.executable,
        str(EXAMPLES / "pseudonymize.py"),
        "users",
        str(source),
        str(target),
    ]
    variables = scoped(server, "users", "multiply")
    subprocess.run([*recipe, "name", "id"], env=variables, check=True)

    tool = [
        str(PROGRAMS / "eccctl"),
        "pseudonymize",
        "-",
        "--key=users",
        "--columns=name,id",
    ]
    access = variables | {"ECCCTL_SERVER": server.url, "ECCCTL_TOKEN": server.token}
    text = subprocess.check_output(tool, input=table.write_csv(), env=access, text=True)
    _, *rows = csv.reader(io.StringIO(text))
    expected = [
        (name if name.startswith("v2.") else None, *rest) for name, *rest in rows
    ]
    assert polars.read_parquet(target).rows() == expected
    assert sum(row[0] is None for row in expected) == 3

    for refused in ("4.47701E+11", "SECRET\x07"):
        polars.DataFrame({"name": [refused]}).write_parquet(source)
        run = subprocess.run(
            [*recipe, "name"],
            env=variables,
            capture_output=True,
            text=True,
            check=False,
        )
        assert (
            run.returncode
            and "a cell holds" in run.stderr
            and refused not in run.stderr
        )
        assert polars.read_parquet(target).rows() == expected


def visit(
    site: Site, variables: dict[str, str], kind: str, recipe: str, *arguments: str
) -> None:
    address = free_address()
    host, port = address.split(":")
    site.start(
        kind, "node", INSTALLED / "node" / recipe, port, *arguments, env=variables
    )
    wait_until(recipe, lambda: socket.create_connection((host, int(port)))).close()
    subprocess.run(
        ["node", INSTALLED / "node/visitor.mjs", kind, f"http://{address}"], check=True
    )


class Echo(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response_only(200)
        self.end_headers()
        self.wfile.write(f"{self.path} ".encode() + body)


def test_oblivious_http_gateway(server: Server, site: Site) -> None:
    ThreadingHTTPServer.request_queue_size = 64
    target = site.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Echo))
    threading.Thread(target=target.serve_forever).start()
    site.callback(target.shutdown)
    origin = f"http://127.0.0.1:{target.server_port}"
    visit(
        site,
        scoped(server, "hpke", "hpke_open"),
        "ohttp",
        "ohttp-gateway.js",
        "hpke",
        origin,
    )


def test_privacy_pass_issuer(server: Server, site: Site) -> None:
    variables = scoped(server, "pass", "oprf_blind_evaluate", "oprf_verify")
    visit(site, variables, "pass", "privacy-pass-issuer.js", "pass", "issuer.example")


def test_the_examples_of_the_manual(server: Server) -> None:
    server.post("/v1/keys", name="releases", algorithm="ed25519")
    variables = scoped(server, "releases", "sign")
    page = (EXAMPLES.parent / "clients.md").read_text()
    for language, file, command, expected in [
        ("python", "python/manual.py", [sys.executable], r"KEY_FORBIDDEN\n5000\n"),
        ("go", "go/manual/main.go", ["go", "run", "-race"], r"(\w{128}\n)\1"),
        ("js", "node/manual.js", ["node"], r"true 0\nKEY_FORBIDDEN\n"),
    ]:
        path = INSTALLED / file
        path.parent.mkdir(exist_ok=True)
        path.write_text(page.split(f"```{language}\n")[1].split("```")[0])
        output = subprocess.check_output(
            [*command, str(path)], cwd=path.parent, env=variables, text=True
        )
        assert re.fullmatch(expected, output)
