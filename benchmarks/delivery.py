"""How punctual and how fast the worker is, as the fake X sees it."""

import random
import time
from datetime import UTC, datetime
from statistics import median

from benchmarks.joining import connected_accounts, in_own_process, join, oauth_settings
from benchmarks.table import Row, percentile
from tests.support.fake_x import FakeX
from tests.support.postgres import postgres_server
from tests.support.processes import Installation, wait_for

WORKERS, X_SECONDS = 8, 0.2
_BATCH = 10_000


def punctuality():
    late, scheduler = in_own_process(_lateness, 0)
    p99 = percentile(late, 0.99)
    yield Row(
        "Due time to first byte at X, 200 drafts over 10 accounts in a minute",
        f"p99 {p99:.3f} s (median {median(late):.3f} s)",
        "p99 under 0.5 s",
        p99 < 0.5,
        f"django-q2's own scheduler: up to {max(scheduler):.0f} s",
    )
    crowded = percentile(in_own_process(_lateness, 1_000_000)[0], 0.99)
    yield Row(
        "The same with 1,000,000 drafts waiting",
        f"p99 {crowded:.3f} s, {crowded / p99:.2f} times",
        "p99 under 0.25 s",
        crowded < 0.25,
        "the row above",
    )


def throughput():
    with postgres_server() as server:
        rate = in_own_process(_rate, server)
    most = WORKERS / X_SECONDS
    yield Row(
        "1,000 drafts due at once over 50 accounts, X answering in 200 ms, 8 workers, PostgreSQL",
        f"{rate:.1f} a second, {rate / most:.0%}",
        "at least 80%",
        rate >= 0.8 * most,
        f"the workers allow {most:.0f} a second",
    )


def _schedule(accounts, due_times):
    """Returns each draft's due time by its text."""
    from social.contract.actors import system
    from social.contract.content import Content
    from social.workflow.drafts import writing

    due = {f"Post {number}": at for number, at in enumerate(due_times)}
    for number, (text, at) in enumerate(due.items()):
        when = datetime.fromtimestamp(at, UTC) if at else None
        writing.create(
            system("bench"), accounts[number % len(accounts)], Content.of(text), when=when, submit=True
        )
    return due


def _add_waiting(accounts, number):
    from social.models import Draft, Part

    start = time.time() + 86400

    def draft(index):
        at = datetime.fromtimestamp(start + 30 * index, UTC)
        times = {"scheduled_for": at, "due_at": at, "wake_at": at}
        hashes = dict.fromkeys(("repeat_hash", "words_hash", "texts_hash"), index)
        return Draft(account=accounts[index % len(accounts)], state="scheduled", **hashes, **times)

    for first in range(0, number, _BATCH):
        drafts = Draft.objects.bulk_create(map(draft, range(first, min(first + _BATCH, number))))
        Part.objects.bulk_create(Part(draft=each, index=0, text=f"Waiting {each.pk}") for each in drafts)


def _lateness(waiting):
    with FakeX() as x, Installation(database_server="", **oauth_settings(x)) as desk:
        join(desk)
        from django_q.models import Schedule

        accounts = connected_accounts(x, 10)
        _add_waiting(accounts, waiting)
        desk.qcluster()
        start, chance = time.time() + 15, random.Random(1)
        due = _schedule(accounts, sorted(start + chance.uniform(0, 60) for _ in range(200)))
        # The baseline's tasks each make a folder, whose time tells when they ran.
        marks = {desk.folder / f"ran-{step}": start + 2 * step for step in range(15)}
        for path, at in marks.items():
            Schedule.objects.create(
                func="os.mkdir", args=repr(str(path)), next_run=datetime.fromtimestamp(at, UTC)
            )
        time.sleep(start + 61 - time.time())
        wait_for(lambda: len(x.posts) == len(due) and all(path.exists() for path in marks), "every post")
        late = [call.arrived_at - due[call.json["text"]] for call in x.calls("POST", "/2/tweets")]
        return late, [path.stat().st_mtime - at for path, at in marks.items()]


def _rate(server):
    with (
        FakeX(latency=X_SECONDS) as x,
        Installation(database_server=server, POSTDESK_WORKERS=WORKERS, **oauth_settings(x)) as desk,
    ):
        desk.env["POSTDESK_CATCH_UP_SECONDS"] = "0"  # on a slow machine, the end of the line is overdue
        join(desk)
        accounts = connected_accounts(x, 50)
        desk.qcluster()
        start = time.time() + 30
        due = _schedule(accounts, [start] * 1000)
        time.sleep(start - time.time())
        wait_for(lambda: len(x.posts) == len(due), "every post")
        return len(due) / (x.requests[-1].arrived_at + X_SECONDS - start)
