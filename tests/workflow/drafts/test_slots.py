from datetime import UTC, datetime, time

import pytest

from social.contract.content import Content
from social.contract.errors import PostdeskError
from social.models import Draft, Slot
from social.workflow.drafts import review, scheduling, slots, writing
from tests.support.drafts import configure, later, together

SATURDAY, SUNDAY = 5, 6


def weekly(account, clock, *weekdays):
    configure(account, time_zone="Europe/Berlin")
    Slot.objects.bulk_create(Slot(account=account, weekday=day, time=clock) for day in weekdays)


def queue(actor, account, text="Hello"):
    return writing.create(actor, account, Content.of(text), when="next_slot")


def utc(*parts):
    return datetime(*parts, tzinfo=UTC)


def test_a_six_o_clock_slot_stays_at_six_when_the_clocks_go_back(author, sandbox, clock):
    clock.move_to(utc(2027, 10, 29))
    weekly(sandbox, time(6), SATURDAY, SUNDAY)
    assert [queue(author, sandbox).scheduled_for for _ in range(2)] == [
        utc(2027, 10, 30, 4),
        utc(2027, 10, 31, 5),
    ]


@pytest.mark.parametrize(
    ("start", "first", "second"),
    [
        (utc(2027, 3, 27), utc(2027, 3, 28, 1, 30), utc(2027, 4, 4, 0, 30)),
        (utc(2027, 10, 30), utc(2027, 10, 31, 0, 30), utc(2027, 11, 7, 1, 30)),
    ],
)
def test_a_skipped_or_repeated_slot_is_offered_once(author, sandbox, clock, start, first, second):
    clock.move_to(start)
    weekly(sandbox, time(2, 30), SUNDAY)
    assert [queue(author, sandbox).scheduled_for for _ in range(2)] == [first, second]


def test_a_cancelled_draft_frees_its_slot(author, sandbox, clock):
    weekly(sandbox, time(6), SUNDAY)
    draft = queue(author, sandbox)
    assert slots.free_between([sandbox], later(days=-30), later(days=7)) == []
    review.cancel(author, draft.pk)
    assert [slot.at for slot in slots.free_between([sandbox], later(days=-30), later(days=7))] == [
        draft.due_at
    ]


@pytest.mark.django_db(transaction=True)
def test_drafts_that_ask_for_the_next_slot_at_once_each_get_their_own(author, sandbox):
    weekly(sandbox, time(6), SATURDAY, SUNDAY)
    waiting = [writing.create(author, sandbox, Content.of("Waiting")) for _ in range(3)]
    together(
        *[lambda: queue(author, sandbox)] * 3,
        *(lambda draft=draft: scheduling.schedule(author, draft.pk, "next_slot") for draft in waiting),
    )
    assert len(set(Draft.objects.filter(in_slot=True).values_list("scheduled_for"))) == 6


@pytest.mark.django_db(transaction=True)
def test_of_drafts_dropped_on_one_slot_at_once_only_one_gets_it(author, sandbox):
    weekly(sandbox, time(6), SUNDAY)
    at = slots.free_between([sandbox], later(days=1), later(days=9))[0].at
    drafts = [writing.create(author, sandbox, Content.of("Hello")) for _ in range(4)]
    results = together(*(lambda draft=draft: slots.take(author, draft.pk, at) for draft in drafts))
    assert sum(isinstance(result, PostdeskError) for result in results) == 3
    assert Draft.objects.filter(scheduled_for=at, in_slot=True).count() == 1
