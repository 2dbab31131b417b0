"""Merges the calls that wait while other requests are in flight. There is no timer.

Threads send the requests, for the asyncio client too.
"""

import asyncio
import contextlib
import threading
from collections import OrderedDict, defaultdict
from itertools import islice
from typing import Any

from . import _codec as codec
from ._errors import Error, cancelled, is_about_size
from ._retry import Tries
from ._session import Session, batch_of, bulk_of, signing_key
from ._stop import Stop
from ._transport import Exchange

# Fewer like calls than this share a Batch with others.
MIN_BULK_ROWS = 16
IDLE_SECONDS = 5


class Flight(Stop):
    """Stops a request when its last caller leaves."""

    callers = 0


class Call:
    """One try of a job. Calls of one `shape` differ only in their cells; None goes by Batch."""

    __slots__ = (
        "cells",
        "flight",
        "has_left",
        "job",
        "outcome",
        "shape",
        "shared",
        "size",
        "tries",
        "waiter",
    )
    outcome: Any
    waiter: "threading.Lock | asyncio.Future[None]"

    def __init__(self, job: codec.Method[Any], fields: Any, tries: Tries) -> None:
        self.job, self.tries, self.has_left = job, tries, False
        self.flight: Flight | None = None
        self.shared = shared = codec.encode(job.request, fields)
        self.cells = {name: shared.pop(name) for name in job.cells if name in shared}
        text = repr(shared)
        self.size = 64 + len(text) + codec.size_of(self.cells.values())
        # A list of bytes may be secret, and seldom comes twice.
        is_row = self.cells and "[b" not in text
        self.shape = (job.name, text, *self.cells) if is_row else None

    def again(self) -> "Call":
        return Call(self.job, self.shared | self.cells, self.tries)


