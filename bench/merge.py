#!/usr/bin/env python3
"""The time and memory that `warpsift merge` takes for many shards, a file each.

Each job is searched once, unsharded. Its finds are then dealt out to the shards' files, as the
shards would have printed them, and merge must give them all back. Figures are of the whole process.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

Event = dict[str, Any]
MODULUS = 4620


def factor_item(find: Event, done: Event) -> int:
    """For a job of one piece."""
    p, first_k = int(find["exponent"]), int(done["first_k"])
    k = int(find["factor"]) // (2 * p)
    candidates = (2 * c * p + 1 for c in range(k % MODULUS))
    rank = sum(q % 8 in (1, 7) and all(q % n for n in (3, 5, 7, 11)) for q in candidates)
    return rank * (int(done["end"]) // 960) + (k - first_k) // MODULUS


JOBS: dict[str, Callable[[Event, Event], int]] = {
    "factor 60001811 45 56": factor_item,
    "cuckoo solve --variant cuckaroo --edge-bits 12 --cycle-length 4 --count 10000": (
        lambda find, _: int(find["nonce"])
    ),
    f"nonce --algo sha256d --header {'01' * 80} --target 00{'f' * 62} --count 25600000": (
        lambda find, _: int(find["nonce"])
    ),
    "mtseed 0 1400000 --count 51200000": lambda find, _: int(find["seed"]),
}


def write_shards(folder: Path, output: Path, item_of: Callable[[Event, Event], int], n: int) -> int:
    """Gives the number of finds."""
    with output.open() as lines:
        job = json.loads(next(lines))
        done = json.loads(subprocess.check_output(["tail", "-n", "1", output]))
        spelled = type(done["start"])
        least, larger = divmod(int(done["end"]), n)
        line, start = next(lines), 0
        for index in range(n):
            end, finds = start + least + (index < larger), []
            while (event := json.loads(line))["event"] == "found" and item_of(event, done) < end:
                finds.append(line)
                line = next(lines)
            covered = {"start": spelled(start), "next": spelled(end), "end": spelled(end)}
            first = json.dumps(job | {"shard": index, "shards": n})
            last = json.dumps(done | covered | {"found": len(finds)})
            (folder / f"{index}.json").write_text(f"{first}\n{''.join(finds)}{last}\n")
            start = end
    return int(done["found"])


def measure(warpsift: Path, job: str, shards: int, folder: Path) -> None:
    whole, merged = folder / "whole", folder / "merged"
    with whole.open("w") as out:
        options = ["--backend", "cpu", "-q", "--json", "--shard", "0/1"]
        subprocess.run([warpsift, *job.split(), *options], stdout=out, check=True)
    found = write_shards(folder, whole, JOBS[job], shards)
    files = [f"{index}.json" for index in range(shards)]
    with merged.open("w") as out:
        began = time.monotonic()
        process = subprocess.Popen(
            [warpsift, "merge", "-q", "--json", *files], stdout=out, cwd=folder
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.monotonic() - began
    with whole.open() as wanted, merged.open() as got:
        next(wanted)
        if status != 0 or any(next(wanted) != next(got) for _ in range(found)):
            sys.exit(f"merge did not give the finds of {job}")
    print(
        f"{job.split()[0]:8} {shards:7} shards {found:7} finds {seconds:6.2f} s "
        f"{usage.ru_utime + usage.ru_stime:6.2f} CPU s {usage.ru_maxrss * 1024 / 1e6:6.1f} MB",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("warpsift", type=Path)
    parser.add_argument("--shards", type=int, default=10000)
    args = parser.parse_args()
    if not (args.warpsift.is_file() and os.access(args.warpsift, os.X_OK)):
        parser.error(f"{args.warpsift} is not a program")
    for job in JOBS:
        with tempfile.TemporaryDirectory() as folder:
            measure(args.warpsift.absolute(), job, args.shards, Path(folder))


if __name__ == "__main__":
    main()
