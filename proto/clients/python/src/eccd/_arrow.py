"""Arrow columns. This is imported only when a caller passes one."""

from typing import Any

import pyarrow as pa

from ._codec import Field

TYPES: dict[type, Any] = {
    bytes: pa.large_binary(),
    str: pa.large_string(),
    bool: pa.bool_(),
    int: pa.int64(),
}


def read(name: str, kind: type, column: Any) -> Any:
    """Text given for a field of bytes is taken as UTF-8."""
    column = pa.chunked_array(
        [pa.array(column)] if hasattr(column, "__arrow_c_array__") else column
    )
    found = getattr(column.type, "value_type", column.type)
    # Arrow would cast a number to its digits, which is seldom what was meant.
    if not any(word in str(found) for word in ("binary", "string", "null")):
        raise TypeError(f"{name} takes a column of bytes or text, not {column.type}")
    return column.cast(TYPES[kind])


def write(field: Field, values: list[Any]) -> Any:
    kind = TYPES[field.kind]
    return pa.array(values, pa.large_list(kind) if field.repeated else kind)


def join(parts: list[Any]) -> Any:
    return pa.concat_arrays(parts)