class Merger:
    def __init__(self, session: Session) -> None:
        self.session = session
        self._lock = threading.Lock()
        self._has_work = threading.Condition(self._lock)
        # The oldest first. The inner ones are sets, so that a caller can leave at once.
        self._waiting: OrderedDict[object, OrderedDict[Call, None]] = OrderedDict()
        self._threads = self._idle_threads = 0
        self._is_closed = False
        self._waking_loop: asyncio.AbstractEventLoop | None = None

    def submit(self, call: Call) -> None:
        with self._lock:
            self._add(call)
            self._wake()

    def submit_soon(self, call: Call, loop: asyncio.AbstractEventLoop) -> None:
        """Wakes a thread once the tasks that are ready have added their calls too."""
        with self._lock:
            self._add(call)
        if self._waking_loop is not loop:
            self._waking_loop = loop
            loop.call_soon(self._wake_from_loop)

    def withdraw(self, call: Call) -> None:
        with self._lock:
            call.has_left = True
            if flight := call.flight:
                flight.callers -= 1
                if not flight.callers:
                    flight.set()
            if (like := self._waiting.get(call.shape)) and call in like:
                del like[call]
                if not like:
                    del self._waiting[call.shape]

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            self._has_work.notify_all()
        self.session.transport.close()

    def _add(self, call: Call) -> None:
        if (like := self._waiting.get(call.shape)) is None:
            like = self._waiting[call.shape] = OrderedDict()
        like[call] = None

    def _wake_from_loop(self) -> None:
        self._waking_loop = None
        with self._lock:
            self._wake()

    def _wake(self) -> None:
        if self._waiting and self._idle_threads:
            self._has_work.notify()
        elif self._waiting and self._threads < self.session.max_in_flight:
            threading.Thread(target=self._work, name="eccd", daemon=True).start()
            self._threads += 1

    def _work(self) -> None:
        while calls := self._next():
            try:
                self._send(self._repeatable(calls))
            except Exception as fault:  # noqa: BLE001 (no caller may be left waiting)
                error = Error("INTERNAL", "INTERNAL", type(fault).__name__)
                calls = [call for call in calls if not hasattr(call, "outcome")]
                _deliver(calls, [error] * len(calls))
            del calls

    def _next(self) -> list[Call]:
        with self._lock:
            if not self._waiting and not self._is_closed:
                self._idle_threads += 1
                self._has_work.wait(IDLE_SECONDS)
                self._idle_threads -= 1
            if calls := self._take():
                with contextlib.suppress(RuntimeError):  # no further thread can start
                    self._wake()
            else:
                self._threads -= 1
            return calls

    def _take(self) -> list[Call]:
        """The oldest shape alone if it has enough calls, or else a mix of the rare ones."""
        jobs, room, _ = self.session.limits
        calls: list[Call] = []
        for shape, like in list(islice(self._waiting.items(), jobs)):
            is_first = not calls
            is_bulk = shape is not None and len(like) >= MIN_BULK_ROWS
            if is_bulk and not is_first:
                continue
            count = 0
            for call in islice(like, jobs - len(calls)):
                room -= call.size
                if calls and room < 0:
                    break
                calls.append(call)
                count += 1
            if count == len(like):
                del self._waiting[shape]
                if not is_bulk:
                    continue
            elif count:
                for call in calls[-count:]:
                    del like[call]
                self._waiting.move_to_end(shape)
            break
        return calls

    def _repeatable(self, calls: list[Call]) -> list[Call]:
        """Leaves out, and answers, the signatures that must not be asked for again."""
        cleared, doubted = [], defaultdict(list)
        for call in calls:
            if call.tries.doubt and (key := signing_key(call.job, call.shared)):
                doubted[key].append(call)
            else:
                cleared.append(call)
        for key, like in doubted.items():
            if error := self.session.obstacle(key, *self._while_awaited(like)):
                _deliver(like, [error] * len(like))
            else:
                cleared += like
        return cleared

    def _while_awaited(self, calls: list[Call]) -> tuple[float, Stop]:
        """The latest deadline, and what is set once all the callers have left."""
        flight = Flight()
        with self._lock:
            waiting = _still_wanted(calls)
            flight.callers = len(waiting)
            for call in waiting:
                call.flight = flight
        return max((call.tries.deadline for call in waiting), default=0), flight

    def _send(self, calls: list[Call]) -> None:
        if not (calls := _still_wanted(calls)):
            return
        is_shared = len(calls) > 1
        try:
            outcomes = self._request(calls)
        except Error as error:
            outcomes = [error.with_traceback(None)] * len(calls)
        crowded = [
            call
            for call, outcome in zip(calls, outcomes, strict=True)
            if isinstance(outcome, Error) and is_about_size(outcome) and is_shared
        ]
        _deliver(calls, outcomes, set(crowded))
        self._send(crowded[: len(crowded) // 2])
        self._send(crowded[len(crowded) // 2 :])

    def _request(self, calls: list[Call]) -> list[Any]:
        """Takes out of `calls` those whose callers have left before it is written."""
        planned = len(calls)

        def revise() -> Exchange[list[Any]] | None:
            calls[:] = _still_wanted(calls)
            if not calls:
                raise cancelled()
            return _exchange(calls) if len(calls) < planned else None

        deadline, stop = self._while_awaited(calls)
        return self.session.post(_exchange(calls), deadline, stop, revise)


def _still_wanted(calls: list[Call]) -> list[Call]:
    return [call for call in calls if not call.has_left]


def _exchange(calls: list[Call]) -> Exchange[list[Any]]:
    first, shapes = calls[0], {call.shape for call in calls}
    if len(calls) == 1 or len(shapes) > 1 or None in shapes:
        return batch_of([(call.job, call.shared | call.cells) for call in calls])
    shared = dict(first.shared)
    columns = {name: [call.cells[name] for call in calls] for name in first.cells}
    for name, values in list(columns.items()):
        # The server prepares a shared key once. Secrets are never compared.
        is_candidate = name.endswith("public_key") and len(columns) > 1
        if is_candidate and values.count(values[0]) == len(values):
            shared[name] = columns.pop(name)[0]
    bulk = bulk_of(first.job, shared, columns)

    def decode(answer: Any) -> list[Any]:
        table = bulk.decode(answer)
        outcomes = list(map(first.job.response, *table.columns.values()))
        for row, error in table.errors.items():
            outcomes[row] = error
        return outcomes

    return Exchange(bulk.route, bulk.body, decode, bulk.jobs)


def _deliver(
    calls: list[Call], outcomes: list[Any], held_back: set[Call] | None = None
) -> None:
    futures = defaultdict(list)
    for call, outcome in zip(calls, outcomes, strict=True):
        if held_back and call in held_back:
            continue
        call.outcome = outcome
        if isinstance(call.waiter, asyncio.Future):
            futures[call.waiter.get_loop()].append(call.waiter)
        else:
            call.waiter.release()
    for loop, waiting in futures.items():
        with contextlib.suppress(RuntimeError):  # the loop has closed
            loop.call_soon_threadsafe(resolve, *waiting)


def resolve(*futures: "asyncio.Future[None]") -> None:
    for future in futures:
        if not future.done():
            future.set_result(None)
