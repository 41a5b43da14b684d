import argparse
import sys
from contextlib import nullcontext

from benchmarks.chaos.run import run
from benchmarks.joining import in_own_process
from tests.support.postgres import postgres_server

DATABASES = ("sqlite", "postgresql")


def main():
    parser = argparse.ArgumentParser(prog="make chaos")
    parser.add_argument("--drafts", type=int, default=200)
    parser.add_argument("--kills", type=int, default=12)
    parser.add_argument("--seed", type=int, nargs="+", default=[1, 2, 3, 4, 5])
    parser.add_argument("--database", choices=DATABASES, help="default: both")
    parser.add_argument("--without-claim", action="store_true", help="show that the run can fail")
    options = parser.parse_args()
    failed = False
    for database in [options.database] if options.database else DATABASES:
        with postgres_server() if database == "postgresql" else nullcontext("") as server:
            for seed in options.seed:
                counts = in_own_process(
                    run, server, options.drafts, options.kills, seed, options.without_claim
                )
                print(f"\n{database}, seed {seed}\n{counts}", flush=True)
                failed |= bool(counts.failures())
    sys.exit(failed)


if __name__ == "__main__":
    main()
