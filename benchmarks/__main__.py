"""`make bench`: every target, with its baseline. Run it on a machine that is doing nothing else."""

import argparse
import os
import platform
import sys

from benchmarks import agent_calls, counting, delivery, pages, serving, waiting
from benchmarks.table import HEADER

BENCHMARKS = {
    "punctuality": delivery.punctuality,
    "throughput": delivery.throughput,
    "agent-calls": agent_calls.measure,
    "waiting": waiting.measure,
    "counting": counting.measure,
    "pages": pages.measure,
    "idle": serving.idle,
    "soak": serving.soak,
}


def main():
    parser = argparse.ArgumentParser(prog="make bench")
    parser.add_argument(
        "names", nargs="*", metavar="NAME", help=f"any of {', '.join(BENCHMARKS)}; default all"
    )
    names = parser.parse_args().names or list(BENCHMARKS)
    if unknown := set(names) - set(BENCHMARKS):
        parser.error(f"there is no benchmark {unknown.pop()}; choose from {', '.join(BENCHMARKS)}")
    machine = f"{os.cpu_count()} cores, {platform.system()} {platform.machine()}"
    print(f"{machine}, Python {platform.python_version()}")
    print(f"\n{HEADER}", flush=True)
    missed = False
    for name in names:
        for row in BENCHMARKS[name]():
            print(row, flush=True)
            missed |= not row.met
    sys.exit(missed)


if __name__ == "__main__":
    main()
