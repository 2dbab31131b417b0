"""Runs the commands of conftest.py with the Python client: `driver.py blocking|asyncio`."""

import asyncio
import dataclasses
import json
import ssl
import sys
import time
from base64 import b64decode, b64encode
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import eccd

IS_ASYNC = sys.argv[1] == "asyncio"
MAX_THREADS = 100


def native(value: Any, name: str = "") -> Any:
    if isinstance(value, dict):
        return {key: native(item, key) for key, item in value.items()}
    if isinstance(value, list):
        return [native(item) for item in value]
    if name in ("ttl", "rotation_period"):
        return timedelta(seconds=float(value[:-1]))
    is_bytes = isinstance(value, str) and value.startswith("b64:")
    return b64decode(value[4:]) if is_bytes else value


def plain(value: Any) -> Any:
    if isinstance(value, bytes):
        return b64encode(value).decode()
    if isinstance(value, eccd.Error):
        return {"code": value.code, "reason": value.reason, "message": str(value)}
    if isinstance(value, timedelta):
        return value.total_seconds()
    if isinstance(value, datetime):
        return value.isoformat()
    return {f.name: getattr(value, f.name) for f in dataclasses.fields(value)}


def connect(options: Any) -> Any:
    if ca := options.pop("ca", None):
        options["tls"] = ssl.create_default_context(cafile=ca)
    if identity := options.pop("identity", None):
        options["tls"].load_cert_chain(*identity)
    if path := options.get("get_jwt"):
        options["get_jwt"] = Path(path).read_text
    return (eccd.AsyncClient if IS_ASYNC else eccd.Client)(**options)


def run_calls(client: Any, calls: list[Any], workers: int) -> list[Any]:
    def blocking(call: Any) -> Any:
        try:
            return getattr(client, call["method"])(**call["fields"])
        except eccd.Error as error:
            return error

    if not IS_ASYNC:
        with ThreadPoolExecutor(min(workers, MAX_THREADS)) as threads:
            return list(threads.map(blocking, calls))

    async def work(first: int) -> None:
        for i in range(first, len(calls), workers):
            try:
                method = getattr(client, calls[i]["method"])
                outcomes[i] = await method(**calls[i]["fields"])
            except eccd.Error as error:
                outcomes[i] = error

    async def main() -> None:
        await asyncio.gather(*map(work, range(workers)))

    outcomes: list[Any] = [None] * len(calls)
    asyncio.run(main())
    return outcomes


def run_bulk(client: Any, job: str, fields: Any) -> list[Any]:
    result = client.bulk(job, **fields)
    columns = dict(vars(asyncio.run(result) if IS_ASYNC else result))
    errors = columns.pop("errors")
    rows = enumerate(zip(*columns.values(), strict=True))
    return [errors.get(i) or dict(zip(columns, row, strict=True)) for i, row in rows]


client: Any = None
for line in sys.stdin:
    command = native(json.loads(line))
    outcomes, started = [], time.monotonic()
    try:
        if "open" in command:
            client = connect(command["open"])
        elif "close" in command:
            asyncio.run(client.aclose()) if IS_ASYNC else client.close()
        elif "bulk" in command:
            fields = command["fields"] | command["columns"]
            outcomes = run_bulk(client, command["bulk"], fields)
        else:
            for call in command["calls"]:
                call["fields"]["timeout"] = call.get("timeout")
            outcomes = run_calls(client, command["calls"], command["workers"])
        reply = {"seconds": time.monotonic() - started, "outcomes": outcomes}
        reply["shown"] = f"{client!r} {outcomes[:4]!r}"
    except eccd.Error as error:
        reply = {"error": error}
    print(json.dumps(reply, default=plain), flush=True)
