"""One chaos run on one network and one database. It needs a process of its own."""

import sys
import time
from contextlib import suppress

from django.db import OperationalError

from benchmarks.chaos.callers import Callers
from benchmarks.chaos.counts import ENOUGH_FOR_A_SHARE, Counts
from benchmarks.chaos.mayhem import Mayhem
from benchmarks.chaos.stages.base import TIMEOUT
from benchmarks.joining import join
from tests.support.processes import ROOT, Installation

MOST_ACCOUNTS, DRAFTS_AN_ACCOUNT = 10, 3
DRAFTS_AN_IMMEDIATE_POST = 8
# As shares of all posts.
BACKUP_AT, RESTORE_AT = 0.4, 0.55
# With no draft finished for this long, the rest count as stuck.
PATIENCE = 120
SHORT_WAITS = {
    "POSTDESK_X_TIMEOUT": TIMEOUT,
    "POSTDESK_DAILY_POST_LIMIT": 0,
    "POSTDESK_SETTLE_SECONDS": 0.4,
    "POSTDESK_RETRY_SECONDS": 0.1,
    "POSTDESK_CATCH_UP_SECONDS": 0,
    "POSTDESK_HEARTBEAT_SECONDS": 1,
    "POSTDESK_BREAKER_WINDOW_SECONDS": 5,
    "POSTDESK_BREAKER_OPEN_SECONDS": 1,
}


def run(make_stage, database_server, drafts, kills, seed, broken=None):
    """`broken` names a module of this package that takes the place of `manage.py`."""
    counts = Counts(kills_wanted=kills)
    program = [sys.executable, "-m", f"benchmarks.chaos.{broken}"] if broken else None
    with (
        make_stage(counts, seed) as stage,
        Installation(database_server=database_server, program=program) as installation,
    ):
        counts.deletes_wanted = bool(stage.late_or_deleted) and drafts >= 2 * ENOUGH_FOR_A_SHARE
        settings = stage.settings | SHORT_WAITS | {"PYTHONPATH": ROOT, "POSTDESK_LOG_LEVEL": "error"}
        settings["DJANGO_SETTINGS_MODULE"] = "config.settings"
        installation.env |= {name: str(value) for name, value in settings.items()}
        join(installation)
        from benchmarks.chaos.desk import Desk

        desk = Desk(stage, counts, stage.connect(min(MOST_ACCOUNTS, drafts // DRAFTS_AN_ACCOUNT + 1)))
        parts = desk.write(drafts, seed)
        calls = desk.immediate_calls(drafts // DRAFTS_AN_IMMEDIATE_POST, seed)
        callers = Callers(installation, stage.tool, calls)
        started = time.monotonic()
        mayhem = Mayhem(installation, stage, counts, seed, parts, callers)
        callers.start()
        _run_until(lambda: mayhem.progress >= BACKUP_AT, desk, mayhem)
        _restore_midway(installation, desk, mayhem, callers)
        _run_until(
            lambda: (callers.done or not callers.is_alive()) and not desk.unfinished().exists(), desk, mayhem
        )
        counts.calls_left, callers.ended = not (callers.done and callers.is_alive()), True
        mayhem.stop_clusters()
        stage.let_late_requests_arrive()
        counts.seconds = round(time.monotonic() - started)
        desk.check()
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

    desk.stage.is_after_backup = True
    restoring.back_up(installation)
    approved_then, to_edit_then = dict(desk.approved), list(desk.to_edit)
    desk.post_the_words_of_unsubmitted_drafts()
    _run_until(lambda: mayhem.progress >= RESTORE_AT, desk, mayhem)
    callers.disconnect()
    with callers.turn:
        callers.disconnect()
        mayhem.stop_clusters()
        desk.stage.let_late_requests_arrive()  # no request outlasts a restore
        restoring.restore(installation)
        desk.stage.is_after_backup = False
        callers.repeat_everything()
    # A restore also takes back the edits made since, so those drafts are approved again.
    desk.approved, desk.to_edit = approved_then, to_edit_then
    desk.counts.restores += 1
