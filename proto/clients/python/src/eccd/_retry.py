"""When a failed call is tried again."""

import copy
import threading
import time
from collections.abc import Callable
from typing import TypeVar

from ._errors import Error, NotRepeatable, cancelled, is_passing

T = TypeVar("T")

FIRST_PAUSE = 0.05
LONGEST_PAUSE = 2.0


class Tries:
    """The tries of one call. One that is not `repeatable` is sent at most once."""

    __slots__ = ("_left", "_pause", "_repeatable", "deadline", "doubt")

    def __init__(self, retries: int, deadline: float, repeatable: bool = True) -> None:
        self._left, self._pause, self._repeatable = retries, FIRST_PAUSE, repeatable
        self.deadline = deadline
        self.doubt: Error | None = None
        """The error of an earlier try that may have run."""

    def pause_after(self, error: Error) -> float:
        """The seconds to wait, or else the error is raised."""
        if isinstance(error, NotRepeatable):
            raise copy.copy(self.doubt or error) from None
        pause = error._retry_after + self._pause * (1 + error._jitter) / 2
        is_safe = self._repeatable or error._is_unsent
        has_time = self._left > 0 and time.monotonic() + pause < self.deadline
        if not (is_passing(error) and is_safe and has_time):
            # The callers of one request would otherwise share a traceback.
            raise copy.copy(error) from None
        if not error._is_unsent:
            self.doubt = error
        self._left -= 1
        self._pause = min(self._pause * 2, LONGEST_PAUSE)
        return pause

    def run(self, attempt: Callable[[], T], stop: threading.Event) -> T:
        while not stop.is_set():
            try:
                return attempt()
            except Error as error:
                stop.wait(self.pause_after(error))
        raise cancelled()
