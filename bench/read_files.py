#!/usr/bin/env python3
"""How fast the array commands read and print, and their peak memory, at two sizes.

Rates are over the whole command's processor time on the cpu back end, so they include its work.
Each is the best of three. Linear time shows as equal rates, and linear memory as equal ratios.
"""

import argparse
import gzip
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

BLOCK_LINES = 100_000
SIDE = 1_000_000


def double() -> str:
    return f"{random.gauss(0, 1):.17g}"


def index() -> int:
    return random.randint(1, SIDE)


@dataclass
class Case:
    name: str
    command: str
    line: Callable[[], str]
    opener: Callable[[Path], gzip.GzipFile] | None = None


CASES = [
    Case("integers", "reduce", lambda: str(random.getrandbits(32))),
    Case("17-digit doubles", "reduce", double),
    Case("the same, gzipped", "reduce", double, lambda path: gzip.GzipFile(path, "wb", 1)),
    Case("the same, scanned and printed", "scan", double),
    Case("matrix in random order", "spmv", lambda: f"{index()} {index()} {double()}"),
    Case("matrix with one dense row", "spmv", lambda: f"1 {index()} {double()}"),
]


def write_file(path: Path, case: Case, block: bytes, megabytes: int) -> int:
    """Repeats the block, and gives the length of the text."""
    repeats = max(1, round(megabytes * 1e6 / len(block)))
    with case.opener(path) if case.opener else path.open("wb") as file:
        if case.command == "spmv":
            file.write(b"%%MatrixMarket matrix coordinate real general\n")
            file.write(f"{SIDE} {SIDE} {repeats * BLOCK_LINES}\n".encode())
        for _ in range(repeats):
            file.write(block)
    return repeats * len(block)


def measure(warpsift: str, case: Case, path: Path) -> tuple[float, int]:
    """Processor seconds and peak bytes."""
    command = [warpsift, case.command, "--backend", "cpu", str(path)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"{' '.join(command)} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("warpsift")
    parser.add_argument("--megabytes", type=int, nargs="+", default=[50, 200])
    args = parser.parse_args()
    random.seed(1)
    print("| Input | Text, MB | MB/s | Peak memory, MB | Over the text |")
    print("| --- | --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "input")
        for case in CASES:
            block = "".join(case.line() + "\n" for _ in range(BLOCK_LINES)).encode()
            for megabytes in args.megabytes:
                size = write_file(path, case, block, megabytes)
                seconds, peak = min(measure(args.warpsift, case, path) for _ in range(3))
                print(
                    f"| {case.name} | {size / 1e6:.0f} | {size / 1e6 / seconds:.0f} "
                    f"| {peak / 1e6:.0f} | {peak / size:.2f} |",
                    flush=True,
                )


if __name__ == "__main__":
    main()
