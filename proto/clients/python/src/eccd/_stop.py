"""How a caller that leaves ends the requests that other threads make for it."""

import contextlib
import socket
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from typing import TypeVar

from ._errors import cancelled, timed_out

T = TypeVar("T")


class Stop(threading.Event):
    """Once it is set no request is written, and those under way are broken off."""

    def __init__(self) -> None:
        super().__init__()
        self._guard = threading.Lock()
        self._breakers: list[Callable[[], None]] = []

    def set(self) -> None:
        with self._guard:
            super().set()
            for breaker in self._breakers:
                with contextlib.suppress(OSError):
                    breaker()

    def wait_for(self, future: Future[T], deadline: float) -> T:
        if not future.done():
            woken = threading.Event()
            future.add_done_callback(lambda _: woken.set())
            with self._broken_by(woken.set):
                if not woken.wait(deadline - time.monotonic()):
                    raise timed_out()
        return future.result()

    @contextlib.contextmanager
    def watching(self, link: socket.socket) -> Iterator[None]:
        # A copy leaves the state of TLS alone, and its number cannot pass to another file.
        with (
            socket.fromfd(link.fileno(), link.family, link.type) as copy,
            self._broken_by(lambda: copy.shutdown(socket.SHUT_RDWR)),
        ):
            yield

    @contextlib.contextmanager
    def _broken_by(self, breaker: Callable[[], None]) -> Iterator[None]:
        """Raises if it is set before the block or in it."""
        with self._guard:
            self._breakers.append(breaker)
        try:
            if self.is_set():
                raise cancelled()
            yield
        finally:
            with self._guard:
                self._breakers.remove(breaker)
        if self.is_set():
            raise cancelled()
