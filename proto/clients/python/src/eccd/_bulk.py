"""Runs one job for each row of some lists or Arrow arrays, in requests that the server takes."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain
from typing import Any

from . import _codec as codec
from ._codec import Table
from ._errors import Error, is_about_size, is_passing
from ._methods import JOBS
from ._retry import Tries
from ._session import Session, bulk_of, signing_key
from ._stop import Stop

Columns = dict[str, list[Any]]


class BulkResult:
    """Each field of the job's answer is an attribute, with an entry for each row.

    A row that failed is in `errors`, and holds None, or False for `valid`.
    """

    def __init__(self, columns: dict[str, Any], errors: dict[int, Error]) -> None:
        self.__dict__.update(columns)
        self.errors = errors

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"the job's answer has no field {name!r}")

    def __repr__(self) -> str:
        names = ", ".join(name for name in vars(self) if name != "errors")
        return f"<BulkResult of {names} with {len(self.errors)} errors>"


def _is_arrow(value: object) -> bool:
    return hasattr(value, "__arrow_c_array__") or hasattr(value, "__arrow_c_stream__")


class Bulk:
    """One call of `bulk`. Its rows are read, sent and converted a window at a time."""

    def __init__(
        self, session: Session, job: str, fields: dict[str, Any], timeout: float | None
    ) -> None:
        if job not in JOBS:
            raise ValueError(f"there is no job {job!r}; there are {', '.join(JOBS)}")
        self._session, self._job = session, JOBS[job]
        self.deadline = None if timeout is None else session.deadline(timeout)
        self._kinds = {
            name: field.kind
            for name, field in codec.fields_of(self._job.request).items()
            if field.kind in (bytes, str)
            and (
                isinstance(value := fields.get(name), list | tuple) or _is_arrow(value)
            )
        }
        shared = {k: v for k, v in fields.items() if k not in self._kinds}
        self._shared = codec.encode(self._job.request, shared)
        self._columns = {name: fields[name] for name in self._kinds}
        self._gives_arrow = any(map(_is_arrow, self._columns.values()))
        for name, column in self._columns.items():
            if _is_arrow(column):
                from . import _arrow

                self._columns[name] = _arrow.read(name, self._kinds[name], column)
        lengths = set(map(len, self._columns.values()))
        if len(lengths) != 1:
            raise ValueError("bulk takes one or more columns, all of one length")
        [self._rows] = lengths

    def run(self, stop: Stop) -> BulkResult:
        tries = self._tries()
        limits = tries.run(
            partial(self._session.learn_limits, tries.deadline, stop), stop
        )
        starts = range(0, max(self._rows, 1), limits.jobs)
        window = partial(self._window, limits.jobs, stop)
        with ThreadPoolExecutor(self._session.max_in_flight, "eccd") as threads:
            try:
                tables = list((threads.map if starts[1:] else map)(window, starts))
            finally:
                stop.set()
        join: Any = _join_lists
        if self._gives_arrow:
            from ._arrow import join
        columns = {
            name: join([table.columns[name] for table in tables])
            for name in tables[0].columns
        }
        errors = {row: e for table in tables for row, e in table.errors.items()}
        return BulkResult(columns, errors)

    def _tries(self) -> Tries:
        """Without a timeout for the whole call, each request has the client's."""
        deadline = self.deadline or self._session.deadline(None)
        return Tries(self._session.retries, deadline)

    def _window(self, size: int, stop: Stop, start: int) -> Table:
        """Its errors are counted from the first row of all."""
        count = min(size, self._rows - start)
        inputs: Columns = {}
        rows = list(range(count))
        for name, column in self._columns.items():
            part, kind = column[start : start + size], self._kinds[name]
            inputs[name] = values = part.to_pylist() if _is_arrow(part) else list(part)
            if kind is bytes and set(map(type, values)) == {bytes}:
                continue
            values[:] = [
                None if value is None else codec.encode_value(name, kind, value)
                for value in values
            ]
            # A row with a null is not sent, and gives nulls.
            rows = [row for row in rows if values[row] is not None]
        fields = codec.fields_of(self._job.response)
        table = Table({name: [None] * count for name in fields}, {})
        self._send(inputs, rows, table, stop)
        if self._gives_arrow:
            from ._arrow import write

            for name, field in fields.items():
                table.columns[name] = write(field, table.columns[name])
        errors = {start + row: table.errors[row] for row in sorted(table.errors)}
        return Table(table.columns, errors)

    def _send(self, inputs: Columns, rows: list[int], table: Table, stop: Stop) -> None:
        """Fills in these rows of `table`, halving them until the server takes them."""
        size = sum(codec.size_of(_pick(column, rows)) for column in inputs.values())
        crowded = rows
        if len(rows) == 1 or 0 < size <= self._session.limits.size:
            self._request(inputs, rows, table, stop)
            failed = sorted(table.errors.keys() & rows) if table.errors else []
            crowded = [row for row in failed if is_about_size(table.errors[row])]
        if crowded and len(rows) > 1:
            self._send(inputs, crowded[: len(crowded) // 2], table, stop)
            self._send(inputs, crowded[len(crowded) // 2 :], table, stop)

    def _request(
        self, inputs: Columns, rows: list[int], table: Table, stop: Stop
    ) -> None:
        """Rows that fail for a passing cause are tried again, and at last stay failed."""
        session, tries = self._session, self._tries()
        key, is_answered = signing_key(self._job, self._shared), False

        def fill(answer: Table) -> None:
            for name, column in table.columns.items():
                if len(rows) == len(column):
                    column[:] = answer.columns[name]
                    continue
                for row, value in zip(rows, answer.columns[name], strict=True):
                    column[row] = value
            for row in rows if table.errors else ():
                table.errors.pop(row, None)
            table.errors.update({rows[i]: e for i, e in answer.errors.items()})

        def attempt() -> None:
            nonlocal rows, is_answered
            if (
                key
                and tries.doubt
                and (error := session.obstacle(key, tries.deadline, stop))
            ):
                raise error
            columns = {name: _pick(column, rows) for name, column in inputs.items()}
            answer = session.post(
                bulk_of(self._job, self._shared, columns), tries.deadline, stop
            )
            fill(answer)
            is_answered = True
            rows = sorted(rows[i] for i, e in answer.errors.items() if is_passing(e))
            if rows:
                raise table.errors[rows[0]]

        try:
            tries.run(attempt, stop)
        except Error as error:
            if is_about_size(error):
                errors = dict.fromkeys(range(len(rows)), error)
                fill(codec.failed_table(self._job, len(rows), errors))
            elif not is_answered:
                raise


def _pick(column: list[Any], rows: list[int]) -> list[Any]:
    """Rows are always in order, so as many as the column has are the whole column."""
    return column if len(rows) == len(column) else [column[row] for row in rows]


def _join_lists(parts: list[list[Any]]) -> list[Any]:
    return list(chain(*parts))
