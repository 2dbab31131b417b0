"""The requests that merged calls, lists and other calls are made of."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, TypeVar
from urllib.parse import quote, urlencode

from . import _codec as codec
from ._codec import Method
from ._errors import Error, NotRepeatable, is_about_size, unsent
from ._line import Line
from ._login import Login, Role
from ._methods import GET_KEY, INFO
from ._retry import Tries
from ._stop import Stop
from ._transport import Exchange, Transport

T = TypeVar("T")

# A lone job up to this size leaves without asking for the server's limits.
SMALL_BYTES = 32 << 10


class Limits(NamedTuple):
    """What one request is filled to, and what it can never pass."""

    jobs: int = 1024
    size: int = 1 << 20
    max_size: int = 0


def signing_key(job: Method[Any], fields: dict[str, Any]) -> str | None:
    """The stored key, if the job might spend one of its XMSS leaves."""
    return fields.get("key") if job.name == "sign" else None


def batch_of(jobs: list[tuple[Method[Any], dict[str, Any]]]) -> Exchange[list[Any]]:
    body = codec.dumps({"jobs": [{job.name: fields} for job, fields in jobs]})
    decode = partial(codec.decode_batch, [job for job, _ in jobs])
    return Exchange("POST /v1/batch", body, decode, len(jobs))


def bulk_of(
    job: Method[Any], shared: dict[str, Any], columns: dict[str, list[Any]]
) -> Exchange[codec.Table]:
    rows = len(next(iter(columns.values())))
    body = codec.encode_bulk(job, shared, columns)
    return Exchange("POST /v1/bulk", body, partial(codec.decode_bulk, job, rows), rows)


class Session:
    def __init__(
        self,
        transport: Transport,
        role: Role | None,
        timeout: float,
        retries: int,
        max_in_flight: int,
    ) -> None:
        self.transport, self.timeout = transport, timeout
        self.retries, self.max_in_flight = retries, max_in_flight
        self._request = (Login(transport, role) if role else transport).request
        self._line = Line()
        self.limits = Limits()
        self._knows_limits = False

    def deadline(self, timeout: float | None) -> float:
        seconds = self.timeout if timeout is None else timeout
        # Sockets and locks refuse an infinite wait. This is eleven days.
        return time.monotonic() + min(seconds, 1e6)

    def call(self, method: Method[T], fields: Any, deadline: float, stop: Stop) -> T:
        """Makes a call that is no job. Only one that reads is ever sent twice."""
        tries = Tries(self.retries, deadline, method.route.startswith("GET "))
        return tries.run(partial(self._call_once, method, fields, deadline, stop), stop)

    def _call_once(
        self, method: Method[T], fields: Any, deadline: float, stop: Stop
    ) -> T:
        route, fields = method.route, codec.encode(method.request, fields)
        for name in codec.fields_of(method.request):
            if f"{{{name}}}" in route:
                if not (value := fields.pop(name, None)):
                    raise Error("INVALID_ARGUMENT", "MISSING_FIELD", f"give `{name}`")
                route = route.replace(f"{{{name}}}", quote(str(value), safe=""))
        body = codec.dumps(fields) if route.startswith("POST ") else None
        if fields and not body:
            query = {
                k: str(v).lower() if type(v) is bool else v for k, v in fields.items()
            }
            route += f"?{urlencode(query)}"
        decode: Callable[[Any], T] = partial(codec.decode, method.response)
        return self._request(Exchange(route, body, decode), deadline, stop)

    def learn_limits(self, deadline: float, stop: Stop) -> Limits:
        if not self._knows_limits:
            try:
                theirs = self._call_once(INFO, {}, deadline, stop).limits
            except Error as error:
                raise unsent(error) from None
            if theirs:
                # A caller's half of the server's queue must hold several requests. So must a
                # token's rate, which caps `max_batch_jobs` and may be shared with others.
                ours = Limits()
                jobs = min(theirs.max_batch_jobs // 4, theirs.max_queued_jobs // 8)
                size = min(theirs.max_body_bytes, theirs.max_queued_bytes // 32)
                self.limits = Limits(
                    max(1, min(ours.jobs, jobs)),
                    min(ours.size, size),
                    theirs.max_body_bytes,
                )
            self._knows_limits = True
        return self.limits

    def obstacle(self, key: str, deadline: float, stop: Stop) -> Error | None:
        """Before signing again: None only if the server says that the key is not XMSS."""
        never = NotRepeatable("ABORTED", "", "the job must not run twice")
        try:
            algorithm = self._call_once(
                GET_KEY, {"name": key}, deadline, stop
            ).algorithm
        except Error as error:
            return unsent(error) if error.retryable else never
        return never if not algorithm or algorithm.startswith("xmss") else None

    def post(
        self,
        exchange: Exchange[T],
        deadline: float,
        stop: Stop,
        revise: Callable[[], Exchange[T] | None] = lambda: None,
    ) -> T:
        """`revise` is that of `Transport.request`."""
        attempt = partial(self._post_once, exchange, deadline, stop, revise)
        return self._line.send(attempt, deadline, stop) if self.retries else attempt()

    def _post_once(
        self,
        exchange: Exchange[T],
        deadline: float,
        stop: Stop,
        revise: Callable[[], Exchange[T] | None],
    ) -> T:
        if exchange.jobs > 1 and exchange.jobs > self.learn_limits(deadline, stop).jobs:
            raise Error("OUT_OF_RANGE", "TOO_MANY_JOBS", "the request must be split")
        size = len(exchange.body or b"")
        try:
            # The server may hang up on such a body before its refusal can be read.
            if size > SMALL_BYTES:
                limit = self.learn_limits(deadline, stop).max_size
                if 0 < limit < size:
                    message = f"the server takes requests of at most {limit} bytes"
                    raise Error("OUT_OF_RANGE", "BODY_TOO_LARGE", message)
            return self._request(exchange, deadline, stop, revise)
        except Error as error:
            # The server may have been started again with other limits, or the rate changed.
            if is_about_size(error) or error.reason in (
                "CONNECTION_FAILED",
                "RATE_EXCEEDED",
            ):
                self._knows_limits = False
            raise
