"""Where requests wait when the token's rate is used up."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from ._errors import Error
from ._stop import Stop

T = TypeVar("T")

# The server saves up one second's jobs, so this wait loses none of the rate.
REFILL_SECONDS = 1


class Line:
    """Refused requests go again in order, and before new ones, so that none starves."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._last: Future[None] = Future()
        self._last.set_result(None)

    def send(self, attempt: Callable[[], T], deadline: float, stop: Stop) -> T:
        ahead, place = self._last, None
        try:
            while True:
                stop.wait_for(ahead, deadline)
                try:
                    return attempt()
                except Error as error:
                    pause = max(error._retry_after, REFILL_SECONDS)
                    has_time = time.monotonic() + pause < deadline
                    if error.reason != "RATE_EXCEEDED" or not has_time:
                        raise
                if not place:
                    place = Future[None]()
                    with self._lock:
                        ahead, self._last = self._last, place
                stop.wait(pause)
        finally:
            if place:
                place.set_result(None)
