"""One HTTP/1.1 request at a time on each connection of a pool."""

import contextlib
import ipaddress
import json
import socket
import ssl
import time
from collections import deque
from collections.abc import Callable
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection
from typing import Any, Generic, NamedTuple, TypeVar
from urllib.parse import urlsplit

from ._errors import (
    Error,
    bad_answer,
    bad_options,
    cancelled,
    from_wire,
    timed_out,
    unsent,
)
from ._stop import Stop

T = TypeVar("T")

CONNECT_SECONDS = 10
# A connection is replaced after this long, so that a busy client finds new replicas.
CONNECTION_SECONDS = 60
MAX_IDLE_CONNECTIONS = 16
MAX_ANSWER_BYTES = 256 << 20
PROXY_CODES = {
    429: "RESOURCE_EXHAUSTED",
    502: "UNAVAILABLE",
    503: "UNAVAILABLE",
    504: "DEADLINE_EXCEEDED",
}
# What a decoder raises on JSON of the wrong shape.
MISFITS = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)


class Exchange(NamedTuple, Generic[T]):
    """A request, and how to read its answer. `route` is such as `GET /v1/info`."""

    route: str
    body: bytes | None
    decode: Callable[[Any], T]
    jobs: int = 0


def is_one_line(text: str) -> bool:
    return text.isascii() and text.isprintable()


class Endpoint:
    """Where the server is, and how to be let in."""

    def __init__(
        self,
        url: str,
        token: str | None,
        tls: ssl.SSLContext | None,
        allow_plaintext: bool,
    ) -> None:
        self.host, self.port, is_secure = _parse(url)
        if not is_secure and tls:
            raise bad_options("TLS options need an https:// URL")
        if not (is_secure or allow_plaintext or _is_loopback(self.host)):
            raise bad_options(
                f"{self.host} is not loopback, and http:// would send tokens, keys and "
                "messages there in plain text; use https://, or allow_plaintext"
            )
        self.tls = (tls or ssl.create_default_context()) if is_secure else None
        self.headers = {"Content-Type": "application/json"}
        if token := (token or "").strip():
            if not is_one_line(token):
                raise bad_options("the token must be one line of ASCII")
            self.headers["Authorization"] = f"Bearer {token}"

    def connect(self, deadline: float) -> HTTPConnection:
        seconds = min(seconds_left(deadline), CONNECT_SECONDS)
        connection = (
            HTTPSConnection(self.host, self.port, timeout=seconds, context=self.tls)
            if self.tls
            else HTTPConnection(self.host, self.port, timeout=seconds)
        )
        try:
            connection.connect()
        except OSError as cause:
            connection.close()
            raise unsent(_connection_error(cause, deadline)) from None
        return connection


def _parse(url: str) -> tuple[str, int, bool]:
    with contextlib.suppress(ValueError):
        parts = urlsplit(url)
        is_bare = not (parts.path.strip("/") or parts.query or parts.fragment)
        is_bare &= not any(c == "@" or c <= " " for c in parts.netloc)
        if is_bare and parts.hostname and parts.scheme in ("http", "https"):
            is_secure = parts.scheme == "https"
            return parts.hostname, parts.port or (443 if is_secure else 80), is_secure
    raise bad_options("the URL must be http://HOST:PORT or https://HOST:PORT")


def _is_loopback(host: str) -> bool:
    with contextlib.suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"


def seconds_left(deadline: float) -> float:
    seconds = deadline - time.monotonic()
    if seconds <= 0:
        raise timed_out()
    return seconds


def _connection_error(cause: Exception, deadline: float) -> Error:
    if time.monotonic() >= deadline:
        return timed_out()
    if type(cause) in (ssl.SSLError, ssl.SSLCertVerificationError):
        return Error("FAILED_PRECONDITION", "TLS_FAILED", str(cause))
    # An HTTPException may quote what was received.
    message = str(cause) if isinstance(cause, OSError) else type(cause).__name__
    return Error("UNAVAILABLE", "CONNECTION_FAILED", message)


def _is_quiet(link: socket.socket) -> bool:
    """False if the server has closed an idle connection, or has said something unasked."""
    link.setblocking(False)
    try:
        link.recv(1)
    except OSError as error:
        return isinstance(error, BlockingIOError | ssl.SSLWantReadError)
    return False


def _read(link: socket.socket, response: HTTPResponse, deadline: float) -> bytearray:
    body = bytearray()
    while response.length != 0 and not response.isclosed():
        link.settimeout(seconds_left(deadline))
        body += response.read1(1 << 18)
        if len(body) > MAX_ANSWER_BYTES:
            raise bad_answer()
    if response.length:
        raise ConnectionError("the answer was cut short")
    return body


def _refusal(response: HTTPResponse, body: bytearray) -> Error:
    code = PROXY_CODES.get(response.status, "UNKNOWN")
    error = Error(code, "", f"HTTP status {response.status}")
    with contextlib.suppress(*MISFITS):
        error = from_wire(json.loads(body)["error"])
    with contextlib.suppress(ValueError):
        error._retry_after = max(0, int(response.headers.get("Retry-After", "")))
    # The server gives these before it runs anything.
    error._is_unsent = error.reason in ("INVALID_TOKEN", "RATE_EXCEEDED")
    return error


class Transport:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        # With the time at which each ends. It needs no lock, so a forked child can empty it.
        self._idle: deque[tuple[HTTPConnection, float]] = deque()
        self._is_closed = False

    def request(
        self,
        exchange: Exchange[T],
        deadline: float,
        stop: Stop,
        revise: Callable[[], Exchange[T] | None] = lambda: None,
        token: str = "",
    ) -> T:
        """Sends it once. Between connecting and writing, `revise` may give another."""
        connection, end = self._take(deadline)
        link = connection.sock
        try:
            route, body, decode, _ = revise() or exchange
            with stop.watching(link):
                seconds = seconds_left(deadline)
                link.settimeout(seconds)
                headers = dict(self._endpoint.headers)
                headers["grpc-timeout"] = f"{min(int(seconds * 1000) + 1, 10**8 - 1)}m"
                if token:
                    headers["Authorization"] = f"Bearer {token}"
                verb, path = route.split()
                connection.request(verb, path, body, headers)
                link.settimeout(seconds_left(deadline))
                with connection.getresponse() as response:
                    answer = _read(link, response, deadline)
        except BaseException as cause:
            # Its answer may still come, and the next request would take it for its own.
            connection.close()
            if isinstance(cause, OSError | HTTPException):
                error = _connection_error(cause, deadline)
                raise (cancelled() if stop.is_set() else error) from None
            raise
        if response.will_close or len(self._idle) >= MAX_IDLE_CONNECTIONS:
            connection.close()
        else:
            self._idle.append((connection, end))
        if self._is_closed:
            self.close()
        if response.status != 200:
            raise _refusal(response, answer)
        # Raised outside the handler, since the decoder's exception holds the answer.
        with contextlib.suppress(*MISFITS):
            return decode(json.loads(answer))
        raise bad_answer()

    def _take(self, deadline: float) -> tuple[HTTPConnection, float]:
        with contextlib.suppress(IndexError):
            while True:
                connection, end = self._idle.pop()
                if time.monotonic() < end and _is_quiet(connection.sock):
                    return connection, end
                connection.close()
        return self._endpoint.connect(deadline), time.monotonic() + CONNECTION_SECONDS

    def close(self) -> None:
        """Sends nothing, so a forked child does not disturb its parent's connections."""
        self._is_closed = True
        with contextlib.suppress(IndexError):
            while True:
                self._idle.pop()[0].close()

    __del__ = close
