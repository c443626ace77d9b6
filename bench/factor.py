#!/usr/bin/env python3
"""The trial-factoring speed table, with mfaktc and a GMP loop timed on the same machine.

Runs offline, in temporary folders. A measurement that fails is reported and the others go on; the
exit status is then 1.
"""

import argparse
import itertools
import json
import os
import re
import resource
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")
Event = dict[str, Any]

PARTS = ("headline", "jobs", "short", "cpu")
BENCH_SECONDS = 2
TIMEOUT_SECONDS = 180
SHORT_FIRST_EXPONENT = 3 * 10**9
SHORT_BITS = (68, 69)

# Label, back end, further options.
CONTENDERS = (
    ("cuda", "cuda", ()),
    ("cuda, integer", "cuda", ("--variant", "family=2")),
    ("opencl, integer", "opencl", ("--variant", "family=2")),
)

# The sieve settings are the best known for mfaktc on an H100. Both programs get this file.
MFAKTC_INI = """\
SieveOnGPU=1
GPUSieveSize=2047
GPUSieveProcessSize=32
GPUSievePrimes=82486
AllowSleep=1
Checkpoints=0
Stages=0
StopAfterFactor=0
PrintMode=0
Logging=0
ProgressHeader=done GHz-d/day
ProgressFormat=timed %c %g
"""
CLASS_LINE = re.compile(r"timed +\d+ +(\d+\.\d+)$")


class MeasurementError(Exception):
    pass


@dataclass(frozen=True)
class Job:
    exponent: int
    low_bits: int
    high_bits: int

    def join(self, separator: str) -> str:
        return separator.join(map(str, (self.exponent, self.low_bits, self.high_bits)))


@dataclass(frozen=True)
class Batch:
    """What one process made of a worktodo.txt."""

    wall_seconds: float
    cpu_seconds: float
    factors: set[tuple[int, int]]  # exponent, factor


def is_prime(n: int) -> bool:
    """Miller-Rabin. These bases make it exact below 2^78 (Sorenson and Webster, 2017)."""
    bases = (2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37)
    if n < 2 or any(n % base == 0 for base in bases):
        return n in bases
    twos = ((n - 1) & (1 - n)).bit_length() - 1
    odd = (n - 1) >> twos
    return all(
        pow(base, odd, n) == 1 or any(pow(base, odd << i, n) == n - 1 for i in range(twos))
        for base in bases
    )


def last_lines(text: str) -> str:
    return " | ".join(text.strip().splitlines()[-3:])


@contextmanager
def work_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="factor-bench-") as name:
        Path(name, "mfaktc.ini").write_text(MFAKTC_INI)
        yield Path(name)


def read_event(kind: str, command: list[str]) -> Event:
    """Runs a command and returns its first JSON line of the given kind."""
    with tempfile.TemporaryDirectory(prefix="factor-bench-") as folder:
        done = subprocess.run(
            command, cwd=folder, capture_output=True, text=True, timeout=TIMEOUT_SECONDS
        )
    if done.returncode == 0:
        for line in done.stdout.splitlines():
            event: Event = json.loads(line)
            if event.get("event") == kind:
                return event
    raise MeasurementError(f"no {kind} event, status {done.returncode}: {last_lines(done.stderr)}")


def time_classes(mfaktc: Path, job: Job, classes: int) -> float:
    """mfaktc's GHz-d/day over the first classes of a job. It flushes its output after each."""
    rates: list[float] = []
    output = ""
    with (
        work_folder() as folder,
        subprocess.Popen(
            [str(mfaktc), "-tf", *job.join(" ").split()],
            cwd=folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        ) as process,
    ):
        assert process.stdout
        watchdog = threading.Timer(TIMEOUT_SECONDS, process.kill)
        watchdog.start()
        try:
            for line in process.stdout:
                output += line
                if match := CLASS_LINE.match(line):
                    rates.append(float(match[1]))
                    if len(rates) == classes:
                        # Classes earn equal credit, so this is total credit over total time.
                        return statistics.harmonic_mean(rates)
        finally:
            watchdog.cancel()
            process.kill()  # On SIGTERM it would first finish another class.
    raise MeasurementError(f"ended after {len(rates)} of {classes} classes: {last_lines(output)}")


