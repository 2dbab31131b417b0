"""How a caller that leaves ends the requests that other threads make for it."""

import contextlib
import socket
import threading
from collections.abc import Iterator

from ._errors import cancelled


class Stop(threading.Event):
    """Once it is set no request is written, and those under way are broken off."""

    def __init__(self) -> None:
        super().__init__()
        self._guard = threading.Lock()
        self._links: list[socket.socket] = []

    def set(self) -> None:
        with self._guard:
            super().set()
            for link in self._links:
                with contextlib.suppress(OSError):
                    link.shutdown(socket.SHUT_RDWR)

    @contextlib.contextmanager
    def watching(self, link: socket.socket) -> Iterator[None]:
        """Raises if it is set before the block or in it, since the link may then be broken."""
        # A copy leaves the state of TLS alone, and its number cannot pass to another file.
        with socket.fromfd(link.fileno(), link.family, link.type) as copy:
            with self._guard:
                self._links.append(copy)
            try:
                if self.is_set():
                    raise cancelled()
                yield
            finally:
                with self._guard:
                    self._links.remove(copy)
        if self.is_set():
            raise cancelled()
