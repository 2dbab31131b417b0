"""Stands between a client and a real server, records the requests, and spoils some."""

import contextlib
import http.client
import json
import threading
from collections.abc import Callable
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any


@dataclass
class Request:
    route: str
    headers: dict[str, str]
    body: Any

    @property
    def jobs(self) -> int:
        if self.route == "POST /v1/bulk":
            return len(self.body["columns"][0]["values"])
        return len(self.body["jobs"]) if self.route == "POST /v1/batch" else 0


# A status and a body, or None to hang up. The status 0 is 200 with half of the body.
Answer = tuple[int, Any] | None
# It is given a request, and a function that asks the server.
Rule = Callable[[Request, Callable[[], tuple[int, Any]]], Answer]


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: "Proxy"

    def handle_one_request(self) -> None:
        self.close_connection = True
        with contextlib.suppress(ConnectionError):
            super().handle_one_request()

    def relay(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(
            f"{self.command} {self.path}", headers, json.loads(body or "{}")
        )
        self.server.requests.append(request)

        def forward() -> tuple[int, Any]:
            with contextlib.closing(
                http.client.HTTPConnection(self.server.upstream)
            ) as link:
                link.request(self.command, self.path, body, headers)
                response = link.getresponse()
                return response.status, json.load(response)

        answer = self.server.rule(request, forward)
        self.close_connection = not (answer and answer[0])
        if answer:
            status, text = answer
            text = text if isinstance(text, bytes) else json.dumps(text).encode()
            self.send_response_only(status or 200)
            self.send_header("Content-Length", str(len(text)))
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(text if status else text[: len(text) // 2])

    do_GET = do_POST = do_DELETE = relay


class Proxy(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, upstream: str, port: int = 0) -> None:
        super().__init__(("127.0.0.1", port), Handler)
        self.upstream, self.url = upstream, f"http://127.0.0.1:{self.server_port}"
        self.requests: list[Request] = []
        self.rule: Rule = lambda _, forward: forward()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    def spoil(self, rule: Rule, times: int = 1, route: str = "POST /v1/b") -> None:
        """The rule takes the next requests whose route starts so: by default Batch and Bulk."""
        turns = threading.Semaphore(times)
        self.requests.clear()
        self.rule = lambda request, forward: (
            rule(request, forward)
            if request.route.startswith(route) and turns.acquire(blocking=False)
            else forward()
        )

    def with_jobs(self) -> list[Request]:
        return [request for request in self.requests if request.jobs]

    def jobs(self) -> int:
        return sum(request.jobs for request in self.requests)