def read_factors(path: Path, jobs: list[Job]) -> set[tuple[int, int]]:
    """The prime factors within the jobs' levels; mfaktc also reports others that it meets."""
    results = [json.loads(line) for line in path.read_text().splitlines()]
    finished = [Job(r["exponent"], r["bitlo"], r["bithi"]) for r in results if r["rangecomplete"]]
    if len(finished) != len(jobs) or set(finished) != set(jobs):
        missing = len(set(jobs) - set(finished))
        raise MeasurementError(f"{len(results)} results for {len(jobs)} jobs, {missing} unfinished")
    return {
        (r["exponent"], q)
        for r in results
        for q in map(int, r.get("factors", ()))
        if r["bitlo"] < q.bit_length() <= r["bithi"] and is_prime(q)
    }


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def time_batch(command: list[str], jobs: list[Job]) -> Batch:
    """Times a whole process, start-up and self-tests included."""
    with work_folder() as folder:
        (folder / "worktodo.txt").write_text("".join(f"Factor={j.join(',')}\n" for j in jobs))
        # A file, because reading a line a class from a pipe would compete with the program.
        log = folder / "output.log"
        with log.open("w") as output:
            cpu_start, start = children_cpu_seconds(), time.monotonic()
            done = subprocess.run(
                command, cwd=folder, stdout=output, stderr=output, timeout=TIMEOUT_SECONDS
            )
            wall_seconds = time.monotonic() - start
            cpu_seconds = children_cpu_seconds() - cpu_start
        if done.returncode != 0:
            raise MeasurementError(f"status {done.returncode}: {last_lines(log.read_text())}")
        return Batch(wall_seconds, cpu_seconds, read_factors(folder / "results.json.txt", jobs))


def describe(event: Event) -> str:
    notes = [
        event["variant"],
        f"{event['memory_bytes'] / 2**20:.0f} MiB",
        f"host load {event['host_load']:.1%}",
    ]
    if "watts" in event:
        notes.append(f"{event['watts']:.0f} W")
    if "ghz_days_per_kwh" in event:
        notes.append(f"{event['ghz_days_per_kwh']:,.0f} GHz-d/kWh")
    return ", ".join(notes)


def print_row(label: str, figure: str, ratio: float | None, notes: str) -> None:
    times = f"{ratio:.2f}x" if ratio else ""
    print(f"  {label:<16}{figure:>10}{times:>8}  {notes}", flush=True)


