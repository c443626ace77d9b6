#!/usr/bin/env python3
"""The cpu back end's sort beside NumPy's, on the same keys in one run.

Prints millions of keys a second, from the best of a few runs, and checks each of our results
against NumPy's. Values are the keys' 32-bit indices, so sorting pairs does an argsort's work.
"""

# mypy: disable-error-code="import-not-found"

import argparse
import ctypes
import os
import sys
import time
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]

BACKEND_CPU = 3
ASCENDING = 0
TYPES = {"uint32": 0, "uint64": 2}
KEYS = ("random", "sorted", "reversed", "constant", "low-entropy")
COLUMNS = ("ws_sort", "all threads", "np.sort", "stable", "ws_sort_pairs", "all threads", "argsort")


class Sorter:
    """The host queue of a context of its own, on that many threads or else all."""

    def __init__(self, path: str, threads: int | None) -> None:
        self.library = ctypes.CDLL(path)
        self.library.ws_context_create.restype = ctypes.c_void_p
        self.library.ws_host_queue.restype = ctypes.c_void_p
        self.library.ws_last_error.restype = ctypes.c_char_p
        os.environ["WARPSIFT_PRIMITIVES"] = f"threads={threads}" if threads else ""
        self.context = ctypes.c_void_p(self.library.ws_context_create())
        self.check(self.library.ws_use_devices(self.context, BACKEND_CPU, None, ctypes.c_size_t(0)))
        self.queue = ctypes.c_void_p(self.library.ws_host_queue(self.context))

    def check(self, status: int) -> None:
        if status:
            sys.exit(self.library.ws_last_error(self.context).decode())

    def sort(self, *arrays: Array) -> None:
        """Sorts keys, or keys and values."""
        call = self.library.ws_sort if len(arrays) == 1 else self.library.ws_sort_pairs
        pointers = [ctypes.c_void_p(array.ctypes.data) for array in arrays]
        types = [TYPES[array.dtype.name] for array in arrays]
        self.check(call(self.queue, *pointers, ctypes.c_uint64(arrays[0].size), *types, ASCENDING))


def make_keys(kind: str, dtype: str, count: int) -> Array:
    rng = np.random.default_rng(1)

    def draw() -> Array:
        return np.frombuffer(rng.bytes(count * np.dtype(dtype).itemsize), dtype)

    keys = draw()
    if kind == "constant":
        return np.full(count, keys[0])
    if kind == "low-entropy":  # one bit in 16 is set
        keys = keys & draw() & draw() & draw()
    if kind in ("sorted", "reversed"):
        return np.sort(keys)[:: 1 if kind == "sorted" else -1].copy()
    return keys


def measure(
    keys: Array, sorters: list[Sorter], runs: int, clock: Callable[[], float]
) -> list[float]:
    """The rates of COLUMNS."""
    order = np.argsort(keys, kind="stable")
    indices = np.arange(keys.size, dtype=np.uint32)

    def rate(run: Callable[..., object], *inputs: Array, check: bool = False) -> float:
        best = float("inf")
        for _ in range(runs):
            copies = [array.copy() for array in inputs]
            start = clock()
            run(*copies)
            best = min(best, clock() - start)
        for result, array in zip(copies, inputs, strict=True):
            if check and not np.array_equal(result, array[order]):
                sys.exit("the result differs from NumPy's")
        return len(keys) / best / 1e6

    return [
        *(rate(sorter.sort, keys, check=True) for sorter in sorters),
        rate(lambda own: own.sort(), keys),
        rate(lambda own: own.sort(kind="stable"), keys),
        *(rate(sorter.sort, keys, indices, check=True) for sorter in sorters),
        rate(lambda own: own.argsort(kind="stable"), keys),
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", help="the path of libwarpsift-core.so")
    parser.add_argument("--log2", type=int, default=24, help="of the number of keys")
    parser.add_argument("--keys", nargs="+", choices=KEYS, default=KEYS[:1])
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--cpu-time", action="store_true", help="in place of wall time")
    args = parser.parse_args()
    if args.runs < 1 or not 0 <= args.log2 <= 32:
        parser.error("--runs must be at least 1, and --log2 from 0 to 32")
    sorters = [Sorter(os.path.abspath(args.library), threads) for threads in (1, None)]
    clock = time.process_time if args.cpu_time else time.perf_counter
    processors = len(os.sched_getaffinity(0))
    print(
        f"2^{args.log2} keys, M keys/s; NumPy {np.__version__}; one thread, or all {processors}\n"
    )
    print("| Keys | " + " | ".join(COLUMNS) + " |\n" + "| --- " * (len(COLUMNS) + 1) + "|")
    for kind in args.keys:
        for dtype in TYPES:
            rates = measure(make_keys(kind, dtype, 1 << args.log2), sorters, args.runs, clock)
            print(f"| {dtype}, {kind} |" + "".join(f" {rate:.1f} |" for rate in rates), flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
