"""Logs in to a role, and again before the token ends. There is no timer: calls set it off."""

import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import Any, NamedTuple, TypeVar

from . import _codec as codec
from ._errors import Error, bad_answer, bad_options, unsent
from ._methods import LOGIN
from ._stop import Stop
from ._transport import Endpoint, Exchange, Transport, is_one_line

T = TypeVar("T")

# A login is not its first caller's, so it has a limit of its own.
LOGIN_SECONDS = 20
# With no token, a failed login answers for the next ones this long.
PAUSE_SECONDS = 1
MAX_JWT_BYTES = 16 << 10


class Held(NamedTuple):
    """A token, with times of the monotonic clock."""

    token: str = ""
    renew_at: float = 0
    ends_at: float = 0

    def __repr__(self) -> str:
        return "<secret>"


def _no_jwt(message: str) -> Error:
    return Error("UNAVAILABLE", "JWT_UNAVAILABLE", message)


def _read(path: str | os.PathLike[str]) -> str:
    try:
        with open(path, "rb") as file:
            return file.read(2 * MAX_JWT_BYTES).decode(errors="replace")
    except OSError as cause:
        # The path is left out, in case a JWT was given for it.
        raise _no_jwt(f"cannot read jwt_file: {cause.strerror}") from None


def _ask(get_jwt: Callable[[], str]) -> str:
    try:
        jwt: object = get_jwt()
    except Exception as cause:  # noqa: BLE001 (its text may hold a secret)
        raise _no_jwt(f"get_jwt raised {type(cause).__name__}") from None
    if not isinstance(jwt, str):
        raise _no_jwt(f"get_jwt gave {type(jwt).__name__}, not str")
    return jwt


class Role:
    """A role, how to prove a right to it, and its token, which a forked child inherits."""

    def __init__(
        self,
        endpoint: Endpoint,
        name: str | None,
        jwt_file: str | os.PathLike[str] | None,
        get_jwt: Callable[[], str] | None,
    ) -> None:
        if not name or "Authorization" in endpoint.headers:
            raise bad_options("a login needs a role, and no token")
        if jwt_file and get_jwt:
            raise bad_options("give jwt_file or get_jwt, not both")
        if not (jwt_file or get_jwt or endpoint.tls):
            raise bad_options("a role needs jwt_file, get_jwt or a client certificate")
        self._name, self.held = name, Held()
        self._get_jwt: Callable[[], str] | None = None
        if jwt_file:
            self._get_jwt = partial(_read, jwt_file)
        elif get_jwt:
            self._get_jwt = partial(_ask, get_jwt)

    def exchange(self) -> Exchange[Any]:
        fields = {"role": self._name}
        if self._get_jwt:
            jwt = fields["jwt"] = self._get_jwt().removeprefix("\ufeff").strip()
            if not (is_one_line(jwt) and 0 < len(jwt) <= MAX_JWT_BYTES):
                raise _no_jwt("the JWT must be one line of ASCII, of 1 byte to 16 KiB")
        decode = partial(codec.decode, LOGIN.response)
        return Exchange(LOGIN.route, codec.dumps(fields), decode)


class Login:
    """Stands in for a Transport, and adds the role's token to each request."""

    def __init__(self, transport: Transport, role: Role) -> None:
        self._transport, self._role = transport, role
        self._lock = threading.Lock()
        self._under_way: Future[Held | Error] | None = None
        self._failure: Error | None = None
        self._pause_ends_at = 0.0

    def request(
        self,
        exchange: Exchange[T],
        deadline: float,
        stop: Stop,
        revise: Callable[[], Exchange[T] | None] = lambda: None,
    ) -> T:
        """Nothing of a request has run whose token is refused, so it is sent once more."""
        is_last = False
        while True:
            held = self._current(deadline, stop)
            try:
                return self._transport.request(
                    exchange, deadline, stop, revise, held.token
                )
            except Error as error:
                if error.reason != "INVALID_TOKEN" or is_last:
                    raise
            is_last = True
            with self._lock:
                if self._role.held.token is held.token:
                    self._role.held = Held()

    def _current(self, deadline: float, stop: Stop) -> Held:
        """Waits for a login only if the token has ended."""
        with self._lock:
            held, now, login = self._role.held, time.monotonic(), self._under_way
            if now < held.renew_at:
                return held
            if self._failure and now < self._pause_ends_at:
                raise unsent(self._failure)
            if not login:
                login = Future()
                threading.Thread(
                    target=self._renew, args=[login], name="eccd", daemon=True
                ).start()
                self._under_way = login
        outcome = held if now < held.ends_at else stop.wait_for(login, deadline)
        if isinstance(outcome, Error):
            raise unsent(outcome)
        return outcome

    def _renew(self, login: Future[Held | Error]) -> None:
        outcome: Held | Error = Error("INTERNAL", "INTERNAL", "the login broke off")
        try:
            outcome = self._log_in()
        except Error as error:
            outcome = error
        finally:
            with self._lock:
                held = self._role.held
                left = max(0, held.ends_at - time.monotonic())
                later = held._replace(renew_at=held.ends_at - left * 3 / 4)
                self._role.held = outcome if isinstance(outcome, Held) else later
                if isinstance(outcome, Error) and not left:
                    self._failure = outcome
                    self._pause_ends_at = time.monotonic() + PAUSE_SECONDS
                self._under_way = None
            login.set_result(outcome)

    def _log_in(self) -> Held:
        exchange = self._role.exchange()
        # Counted from before the request, the token never seems to last longer than it does.
        start = time.monotonic()
        answer = self._transport.request(exchange, start + LOGIN_SECONDS, Stop())
        if not (answer.token and is_one_line(answer.token) and answer.ttl is not None):
            raise bad_answer()
        seconds = answer.ttl.total_seconds()
        return Held(answer.token, start + seconds * 2 / 3, start + seconds)
