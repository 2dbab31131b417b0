"""What only the Python client has: Arrow, fork, cancellation and its argument checks."""

import asyncio
import os
import pickle
import socket
import subprocess
import sys
import threading
import tracemalloc
from base64 import b64decode
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from http.client import HTTPConnection
from typing import Any

import eccd
import polars
import pyarrow as pa
import pytest
from proxy import Proxy
from support import Server


def test_arrow_in_and_out(server: Server) -> None:
    texts = [None if i % 1000 == 5 else f"é{i}" for i in range(2500)]
    digests = [sha256(text.encode()).digest() if text else None for text in texts]
    with eccd.Client(server.url, token=server.token) as client:
        for column in [
            pa.array(texts),
            pa.array(texts).cast(pa.binary()),
            pa.array(texts).dictionary_encode(),
            pa.array(["x", *texts])[1:],
            pa.chunked_array([texts[:700], texts[700:]], pa.string()),
            polars.Series(texts),
        ]:
            result = client.bulk("hash", algorithm="sha256", message=column)
            assert isinstance(result.digest, pa.Array) and not result.errors
            assert result.digest.to_pylist() == digests
        raw = pa.array([bytes(32), None, b"short", bytes(32)])
        signed = client.bulk("sign", key="p256", digest=raw)
        assert signed.key_version.to_pylist() == [1, None, None, 1]
        assert {row: e.reason for row, e in signed.errors.items()} == {
            2: "INVALID_LENGTH"
        }
        signatures = [s or b"" for s in signed.signature.to_pylist()]
        checked = client.bulk("verify", key="p256", digest=raw, signature=signatures)
        assert checked.valid.to_pylist() == [True, None, False, True]
        assert len(client.bulk("hash", algorithm="sha256", message=raw[:0]).digest) == 0
        with pytest.raises(TypeError, match="bytes or text"):
            client.bulk("hash", algorithm="sha256", message=pa.array([1]))


def test_lists_need_no_pyarrow(server: Server) -> None:
    program = f"""
import sys, eccd
assert eccd.Client({server.url!r}).bulk("hash", algorithm="sha256", message=[b""]).digest[0]
assert "pyarrow" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], env=server.variables, check=True)


FORK = """
import asyncio, hashlib, os, sys, threading, eccd

client, async_client = (kind(os.environ["ECCD_URL"]) for kind in (eccd.Client, eccd.AsyncClient))

def check(tag):
    texts = [f"{tag} {i}".encode() for i in range(20)]
    digests = [hashlib.sha256(text).digest() for text in texts]
    async def merged():
        return await asyncio.gather(*(async_client.hash(algorithm="sha256", message=t) for t in texts))
    assert [client.hash(algorithm="sha256", message=t).digest for t in texts] == digests
    assert [answer.digest for answer in asyncio.run(merged())] == digests
    assert client.bulk("hash", algorithm="sha256", message=texts).digest == digests

def load(tag):
    while not done.is_set():
        check(tag)

threading.excepthook = lambda failure: (print(failure, flush=True), os._exit(1))
done = threading.Event()
check("first")
threads = [threading.Thread(target=load, args=[n]) for n in range(3)]
for thread in threads:
    thread.start()
try:
    for n in range(8):
        if (child := os.fork()) == 0:
            if n % 4:
                check(f"child {n}")
            if n % 2:
                client.close()
            sys.exit()
        assert os.waitpid(child, 0)[1] == 0
finally:
    if child:
        done.set()
