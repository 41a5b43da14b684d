import threading
from dataclasses import replace
from datetime import timedelta

import pytest
from django.db import transaction

from social.contract.actors import system
from social.contract.errors import Code
from social.models import Event
from social.workflow.accounts import creation
from social.workflow.core import audit
from social.workflow.events import feed
from tests.support.drafts import in_thread, refused, submitted, together

READER = system("reader")


def happen(account, name="someone"):
    audit.record(system(name), "pause", account)


def now():
    return feed.read(READER, "").cursor


def actors(page):
    return [event["actor"].removeprefix("system:") for event in page.events]


def test_it_starts_from_now_and_a_cursor_can_be_read_again(sandbox, agent):
    happen(sandbox)
    start = feed.read(agent, "")
    draft = submitted(agent, sandbox, "Hi", sensitive=True)
    page = feed.read(agent, start.cursor)
    (event,) = page.events
    assert start.events == feed.read(agent, page.cursor).events == []
    assert feed.read(agent, start.cursor) == page
    assert event == {
        "id": page.position,
        "type": "draft.submitted",
        "at": event["at"],
        "account": "sandbox",
        "draft_id": draft.pk,
        "actor": "agent:writer",
    }


def test_an_agent_pages_through_its_own_accounts_only(sandbox, agent, monkeypatch):
    monkeypatch.setattr(feed, "PAGE", 2)
    monkeypatch.setattr(feed, "_SCAN", 3)
    other, start = creation.create_sandbox(READER, "other"), now()
    for name in "abc":
        happen(sandbox, name)
        for _ in range(4):
            happen(other)
    agent = replace(agent, account_ids=frozenset([sandbox.pk]))
    first = feed.read(agent, start)
    second = feed.read(agent, first.cursor)
    assert (actors(first), first.has_more, actors(second), second.has_more) == (
        ["a", "b"],
        True,
        ["c"],
        False,
    )
    assert second.cursor == now()


@pytest.mark.parametrize("cursor", ["7", "abc", "-1-0", "1-ff\n", "9" * 30 + "-0", "1-\0"])
def test_a_malformed_cursor_is_named(db, cursor):
    with refused(Code.INVALID_INPUT, "is not a cursor"):
        feed.read(READER, cursor)


def test_after_a_restore_only_a_cursor_from_before_the_backup_works(sandbox):
    happen(sandbox)
    saved = now()
    with transaction.atomic():
        happen(sandbox)
        lost = now()
        transaction.set_rollback(True)
    for _ in range(3):  # ahead of the feed, level with it, and behind it
        with refused(Code.INVALID_INPUT, "before a restore"):
            feed.read(READER, lost)
        happen(sandbox, "since")
    assert actors(feed.read(READER, saved)) == ["since"] * 3


def test_pruning_refuses_only_a_cursor_that_would_miss_something(clock, sandbox):
    cursors = [now()]
    for _ in range(2):
        happen(sandbox)
        cursors.append(now())
    clock.shift(timedelta(days=feed.KEPT_DAYS + 1))
    feed.remove_old()
    happen(sandbox, "recent")
    feed.remove_old()
    for cursor in cursors[:2]:
        with refused(Code.INVALID_INPUT, "too old"):
            feed.read(READER, cursor)
    assert (actors(feed.read(READER, cursors[2])), Event.objects.count()) == (["recent"], 2)


@pytest.mark.postgresql
def test_an_event_that_commits_after_a_later_one_is_not_passed_by(transactional_db, sandbox):
    start, written, may_commit = now(), threading.Event(), threading.Event()

    @transaction.atomic
    def slowly():
        happen(sandbox, "slow")
        written.set()
        assert may_commit.wait(30)

    slow = in_thread(slowly)
    assert written.wait(30)
    happen(sandbox, "quick")
    first = feed.read(READER, start)
    may_commit.set()
    slow.result(30)
    assert list(Event.objects.order_by("pk").values_list("actor", flat=True)) == [
        "system:slow",
        "system:quick",
    ]
    assert (actors(first), actors(feed.read(READER, first.cursor))) == (["quick"], ["slow"])


def test_readers_beside_writers_all_get_every_event_once_in_one_order(transactional_db, sandbox):
    start, finished = now(), []

    def write(name):
        try:
            for number in range(15):
                with transaction.atomic():
                    happen(sandbox, f"{name}{number}")
        finally:
            finished.append(name)

    def read():
        cursor, seen, last = start, [], False
        while not last:
            last = len(finished) == 4
            page = feed.read(READER, cursor)
            cursor, seen = page.cursor, seen + actors(page)
        return seen

    one, two, *_ = together(read, read, *(lambda name=name: write(name) for name in "abcd"))
    assert one == two
    assert sorted(one) == sorted(f"{name}{number}" for name in "abcd" for number in range(15))
