#!/usr/bin/env python3
"""What a shard costs: its start-up for each search, and its rate beside an unsharded run's.

The start-up is the time of a whole process that searches one item, with an empty cache and then
with a warm one; the driver's own cache of kernels is emptied too. The shard of a factoring job then
runs with --checkpoint, and its rate is its work over the time of its whole process. The unsharded
run of the same job is stopped early, and its rate leaves its start-up out, as a long run's would.
Both use the untuned defaults. It takes about 130 s.
"""

import argparse
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

DAY = 86400
FACTORING = "factor 332192831 79 80"


def small_jobs(edge_bits: int) -> dict[str, str]:
    nonce = f"nonce --header {'01' * 80} --target {'0' * 64} --count 2 --algo"
    graphs = f"cuckoo solve --variant cuckaroo --edge-bits {edge_bits} --count 2"
    return {
        "factor": f"{FACTORING} --k-range {10**15}:{10**15}",
        "scrypt": f"{nonce} scrypt",
        "sha256d": f"{nonce} sha256d",
        f"cuckaroo{edge_bits}": graphs,
        "mtseed": "mtseed 1328851649 --count 2",
    }


@dataclass(frozen=True)
class Runner:
    warpsift: Path
    backend: str
    folder: Path

    def run(self, job: str, cache: str, stop_after: float | None = None) -> tuple[float, Any]:
        """Gives the time of the process, and its last event."""
        env = os.environ | {
            "WARPSIFT_CACHE_DIR": str(self.folder / cache),
            "CUDA_CACHE_PATH": str(self.folder / f"{cache}-driver"),
        }
        options = ["--backend", self.backend, "--no-autotune", "--json", "-q"]
        began = time.monotonic()
        process = subprocess.Popen(
            [self.warpsift, *job.split(), *options],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            env=env,
            cwd=self.folder,
        )
        try:
            out, err = process.communicate(timeout=stop_after)
        except subprocess.TimeoutExpired:
            process.send_signal(signal.SIGINT)
            out, err = process.communicate()
        seconds = time.monotonic() - began
        if process.returncode not in (0, 128 + signal.SIGINT):
            sys.exit(f"{job} exited with {process.returncode}: {err.strip()}")
        return seconds, json.loads(out.splitlines()[-1])


def measure_start(runner: Runner, edge_bits: int) -> None:
    print(f"{'start-up':12} {'cold':>8} {'warm':>8}")
    for name, job in small_jobs(edge_bits).items():
        cold, *warm = (
            runner.run(f"{job} --shard 0/2 --checkpoint {name}-{attempt}.ckp", name)[0]
            for attempt in range(3)
        )
        print(f"{name:12} {cold:6.2f} s {min(warm):6.2f} s", flush=True)


def measure_rate(runner: Runner, shard_seconds: float) -> None:
    _, whole = runner.run(FACTORING, "factor", stop_after=shard_seconds * 2 / 3)
    if not whole["seconds"]:
        sys.exit("the unsharded run did no work; give more --seconds")
    print(f"unsharded    {whole['rate']:9.1f} GHz-d/day over {whole['seconds']:.1f} s", flush=True)
    job_seconds = whole["seconds"] * int(whole["end"]) / int(whole["next"])
    count = min(max(1, int(job_seconds / shard_seconds)), 10**7)
    part = f"{count // 2}/{count}"
    seconds, done = runner.run(f"{FACTORING} --shard {part} --checkpoint long.ckp", "factor")
    rate = done["ghz_days"] * DAY / seconds
    print(
        f"shard {part}: {rate:.1f} GHz-d/day over its whole {seconds:.1f} s, "
        f"{rate / whole['rate']:.1%} of unsharded; "
        f"while searching {done['rate']:.1f}, {done['rate'] / whole['rate']:.1%}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("warpsift", type=Path)
    parser.add_argument("--backend", default="auto")
    parser.add_argument("--seconds", type=float, default=60, help="the least for the shard")
    parser.add_argument("--edge-bits", type=int, default=29, help="of the Cuckoo graph")
    args = parser.parse_args()
    if not (args.warpsift.is_file() and os.access(args.warpsift, os.X_OK)):
        parser.error(f"{args.warpsift} is not a program")
    with tempfile.TemporaryDirectory() as folder:
        runner = Runner(args.warpsift.absolute(), args.backend, Path(folder))
        measure_start(runner, args.edge_bits)
        measure_rate(runner, args.seconds)


if __name__ == "__main__":
    main()