"""


def test_a_fork_amid_calls(server: Server) -> None:
    subprocess.run(
        [sys.executable, "-c", FORK], env=server.variables, check=True, timeout=120
    )


def test_bad_arguments_fail_their_own_call(server: Server) -> None:
    client: Any = eccd.Client(server.url, token=server.token)
    for fields in [
        {"message": "SECRET"},
        {"mesage": b"SECRET"},
        {"key": "SECRET\ud800"},
        {"key_version": True},
        {"key_version": -1},
        {"prehash": "SECRET"},
    ]:
        with pytest.raises((TypeError, ValueError)) as raised:
            client.sign(**fields)
        assert "SECRET" not in str(raised.value)
    for fields in [
        {"message": b""},
        {"message": [b""], "context": []},
        {"message": ["x"]},
    ]:
        with pytest.raises((TypeError, ValueError)):
            client.bulk("sign", key="ed", **fields)
    with pytest.raises(eccd.Error) as refused:
        client.sign(key="ed", key_version=1 << 40, message=b"")
    assert pickle.loads(pickle.dumps(refused.value)).reason == "INVALID_FIELD"


def test_callers_that_leave_hold_no_memory_and_are_never_sent(server: Server) -> None:
    release = threading.Event()

    async def run(proxy: Proxy) -> None:
        client = eccd.AsyncClient(proxy.url, max_in_flight=1)
        buffer = bytearray(b"first")
        message: Any = buffer
        first = asyncio.create_task(client.hash(algorithm="sha256", message=message))
        await asyncio.sleep(0)
        buffer[:] = b"other"
        while not proxy.requests:
            await asyncio.sleep(0.01)
        tracemalloc.start()
        for _ in range(20):
            calls = [
                client.hash(algorithm="sha256", message=os.urandom(50_000))
                for _ in range(20)
            ]
            tasks = list(map(asyncio.create_task, calls))
            await asyncio.sleep(0)
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)
        held, _ = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        release.set()
        assert held < 5_000_000
        assert (await first).digest == sha256(b"first").digest()
        await client.hash(algorithm="sha256", message=b"last")

    with Proxy(server.address) as proxy:
        proxy.spoil(lambda _, forward: forward() if release.wait(60) else None)
        asyncio.run(run(proxy))
    sent = [r.body["jobs"][0]["hash"]["message"] for r in proxy.with_jobs()]
    assert list(map(b64decode, sent)) == [b"first", b"last"] and proxy.jobs() == 2


def test_a_request_that_nobody_awaits_frees_its_place(server: Server) -> None:
    release = threading.Event()

    async def run(proxy: Proxy) -> None:
        client = eccd.AsyncClient(proxy.url, max_in_flight=1, timeout=600)
        held = asyncio.create_task(client.hash(algorithm="sha256", message=b""))
        while not proxy.requests:
            await asyncio.sleep(0.01)
        held.cancel()
        answer = await client.hash(algorithm="sha256", message=b"", timeout=10)
        assert answer.digest == sha256().digest()

    with Proxy(server.address) as proxy:
        proxy.spoil(lambda _, forward: forward() if release.wait(60) else None)
        asyncio.run(run(proxy))
        release.set()


@pytest.mark.parametrize(
    ("method", "fields"),
    [("rotate_key", {"name": "none"}), ("hash", {"algorithm": "sha256"})],
)
def test_who_leaves_while_connecting_is_not_sent(
    monkeypatch: pytest.MonkeyPatch, method: str, fields: Any
) -> None:
    has_left, connect = threading.Event(), HTTPConnection.connect

    def slowly(connection: HTTPConnection) -> None:
        connect(connection)
        has_left.wait(60)

    async def run(listener: socket.socket) -> None:
        client = eccd.AsyncClient(f"http://127.0.0.1:{listener.getsockname()[1]}")
        task = asyncio.create_task(getattr(client, method)(**fields))
        link, _ = await asyncio.to_thread(listener.accept)
        task.cancel()
        await asyncio.wait([task])
        has_left.set()
        with link:
            assert link.recv(100) == b""

    monkeypatch.setattr(HTTPConnection, "connect", slowly)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        asyncio.run(run(listener))


def test_async_calls_keep_their_timeout_when_threads_are_taken(server: Server) -> None:
    release = threading.Event()

    async def run(proxy: Proxy) -> None:
        loop, client = asyncio.get_running_loop(), eccd.AsyncClient(proxy.url)
        loop.set_default_executor(ThreadPoolExecutor(1))
        loop.run_in_executor(None, release.wait, 60)
        rows: Any = {"algorithm": "sha256", "message": [b""]}
        try:
            async with asyncio.timeout(20):
                assert (await client.info()).limits
                assert (await client.bulk("hash", **rows)).digest == [sha256().digest()]
                proxy.spoil(lambda _, go: go() if release.wait(60) else None, 999, "")
                held = [client.info() for _ in range(40)]
                tasks = asyncio.gather(
                    *held, *(client.bulk("hash", **rows) for _ in held)
                )
                await asyncio.sleep(0)
                for late in (
                    client.info(timeout=0.1),
                    client.bulk("hash", timeout=0.1, **rows),
                ):
                    with pytest.raises(eccd.Error, match="TIMED_OUT"):
                        await late
        finally:
            release.set()
        await tasks

    with Proxy(server.address) as proxy:
        asyncio.run(run(proxy))


def test_event_loops_can_share_a_client(server: Server) -> None:
    client = eccd.AsyncClient(server.url)

    async def run(tag: int) -> None:
        texts = [f"{tag} {i}".encode() for i in range(300)]
        answers = await asyncio.gather(
            *(client.hash(algorithm="sha256", message=t) for t in texts)
        )
        assert [a.digest for a in answers] == [sha256(t).digest() for t in texts]

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(asyncio.run, map(run, range(8))))
