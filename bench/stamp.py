#!/usr/bin/env python3
"""One thread of the cpu back end's SHA-1 stamp search beside hashcash, taking turns in one run.

Prints millions of tries a second. Ours is timed with all of its checks, and hashcash's figure is
what its own `-s` measures on the core that it picks.
"""

import argparse
import json
import subprocess


def our_rate(warpsift: str) -> float:
    command = [warpsift, "bench", "stamp:sha1", "--backend", "cpu", "--threads", "1"]
    output = subprocess.check_output([*command, "--seconds", "1", "--json", "-q"])
    return float(json.loads(output)["rate"])


def its_rate(hashcash: str) -> float:
    return float(subprocess.check_output([hashcash, "-sq"]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("warpsift", help="the path of our command")
    parser.add_argument("hashcash", help="the path of hashcash")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    print(f"{'warpsift':>10}{'hashcash':>10}{'ratio':>8}")
    for _ in range(args.rounds):
        ours, its = our_rate(args.warpsift), its_rate(args.hashcash)
        print(f"{ours / 1e6:10.1f}{its / 1e6:10.2f}{ours / its:8.1f}")


if __name__ == "__main__":
    main()
