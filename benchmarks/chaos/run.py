"""One chaos run on one database. It needs a process of its own."""

import sys
import time

from benchmarks.chaos.counts import Counts
from benchmarks.chaos.mayhem import TIMEOUT, Mayhem
from benchmarks.joining import connected_accounts, join, oauth_settings
from tests.support.fake_x import FakeX
from tests.support.processes import ROOT, Installation

ACCOUNTS = 20
# With no draft finished for this long, the rest count as stuck.
PATIENCE = 120
SHORT_WAITS = {
    "POSTDESK_X_TIMEOUT": TIMEOUT,
    "POSTDESK_SETTLE_SECONDS": 0.4,
    "POSTDESK_RETRY_SECONDS": 0.1,
    "POSTDESK_CATCH_UP_SECONDS": 0,
    "POSTDESK_HEARTBEAT_SECONDS": 1,
    "POSTDESK_BREAKER_WINDOW_SECONDS": 5,
    "POSTDESK_BREAKER_OPEN_SECONDS": 1,
}


def run(database_server, drafts, kills, seed, without_claim=False):
    counts = Counts(kills_wanted=kills)
    program = [sys.executable, "-m", "benchmarks.chaos.without_claim"] if without_claim else None
    with (
        FakeX(accept_duplicates=True, latency=0.02) as x,
        Installation(database_server=database_server, program=program) as installation,
    ):
        settings = oauth_settings(x) | SHORT_WAITS | {"POSTDESK_REVIEW_MODE": "all", "PYTHONPATH": ROOT}
        settings["DJANGO_SETTINGS_MODULE"] = "config.settings"
        installation.env |= {name: str(value) for name, value in settings.items()}
        join(installation)
        from benchmarks.chaos.desk import Desk

        desk = Desk(x, counts)
        parts = desk.write(connected_accounts(x, ACCOUNTS), drafts, seed)
        started = progress_at = time.monotonic()
        mayhem = Mayhem(installation, x, counts, seed, parts)
        left = desk.unfinished().count()
        while left and time.monotonic() < progress_at + PATIENCE:
            time.sleep(0.25)
            mayhem.restart_the_dead()
            desk.race_the_workers()
            desk.step_in()
            if (now_left := desk.unfinished().count()) < left:
                left, progress_at = now_left, time.monotonic()
        x.on_request = None
        for cluster in mayhem.clusters:
            cluster.kill_all()
        counts.seconds = round(time.monotonic() - started)
        desk.check()
    return counts
