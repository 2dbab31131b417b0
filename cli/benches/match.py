#!/usr/bin/env python3
"""Times `eccctl match` on two made-up tables, beside the time of its group operations."""

import argparse
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path


def rows(numbers: range) -> Iterator[str]:
    yield "id,name,email\n"
    for number in numbers:
        yield f"{number},Person {number},user{number}@example.com\n"


def run(command: list[str], directory: Path) -> tuple[float, float]:
    """Gives the seconds and the peak memory in MiB."""
    started = time.perf_counter()
    child = subprocess.Popen(command, cwd=directory, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        raise SystemExit(f"{' '.join(command)} failed")
    return time.perf_counter() - started, usage.ru_maxrss / 1024


def kernel_seconds(eccctl: str, kernel: str) -> float:
    output = subprocess.check_output([eccctl, "bench", "--json", kernel], text=True)
    return (
        float(min(json.loads(line)["ns_per_job"] for line in output.splitlines())) / 1e9
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("eccctl", help="a release build")
    parser.add_argument("offered", type=int)
    parser.add_argument("answered", type=int)
    args = parser.parse_args()
    eccctl, n, m = str(Path(args.eccctl).resolve()), args.offered, args.answered
    first_shared = n - min(n, m) // 2
    steps = {
        "offer": "mine.csv --csv-column email --state state --out offer",
        "answer": "offer theirs.csv --csv-column email --out answer",
        "finish": "answer mine.csv --state state --out shared.csv",
    }
    total = 0.0
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        lists = {
            "mine.csv": range(n),
            "theirs.csv": range(first_shared, first_shared + m),
        }
        for list_name, numbers in lists.items():
            with open(directory / list_name, "w") as file:
                file.writelines(rows(numbers))
        for step, arguments in steps.items():
            seconds, memory = run(
                [eccctl, "match", step, *arguments.split()], directory
            )
            print(f"{step:7}{seconds:9.3f} s {memory:6.0f} MiB")
            total += seconds
        if (directory / "shared.csv").read_text() != "".join(
            rows(range(first_shared, n))
        ):
            raise SystemExit("the result is wrong")
        sent = sum((directory / sent).stat().st_size for sent in ("offer", "answer"))
    print(f"total  {total:9.3f} s {sent} bytes sent")

    # A plain multiplication costs less than a hashed one, but by no more than the hash.
    hashed = kernel_seconds(eccctl, "ristretto255_hash_mul")
    least_plain = hashed - kernel_seconds(eccctl, "h2c_ristretto255")
    cores = len(os.sched_getaffinity(0))
    least, most = (
        ((n + m) * hashed + 2 * n * plain) / cores for plain in (least_plain, hashed)
    )
    print(f"group operations on {cores} cores: {least:.3f} to {most:.3f} s")
    print(f"ratio: {total / most:.2f} to {total / least:.2f}")


if __name__ == "__main__":
    main()
