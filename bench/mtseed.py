#!/usr/bin/env python3
"""The seed search on the CPU beside php_mt_seed, with the same outputs and number of threads.

php_mt_seed cannot be given a part of the range, so each program searches all 2^32 seeds, which
takes minutes. They must print the same seeds. Times are of the whole process.
"""

import argparse
import os
import resource
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

SEEDS = 2**32


@dataclass(frozen=True)
class Timing:
    seconds: float
    cpu_seconds: float
    finds: list[str]


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(name: str, command: list[str], threads: int) -> Timing:
    env = os.environ | {"OMP_NUM_THREADS": str(threads)}
    began, cpu_began = time.monotonic(), children_seconds()
    done = subprocess.run(command, capture_output=True, text=True, env=env)
    seconds, cpu_seconds = time.monotonic() - began, children_seconds() - cpu_began
    if done.returncode != 0:
        sys.exit(f"{name} exited with {done.returncode}: {done.stderr.strip()}")
    finds = sorted(line for line in done.stdout.splitlines() if line.startswith("seed = "))
    print(
        f"{name:12} {seconds:8.2f} s {cpu_seconds:8.2f} CPU s "
        f"{SEEDS / seconds / 1e6:9.1f} M seeds/s {len(finds):6} found",
        flush=True,
    )
    return Timing(seconds, cpu_seconds, finds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("warpsift", type=Path)
    parser.add_argument("php_mt_seed", type=Path, help="built with OpenMP")
    parser.add_argument("outputs", nargs="*", default=["1328851649"], help="both programs' input")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    args = parser.parse_args()
    for path in (args.warpsift, args.php_mt_seed):
        if not (path.is_file() and os.access(path, os.X_OK)):
            parser.error(f"{path} is not a program")

    options = ["mtseed", "-q", "--backend", "cpu", "--threads", str(args.threads)]
    ours = measure(
        "warpsift", [str(args.warpsift.absolute()), *options, *args.outputs], args.threads
    )
    theirs = measure("php_mt_seed", [str(args.php_mt_seed.absolute()), *args.outputs], args.threads)
    print(
        f"With {args.threads} threads: {theirs.seconds / ours.seconds:.2f}x by the clock, "
        f"{theirs.cpu_seconds / ours.cpu_seconds:.2f}x by CPU time"
    )
    if ours.finds != theirs.finds:
        sys.exit(f"The seeds differ: {sorted(set(ours.finds) ^ set(theirs.finds))[:10]}")


if __name__ == "__main__":
    main()
