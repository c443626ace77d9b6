#!/usr/bin/env python3
"""`warpsift hash` on a file of short lines, beside a loop over OpenSSL and the cost of the bytes.

Each program reads a file and writes a file, and its time is the best of several from start to exit.
The limit is what it takes to read the lines and write as many bytes, with no hashing or hex.
"""

import argparse
import filecmp
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

BLOCK_BYTES = 1 << 18
BLOCK_LINES = 100_000


def write_lines(path: Path, lines: int) -> None:
    """Of 6 to 24 characters."""
    block = "".join(
        random.randbytes(random.randint(3, 12)).hex() + "\n" for _ in range(BLOCK_LINES)
    )
    with path.open("w") as file:
        for _ in range(lines // BLOCK_LINES):
            file.write(block)


def run(command: list[str], source: Path, result: Path) -> None:
    with source.open() as stdin, result.open("w") as stdout:
        subprocess.run(command, stdin=stdin, stdout=stdout, check=True)


def move_bytes(source: Path, size: int, result: Path) -> None:
    block = bytearray(BLOCK_BYTES)
    with source.open("rb", 0) as stdin, result.open("wb", 0) as stdout:
        while stdin.readinto(block):
            pass
        while size > 0:
            size -= stdout.write(memoryview(block)[:size])


def best_seconds(job: Callable[[Path], None], result: Path, repeats: int) -> float:
    times = []
    for _ in range(repeats):
        result.unlink(missing_ok=True)
        start = time.perf_counter()
        job(result)
        times.append(time.perf_counter() - start)
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("warpsift", type=Path)
    parser.add_argument("--backends", nargs="+", default=["cpu"])
    parser.add_argument("--algos", nargs="+", default=["md5", "sha1", "sha256"])
    parser.add_argument("--million-lines", type=int, default=20)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--folder", help="for the files; /dev/shm leaves the disk out")
    args = parser.parse_args()
    warpsift = args.warpsift.resolve()
    random.seed(1)
    print("| Digest | Program | Seconds | Million lines/s | Over OpenSSL | Of the limit |")
    print("| --- | --- | --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory(dir=args.folder) as folder:
        source, wanted, got = (Path(folder, name) for name in ("lines", "wanted", "got"))
        write_lines(source, args.million_lines * 10**6)
        for algo in args.algos:
            command = [str(warpsift.with_name("openssl_lines")), algo]
            rival = best_seconds(partial(run, command, source), wanted, args.repeats)
            moving = partial(move_bytes, source, wanted.stat().st_size)
            limit = best_seconds(moving, got, args.repeats)
            rows = {"reading and writing alone": limit, "loop over OpenSSL": rival}
            for backend in args.backends:
                command = [str(warpsift), "hash", "-q", "--algo", algo, "--backend", backend]
                seconds = best_seconds(partial(run, command, source), got, args.repeats)
                rows[f"warpsift, {backend}"] = seconds
                if not filecmp.cmp(wanted, got, shallow=False):
                    sys.exit(f"{algo} on {backend} differs from OpenSSL")
            for name, seconds in rows.items():
                print(
                    f"| {algo} | {name} | {seconds:.2f} | {args.million_lines / seconds:.1f} "
                    f"| {rival / seconds:.1f}x | {limit / seconds:.0%} |",
                    flush=True,
                )


if __name__ == "__main__":
    main()
