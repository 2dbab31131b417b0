"""Between the messages and their JSON, by their type hints. No error shows a value."""

import json
from binascii import a2b_base64, b2a_base64
from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import datetime, timedelta
from functools import cache, partial
from types import UnionType
from typing import (
    Any,
    Generic,
    NamedTuple,
    TypeVar,
    get_args,
    get_origin,
    get_type_hints,
    is_typeddict,
)

from ._errors import Error, from_wire

T = TypeVar("T")


class Field(NamedTuple):
    kind: type
    repeated: bool
    optional: bool


@cache
def fields_of(message: type) -> dict[str, Field]:
    fields = {}
    for name, hint in get_type_hints(message).items():
        optional = isinstance(hint, UnionType)
        hint = get_args(hint)[0] if optional else hint
        repeated = get_origin(hint) in (list, Sequence)
        hint = get_args(hint)[0] if repeated else hint
        fields[name] = Field(get_origin(hint) or hint, repeated, optional)
    return fields


class Method(Generic[T]):
    """A job's `cells` are the fields in which the rows of one Bulk request may differ."""

    def __init__(
        self,
        name: str,
        route: str,
        request: type,
        response: type[T],
        cells: Sequence[str] = (),
    ) -> None:
        self.name, self.route, self.cells = name, route, cells
        self.request = request
        self.response: type = response


def encode(message: type, values: Mapping[str, Any]) -> dict[str, Any]:
    """Checks the values, and gives what `dumps` takes and the caller cannot change."""
    fields, encoded = fields_of(message), {}
    for name, value in values.items():
        if name not in fields:
            raise TypeError(f"{message.__name__} has no field {name!r}")
        kind, repeated, _ = fields[name]
        if value is None:
            continue
        if not repeated:
            encoded[name] = encode_value(name, kind, value)
        elif isinstance(value, list | tuple):
            encoded[name] = [encode_value(name, kind, item) for item in value]
        else:
            raise TypeError(f"{name} takes a list, not {type(value).__name__}")
    return encoded


def encode_value(name: str, kind: type, value: Any) -> Any:
    if kind is bytes and isinstance(value, (bytes, bytearray, memoryview)):
        return value if type(value) is bytes else bytes(value)
    if kind is str and isinstance(value, str):
        # The server would refuse the whole request, with the calls of others in it.
        if not value.isascii() and any("\ud800" <= c <= "\udfff" for c in value):
            raise ValueError(f"{name} holds a lone surrogate")
        return str.__str__(value)
    if kind is timedelta and isinstance(value, timedelta):
        return f"{value.total_seconds():.6f}s"
    if kind is datetime and isinstance(value, datetime):
        return value.astimezone().isoformat()
    if kind is dict and isinstance(value, Mapping):
        text = partial(encode_value, name, str)
        return {text(key): text(item) for key, item in value.items()}
    if is_typeddict(kind) and isinstance(value, Mapping):
        return encode(kind, value)
    if type(value) is kind or (kind is float and type(value) is int):
        if isinstance(value, int) and not 0 <= value < 1 << 64:
            raise ValueError(f"{name} is out of range")
        return value
    raise TypeError(f"{name} takes {kind.__name__}, not {type(value).__name__}")


_ENCODER = json.JSONEncoder(
    separators=(",", ":"),
    check_circular=False,
    default=lambda value: b2a_base64(value, newline=False).decode(),
)


def dumps(encoded: object) -> bytes:
    return _ENCODER.encode(encoded).encode()


def size_of(cells: Collection[bytes | str]) -> int:
    """About what they add to a request."""
    return sum(map(len, cells)) * 4 // 3 + 6 * len(cells)


def _exactly(kind: type, value: Any) -> Any:
    if type(value) is not kind:
        raise TypeError
    return value


@cache
def _decoder(kind: type) -> Callable[[Any], Any]:
    decoders: dict[type, Callable[[Any], Any]] = {
        bytes: a2b_base64,
        int: int,
        float: float,
        bool: partial(_exactly, bool),
        str: partial(_exactly, str),
        dict: partial(_exactly, dict),
        datetime: datetime.fromisoformat,
        timedelta: lambda text: timedelta(seconds=float(text.removesuffix("s"))),
    }
    return decoders.get(kind, partial(decode, kind))


def decode(message: type, answer: Any) -> Any:
    values: list[Any] = []
    for name, (kind, repeated, optional) in fields_of(message).items():
        value = answer.get(name)
        if repeated:
            values.append(list(map(_decoder(kind), value or ())))
        elif value is None and (optional or kind is not bytes):
            values.append(None if optional else kind())
        else:
            values.append(_decoder(kind)(value))
    return message(*values)


def decode_batch(methods: list[Method[Any]], answer: Any) -> list[Any]:
    """An answer or an Error for each job."""
    return [
        from_wire(result["error"])
        if "error" in result
        else decode(method.response, result[method.name])
        for method, result in zip(methods, answer["results"], strict=True)
    ]


class Table(NamedTuple):
    """A list for each field of a job's answer, in their order. Failed rows hold None."""

    columns: dict[str, list[Any]]
    errors: dict[int, Error]


def encode_bulk(
    job: Method[Any], shared: dict[str, Any], columns: dict[str, list[Any]]
) -> bytes:
    fields = fields_of(job.request)
    listed = []
    for name, values in columns.items():
        if fields[name].kind is bytes:
            # Base64 needs no escapes, and each ends in a line feed.
            lines = b"".join(map(b2a_base64, values))
            cells = b'"values":["%b"]' % lines[:-1].replace(b"\n", b'","')
        else:
            cells = b'"texts":' + dumps(values)
        listed.append(b'{"field":%b,%b}' % (dumps(name), cells))
    return b'{"job":%b,"columns":[%b]}' % (dumps({job.name: shared}), b",".join(listed))


def failed_table(job: Method[Any], rows: int, errors: dict[int, Error]) -> Table:
    fields = fields_of(job.response).items()
    return Table({name: [_blank(field)] * rows for name, field in fields}, errors)


def _blank(field: Field) -> bool | None:
    return False if field.kind is bool else None


def decode_bulk(job: Method[Any], rows: int, answer: Any) -> Table:
    errors = {e["row"]: from_wire(e["error"]) for e in answer["errors"]}
    if not all(row in range(rows) for row in errors):
        raise ValueError
    if len(errors) == rows:
        return failed_table(job, rows, errors)
    columns = {}
    for name, field in fields_of(job.response).items():
        columns[name] = column = _decode_column(name, field, rows, answer)
        for row in errors:
            column[row] = _blank(field)
    return Table(columns, errors)


def _decode_column(name: str, field: Field, rows: int, answer: Any) -> list[Any]:
    key = "values" if field.kind is bytes else "texts"
    found = [column[key] for column in answer["columns"] if column["field"] == name]
    found += [answer[key] for key in (name, name + "s") if answer.get(key)]
    found = [list(map(_decoder(field.kind), column)) for column in found]
    if any(len(column) != rows for column in found):
        raise ValueError
    if field.repeated:
        return [[column[row] for column in found] for row in range(rows)]
    if field.optional and not found:
        return [None] * rows
    [column] = found
    # An empty entry stands for an absent one, except in a count such as `signatures_left`.
    if field.optional and not answer.get(name):
        return [value or None for value in column]
    return list(column)