@dataclass
class Table:
    warpsift: Path
    mfaktc: Path | None
    failed: bool = False

    def fail(self, label: str, reason: str) -> None:
        self.failed = True
        print_row(label, "FAILED", None, reason)

    def attempt(self, label: str, measure: Callable[..., T], *arguments: object) -> T | None:
        try:
            return measure(*arguments)
        except (MeasurementError, OSError, ValueError, subprocess.TimeoutExpired) as error:
            self.fail(label, str(error))
            return None

    def bench(self, label: str, *arguments: str) -> Event | None:
        options = ["--json", "-q", "--seconds", str(BENCH_SECONDS)]
        command = [str(self.warpsift), "bench", *arguments, *options]
        return self.attempt(label, read_event, "bench", command)

    def long_job(self, job: Job, classes: int) -> None:
        print(f"M{job.exponent}, {job.low_bits}..{job.high_bits} bits, GHz-d/day")
        rival = None
        if self.mfaktc and (
            rival := self.attempt("mfaktc", time_classes, self.mfaktc, job, classes)
        ):
            print_row("mfaktc", f"{rival:,.0f}", None, f"classes timed: {classes}")
        for label, backend, options in CONTENDERS:
            if event := self.bench(
                label, f"factor:{job.join(':')}", "--backend", backend, *options
            ):
                ratio = event["rate"] / rival if rival else None
                print_row(label, f"{event['rate']:,.0f}", ratio, describe(event))

    def short_jobs(self, count: int) -> None:
        low, high = SHORT_BITS
        print(f"{count} exponents from {SHORT_FIRST_EXPONENT:,}, {low}..{high} bits, seconds")
        exponents = filter(is_prime, itertools.count(SHORT_FIRST_EXPONENT))
        # The warm-up has an exponent of its own, so a compile per exponent would show in full.
        *jobs, warm_up = (Job(p, low, high) for p in itertools.islice(exponents, count + 1))
        command = [str(self.warpsift), "factor", "-q"]

        rival = ours = None
        if self.mfaktc and (rival := self.attempt("mfaktc", time_batch, [str(self.mfaktc)], jobs)):
            print_batch("mfaktc", rival, None)
        if self.attempt("warm-up", time_batch, command, [warm_up]) and (
            ours := self.attempt("warpsift", time_batch, command, jobs)
        ):
            print_batch("warpsift", ours, rival)
        if ours and rival:
            if ours.factors == rival.factors:
                print("  Both finished every exponent, and agree on the factors.")
            else:
                missed, extra = rival.factors - ours.factors, ours.factors - rival.factors
                self.fail("factors", f"only mfaktc: {sorted(missed)}, only ours: {sorted(extra)}")

    def one_core(self) -> None:
        print("M332192831, 75..76 bits, GHz-d/day on one core")
        gmp_loop = self.warpsift.with_name("gmp_loop")
        plain = None
        if not gmp_loop.exists():
            print_row("GMP loop", "-", None, f"there is no {gmp_loop}")
        elif plain := self.attempt("GMP loop", read_event, "gmp_loop", [str(gmp_loop)]):
            notes = f"{plain['tests_per_second']:,} tests/s, sieve to 2^{plain['depth']} not timed"
            print_row("GMP loop", f"{plain['rate']:.2f}", None, notes)
        if event := self.bench("warpsift", "factor", "--backend", "cpu", "--threads", "1"):
            ratio = event["rate"] / plain["rate"] if plain else None
            print_row("warpsift", f"{event['rate']:.2f}", ratio, event["variant"])


def print_batch(label: str, batch: Batch, rival: Batch | None) -> None:
    ratio = rival.wall_seconds / batch.wall_seconds if rival else None
    notes = f"{batch.cpu_seconds / batch.wall_seconds:.1%} of a core, factors: {len(batch.factors)}"
    print_row(label, f"{batch.wall_seconds:.2f}", ratio, notes)


def program(text: str) -> Path:
    if not (os.path.isfile(text) and os.access(text, os.X_OK)):
        raise argparse.ArgumentTypeError(f"{text} is not an executable file")
    return Path(text).absolute()


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"wanted 1 or more, found {text}")
    return int(text)


def part_list(text: str) -> list[str]:
    parts = text.split(",")
    if not set(parts) <= set(PARTS):
        raise argparse.ArgumentTypeError(f"wanted some of {','.join(PARTS)}, found {text}")
    return parts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("warpsift", type=program, metavar="WARPSIFT")
    add("--mfaktc", type=program, metavar="BINARY", help="the rival; without it, no ratios")
    add("--only", type=part_list, default=PARTS, metavar="PART,...", help=", ".join(PARTS))
    add("--classes-last", type=positive, default=3, metavar="N", help="classes of 79..80 (3)")
    add("--short-count", type=positive, default=100, metavar="N", help="short jobs (100)")
    args = parser.parse_args()

    table = Table(args.warpsift, args.mfaktc)
    with tempfile.TemporaryDirectory(prefix="factor-cache-") as cache:
        os.environ["WARPSIFT_CACHE_DIR"] = cache
        if "headline" in args.only:
            table.long_job(Job(130000001, 75, 76), 20)
        if "jobs" in args.only:
            table.long_job(Job(332192831, 75, 76), 20)
            table.long_job(Job(130000001, 79, 80), args.classes_last)
        if "short" in args.only:
            table.short_jobs(args.short_count)
        if "cpu" in args.only:
            table.one_core()
    return int(table.failed)


if __name__ == "__main__":
    sys.exit(main())
