"""One chaos run on one database. It needs a process of its own."""

import sys
import time
from contextlib import suppress

from django.db import OperationalError

from benchmarks.chaos.callers import Callers
from benchmarks.chaos.counts import Counts
from benchmarks.chaos.mayhem import TIMEOUT, Mayhem
from benchmarks.joining import connected_accounts, join, oauth_settings
from tests.support.fake_x import FakeX
from tests.support.processes import ROOT, Installation

ACCOUNTS = 10
DRAFTS_AN_IMMEDIATE_POST = 8
# As shares of all posts.
BACKUP_AT, RESTORE_AT = 0.4, 0.55
CLOCK_OFFSETS = (-90, -45, 45, 90)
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
    counts = Counts(kills_wanted=kills, clock_offset=CLOCK_OFFSETS[seed % len(CLOCK_OFFSETS)])
    program = [sys.executable, "-m", "benchmarks.chaos.without_claim"] if without_claim else None
    with (
        FakeX(accept_duplicates=True, latency=0.02) as x,
        Installation(database_server=database_server, program=program) as installation,
    ):
        x.clock_offset = counts.clock_offset
        settings = oauth_settings(x) | SHORT_WAITS | {"PYTHONPATH": ROOT, "POSTDESK_LOG_LEVEL": "error"}
        settings["DJANGO_SETTINGS_MODULE"] = "config.settings"
        installation.env |= {name: str(value) for name, value in settings.items()}
        join(installation)
        from benchmarks.chaos.desk import Desk

        desk = Desk(x, counts, connected_accounts(x, ACCOUNTS))
        parts = desk.write(drafts, seed)
        callers = Callers(installation, desk.immediate_calls(drafts // DRAFTS_AN_IMMEDIATE_POST, seed))
        started = time.monotonic()
        mayhem = Mayhem(installation, x, counts, seed, parts, callers)
        callers.start()
        _run_until(lambda: mayhem.progress >= BACKUP_AT, desk, mayhem)
        _restore_midway(installation, desk, mayhem, callers)
        _run_until(lambda: callers.done and not desk.unfinished().exists(), desk, mayhem)
        x.on_request, callers.ended = None, True
        mayhem.stop_clusters()
        counts.seconds = round(time.monotonic() - started)
        desk.check(mayhem.bill)
    return counts


def _run_until(is_done, desk, mayhem):
    fewest, progress_at = float("inf"), time.monotonic()
    while not is_done() and time.monotonic() < progress_at + PATIENCE:
        time.sleep(0.25)
        mayhem.restart_the_dead()
        mayhem.freeze_if_due()
        desk.post_by_hand()
        with suppress(OperationalError):  # a frozen process holds a lock
            desk.race_the_workers()
            desk.step_in()
        if (left := desk.unfinished().count()) < fewest:
            fewest, progress_at = left, time.monotonic()


def _restore_midway(installation, desk, mayhem, callers):
    from benchmarks.chaos import restoring

    restoring.back_up(installation)
    approved_then, to_edit_then = dict(desk.approved), list(desk.to_edit)
    desk.post_the_words_of_unsubmitted_drafts()
    _run_until(lambda: mayhem.progress >= RESTORE_AT, desk, mayhem)
    callers.disconnect()
    with callers.turn:
        callers.disconnect()
        mayhem.stop_clusters()
        restoring.restore(installation)
        callers.repeat_everything()
    # A restore also takes back the edits made since, so those drafts are approved again.
    desk.approved, desk.to_edit = approved_then, to_edit_then
    desk.counts.restores += 1
