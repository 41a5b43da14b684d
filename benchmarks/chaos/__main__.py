import argparse
import sys
from contextlib import nullcontext
from itertools import product

from benchmarks.chaos.run import run
from benchmarks.chaos.stages import STAGES
from benchmarks.joining import in_own_process
from tests.support.postgres import postgres_server

DATABASES = ("sqlite", "postgresql")


def main():
    parser = argparse.ArgumentParser(prog="make chaos")
    parser.add_argument("--drafts", type=int, default=200)
    parser.add_argument("--kills", type=int, default=12)
    parser.add_argument("--seed", type=int, nargs="+", default=[1, 2, 3, 4, 5])
    parser.add_argument("--database", choices=DATABASES, help="default: both")
    parser.add_argument("--network", choices=STAGES, nargs="+", default=list(STAGES), help="default: all")
    broken = parser.add_mutually_exclusive_group()
    for name, where in (("without_claim", "X"), ("fresh_keys", "Bluesky and Mastodon")):
        flag, why = f"--{name.replace('_', '-')}", f"show that the run can fail on {where}"
        broken.add_argument(flag, dest="broken", action="store_const", const=name, help=why)
    options = parser.parse_args()
    failed = False
    for database in [options.database] if options.database else DATABASES:
        with postgres_server() if database == "postgresql" else nullcontext("") as server:
            for network, seed in product(options.network, options.seed):
                counts = in_own_process(
                    run, STAGES[network], server, options.drafts, options.kills, seed, options.broken
                )
                print(f"\n{network}, {database}, seed {seed}\n{counts}", flush=True)
                failed |= bool(counts.failures())
    sys.exit(failed)


if __name__ == "__main__":
    main()
