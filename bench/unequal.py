#!/usr/bin/env python3
"""How far apart devices of unequal speed finish one search. Exits with 1 if it is over 5%.

Devices are numbered as `warpsift devices` lists them. With no GPU, POCL_DEVICES='pthread pthread'
gives two beside the CPU. The spread is the time from the first device's last work to the end of the
search, over the whole time. A device whose least unit is longer than that is right to stop early,
and is shown but not counted.
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path

LIMIT = 0.05


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("warpsift", type=Path, help="finish_times is looked for beside it")
    parser.add_argument("-d", "--devices", default="0,1", help="as 0,1 for a GPU and the CPU")
    parser.add_argument("--workload", default="scrypt", help="as for `warpsift bench`")
    parser.add_argument("--seconds", type=float, default=12, help="of the timed search")
    parser.add_argument("--fault", help="WARPSIFT_FAULT, as slow:100@1")
    args = parser.parse_args()
    program = args.warpsift.absolute().with_name("finish_times")
    if not program.is_file():
        parser.error(f"there is no {program}; `make test` or `make bundle` builds it")

    command = [str(program), args.devices, args.workload, str(args.seconds)]
    env = os.environ | ({"WARPSIFT_FAULT": args.fault} if args.fault else {})
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, env=env)
    if done.returncode != 0:
        sys.exit(done.returncode)
    devices = [json.loads(line) for line in done.stdout.splitlines()]
    end = max(device["finished"] for device in devices)
    spread = 0.0
    print(f"{'Device':10} {'Items/s':>10} {'Least unit':>11} {'Finished':>10} {'Early':>7}")
    for device in devices:
        if device["rate"] == 0:
            sys.exit(f"device {device['id']} failed, or did no work")
        lead, least = (end - device["finished"]) / end, device["grain"] / device["rate"]
        is_counted = lead <= LIMIT or lead * end > least
        spread = max(spread, lead * is_counted)
        print(
            f"{device['backend']:7} {device['id']:<2} {device['rate']:10.3g} {least:9.3f} s "
            f"{device['finished']:8.3f} s {lead:7.2%}{' ' if is_counted else '*'} {device['name']}"
        )
    rates = [device["rate"] for device in devices]
    print(f"{args.workload}, speeds 1:{max(rates) / min(rates):.3g}: a spread of {spread:.2%}")
    sys.exit(spread > LIMIT)


if __name__ == "__main__":
    main()
