"""The error of a call, and the reasons that the client gives itself."""

import copy
import random
from typing import Any


class Error(Exception):
    """Why a call or a row failed. Branch on `reason`, which is stable."""

    def __init__(self, code: str, reason: str, message: str) -> None:
        super().__init__(code, reason, message)
        self.code = code
        """The name of a gRPC status code, such as INVALID_ARGUMENT."""
        self.reason = reason
        """Such as KEY_NOT_FOUND. It is empty if a proxy answered."""
        self.message = message
        self._is_unsent = False
        self._retry_after = 0.0
        # The callers of one request pause alike, and so are merged again.
        self._jitter = random.random()

    def __str__(self) -> str:
        return f"{self.reason or self.code}: {self.message}"

    @property
    def retryable(self) -> bool:
        """Whether the same call may succeed after a pause."""
        return self.code in ("UNAVAILABLE", "RESOURCE_EXHAUSTED")


class NotRepeatable(Error):
    """Ends the tries of a call, which then fails with the error of the last one."""


def unsent(error: Error) -> Error:
    """The same error, of a call that cannot have run."""
    error = copy.copy(error)
    error._is_unsent = True
    return error


def is_passing(error: Error) -> bool:
    """Also for a job whose token ended amid its request, since a login may give another."""
    return error.retryable or (error.reason == "INVALID_TOKEN" and not error._is_unsent)


def is_about_size(error: Error) -> bool:
    """Whether the job might pass with fewer beside it. It has not run."""
    return error.reason in ("BODY_TOO_LARGE", "TOO_MANY_JOBS", "RESPONSE_TOO_LARGE")


def from_wire(error: Any) -> Error:
    return Error(str(error["code"]), str(error["reason"]), str(error["message"]))


def timed_out() -> Error:
    return Error("DEADLINE_EXCEEDED", "TIMED_OUT", "no answer came in time")


def cancelled() -> Error:
    return Error("CANCELLED", "CANCELLED", "the caller has left")


def bad_answer() -> Error:
    return Error("INTERNAL", "BAD_ANSWER", "the answer does not fit the request")


def bad_options(message: str) -> Error:
    return Error("INVALID_ARGUMENT", "INVALID_OPTIONS", message)
