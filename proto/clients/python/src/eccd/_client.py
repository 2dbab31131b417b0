"""The blocking client and the one for asyncio."""

import asyncio
import os
import ssl
import threading
import time
from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import partial
from typing import Any, Self, TypeVar

from ._bulk import Bulk, BulkResult
from ._codec import Method
from ._errors import Error, bad_options, timed_out
from ._login import Role
from ._merge import Call, Merger, resolve
from ._methods import AsyncMethods, Methods
from ._retry import Tries
from ._session import Session
from ._stop import Stop
from ._transport import Endpoint, Transport

T = TypeVar("T")

# For the `bulk` calls of an AsyncClient, and again for its calls that are no jobs.
MAX_THREADS = 32


class _Base:
    def __init__(
        self,
        url: str = "http://127.0.0.1:7748",
        *,
        token: str | None = None,
        role: str | None = None,
        jwt_file: str | os.PathLike[str] | None = None,
        get_jwt: Callable[[], str] | None = None,
        tls: ssl.SSLContext | None = None,
        allow_plaintext: bool = False,
        timeout: float = 30,
        retries: int = 8,
        max_in_flight: int = 4,
    ) -> None:
        """No connection is made before the first call.

        Args:
            role: To log in to, in place of a token: by a JWT, or else by the client certificate.
            jwt_file: Holds the JWT, and is read at each login.
            get_jwt: Gives the JWT. A thread of the client's calls it at each login.
            tls: For a private authority or a client certificate.
            allow_plaintext: Lets `http://` reach another machine.
            timeout: The seconds for a call that gives none, its retries included.
            retries: How often a call is tried again where that is safe.
            max_in_flight: The most requests under way for merged calls, and for each `bulk`.
        """
        if not (timeout > 0 and retries >= 0 and max_in_flight > 0):
            raise bad_options("timeout, retries or max_in_flight is out of range")
        self._endpoint = Endpoint(url, token, tls, allow_plaintext)
        self._role = None
        if role or jwt_file or get_jwt:
            self._role = Role(self._endpoint, role, jwt_file, get_jwt)
        self._url, self._settings = url, (timeout, retries, max_in_flight)
        self._is_closed = False
        self._start()

    def __repr__(self) -> str:
        return f"<eccd.{type(self).__name__} of {self._url}>"

    def _start(self) -> None:
        self._state = Merger(
            Session(Transport(self._endpoint), self._role, *self._settings)
        )
        self._pid = os.getpid()

    def _merger(self) -> Merger:
        if self._is_closed:
            raise Error("CANCELLED", "CLIENT_CLOSED", "the client has been closed")
        # A forked child has none of the threads, and would read its parent's answers.
        if self._pid != os.getpid():
            self._state.session.transport.close()
            self._start()
        return self._state

    def _close(self) -> None:
        if not self._is_closed:
            self._merger().close()
            self._is_closed = True


def _first_try(
    session: Session, job: Method[Any], fields: Any, timeout: float | None
) -> Call:
    return Call(job, fields, Tries(session.retries, session.deadline(timeout)))


def _seconds_left(call: Call) -> float:
    seconds = call.tries.deadline - time.monotonic()
    if not seconds > 0:
        raise timed_out()
    return seconds


def _outcome(merger: Merger, call: Call) -> Any:
    """What a call that has stopped waiting has got."""
    try:
        return call.outcome
    except AttributeError:
        merger.withdraw(call)
        return timed_out()


class Client(_Base, Methods):
    """Share one between threads: their calls are merged. It may be used after a fork."""

    def bulk(
        self, job: str, /, *, timeout: float | None = None, **fields: Any
    ) -> BulkResult:
        """Runs the job for each row of the fields that are lists or Arrow arrays."""
        return Bulk(self._merger().session, job, fields, timeout).run(Stop())

    def close(self) -> None:
        """Calls under way finish, and later ones fail."""
        self._close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._close()

    def _call(self, method: Method[T], fields: Any, timeout: float | None) -> T:
        session = self._merger().session
        deadline = session.deadline(timeout)
        return session.call(method, fields, deadline, Stop())

    def _job(self, method: Method[T], fields: Any, timeout: float | None) -> T:
        merger = self._merger()
        call = _first_try(merger.session, method, fields, timeout)
        while True:
            seconds = _seconds_left(call)
            call.waiter = answered = threading.Lock()
            answered.acquire()
            try:
                merger.submit(call)
                answered.acquire(timeout=seconds)
            finally:
                outcome: T = _outcome(merger, call)
            if not isinstance(outcome, Error):
                return outcome
            time.sleep(call.tries.pause_after(outcome))
            call = call.again()


class AsyncClient(_Base, AsyncMethods):
    """Share one between tasks: their calls are merged. It is tied to no event loop."""

    def _start(self) -> None:
        super()._start()
        self._bulk_threads = ThreadPoolExecutor(MAX_THREADS, "eccd")
        self._call_threads = ThreadPoolExecutor(MAX_THREADS, "eccd")

    async def bulk(
        self, job: str, /, *, timeout: float | None = None, **fields: Any
    ) -> BulkResult:
        """Runs the job for each row of the fields that are lists or Arrow arrays."""
        bulk = Bulk(self._merger().session, job, fields, timeout)
        return await _in_thread(self._bulk_threads, bulk.run, bulk.deadline)

    async def aclose(self) -> None:
        """Calls under way finish, and later ones fail."""
        self._close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        self._close()

    async def _call(self, method: Method[T], fields: Any, timeout: float | None) -> T:
        session = self._merger().session
        deadline = session.deadline(timeout)
        work = partial(session.call, method, fields, deadline)
        return await _in_thread(self._call_threads, work, deadline)

    async def _job(self, method: Method[T], fields: Any, timeout: float | None) -> T:
        merger, loop = self._merger(), asyncio.get_running_loop()
        call = _first_try(merger.session, method, fields, timeout)
        while True:
            call.waiter = answered = loop.create_future()
            timer = loop.call_later(_seconds_left(call), resolve, answered)
            try:
                merger.submit_soon(call, loop)
                await answered
            finally:
                timer.cancel()
                outcome: T = _outcome(merger, call)
            if not isinstance(outcome, Error):
                return outcome
            await asyncio.sleep(call.tries.pause_after(outcome))
            call = call.again()


async def _in_thread(
    threads: Executor, work: Callable[[Stop], T], deadline: float | None
) -> T:
    """The deadline holds while the work waits for a thread too. It stops when the caller leaves."""
    loop, stop = asyncio.get_running_loop(), Stop()
    try:
        async with asyncio.timeout(deadline and deadline - time.monotonic()):
            return await loop.run_in_executor(threads, work, stop)
    except TimeoutError:
        raise timed_out() from None
    finally:
        stop.set()
