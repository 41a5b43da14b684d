"""Roundabout ways to the same post twice."""

from contextlib import suppress
from datetime import time
from functools import partial

import pytest
from django.db.migrations.loader import MigrationLoader

from social.contract.actors import Profile
from social.contract.content import Content, PartContent, Poll
from social.contract.errors import PostdeskError
from social.kernel.fingerprint import repeat_hash
from social.models import Draft, Part, Slot, Veto
from social.workflow.delivery import immediate, settling
from social.workflow.drafts import describing, forecasts, review, scheduling, writing
from social.workflow.imports import saving
from tests.admin.editorial.pages import do, page_of
from tests.support.drafts import (
    CREATE,
    fresh,
    later,
    refused,
    run_for,
    submitted,
    texts_on,
    together,
)
from tests.support.fake_x import Drop, Late, answers
from tests.support.staff import client_of
from tests.support.worker import work

pytestmark = pytest.mark.usefixtures("clock")

ALL_LOOKS = 200


def test_a_failed_post_whose_retry_went_out_cannot_be_resumed(agent, account, x, clock):
    x.accept_duplicates = True
    x.fail(*CREATE, answers.rate_limited(reset_in=60))
    with refused("rate_limited") as caught:
        immediate.post_now(agent, account, Content.of("Hello"), idempotency_key="k")
    clock.shift(61)
    immediate.post_now(agent, account, Content.of("Hello"), idempotency_key="k")
    clock.shift(11 * 60)
    with suppress(PostdeskError):
        scheduling.resume(agent, caught.value.data["draft_id"])
    work()
    assert texts_on(x) == ["Hello"]


@pytest.fixture
def cancelled_in_doubt(agent, account, reviewer, x, clock):
    x.accept_duplicates = True
    x.fail(*CREATE, Late(1000, then=Drop()))
    with refused("outcome_unknown"):
        immediate.post_now(agent, account, Content.of("Hello"), idempotency_key="k")
    run_for(clock, ALL_LOOKS)
    return review.cancel(reviewer, Draft.objects.get().pk)


def test_no_agent_approves_a_copy_of_what_staff_turned_down(agent, make_agent, account, reviewer):
    review.reject(reviewer, submitted(agent, account, "Hello", sensitive=True).pk)
    again = immediate.post_now(agent, account, Content.of("HELLO!"))
    assert again.state == "pending"
    with refused("permission_denied", "only staff"):
        review.approve(make_agent("editor", Profile.ADMIN), again.pk)


def test_a_veto_of_the_first_release_still_holds(agent, account):
    Veto.objects.create(account=account, repeat_hash=repeat_hash(Content.of("Hello")))
    assert submitted(agent, account, "Hello").state == "pending"


def test_a_key_never_says_nothing_was_posted_of_a_post_that_may_be_live(cancelled_in_doubt, agent, account):
    with pytest.raises(PostdeskError) as caught:
        immediate.post_now(agent, account, Content.of("Hello"), idempotency_key="k")
    assert "Nothing was posted" not in caught.value.message


@pytest.mark.parametrize("second", ["Two", "Two, mended"])
def test_a_half_posted_thread_is_still_a_repeat_while_it_is_being_edited(agent, account, x, second):
    x.accept_duplicates = True
    x.fail(*CREATE, answers.NOT_PERMITTED, after=1)
    with refused("thread_partial_failure"):
        immediate.post_now(agent, account, Content.of("One", "Two"))
    writing.edit(agent, Draft.objects.get().pk, Content.of("One", second), reopen=True)
    with suppress(PostdeskError):
        immediate.post_now(agent, account, Content.of("One", second))
    assert texts_on(x) == ["One"]


def reopened(actor, draft, *versions):
    for content in versions:
        draft = writing.edit(actor, draft.pk, content, reopen=True)
    return draft


def imported(actor, draft):
    return Draft.objects.get(pk=saving.import_file(actor, b"text\nHello\n", "plan.csv").entries[0].draft_id)


HELLO = Content.of("Hello")
WAYS_BACK = {
    "reopened": lambda staff, draft: reopened(staff, draft, HELLO),
    "changed and back": lambda staff, draft: reopened(staff, draft, Content.of("Other"), HELLO),
    "reworded": lambda staff, draft: reopened(staff, draft, Content.of("Hello all")),
    "another option": lambda staff, draft: reopened(staff, draft, Content(HELLO.parts, made_with_ai=True)),
    "now a second part": lambda staff, draft: reopened(staff, draft, Content.of("First", "hello.")),
    "used again": lambda staff, draft: writing.copy(staff, draft),
    "imported": lambda staff, draft: imported(staff, reopened(staff, draft, Content.of("Other"))),
    "a new thread": lambda staff, draft: writing.create(
        staff, draft.account, Content.of("H\u0435llo", "More")
    ),
}


@pytest.mark.parametrize("way", WAYS_BACK)
def test_only_send_again_sends_what_may_be_live(way, cancelled_in_doubt, reviewer, make_agent, x, clock):
    clock.shift(40 * 86400)
    draft = WAYS_BACK[way](reviewer, cancelled_in_doubt)
    for verb in (review.submit, review.approve, scheduling.publish_now):
        with refused("duplicate_tweet", "may be live"):
            verb(reviewer, draft.pk, allow_repeat=True)
    with refused("permission_denied"):
        settling.send_again(make_agent("editor", Profile.ADMIN), draft.pk)
    work()
    assert texts_on(x) == ["Hello"]
    settling.send_again(reviewer, draft.pk)
    work()
    assert fresh(draft).state == "published"


def test_staff_find_send_again_on_the_cancelled_draft(cancelled_in_doubt, reviewer):
    desk, copy = client_of(reviewer), writing.copy(reviewer, cancelled_in_doubt)
    page = do(desk, copy, "approve").text
    assert ("may be live" in page, "Allow this repeat" in page) == (True, False)
    assert "This can post it twice" in desk.get(page_of(cancelled_in_doubt)).text
    do(desk, cancelled_in_doubt, "send_again")
    assert cancelled_in_doubt.state == "scheduled"


def test_send_again_outlasts_a_failure_but_not_a_cancel(cancelled_in_doubt, reviewer, x):
    x.fail(*CREATE, answers.NOT_PERMITTED)
    draft = settling.send_again(reviewer, cancelled_in_doubt.pk)
    work()
    assert (fresh(draft).state, scheduling.resume(reviewer, draft.pk).state) == ("failed", "scheduled")
    reopened(reviewer, review.cancel(reviewer, draft.pk), HELLO)
    with refused("duplicate_tweet", "may be live"):
        review.approve(reviewer, draft.pk)


def test_a_reworded_draft_shows_send_again_and_other_drafts_do_not(cancelled_in_doubt, reviewer, account):
    draft = reopened(reviewer, cancelled_in_doubt, Content.of("Hello all"))
    assert "This can post it twice" in client_of(reviewer).get(page_of(draft)).text
    other = writing.create(reviewer, account, Content.of("Other"))
    with refused("invalid_input"):
        settling.send_again(reviewer, other.pk)
    assert review.approve(reviewer, other.pk).state == "scheduled"


def test_a_reworded_thread_that_was_sent_again_can_be_mended_further_on(cancelled_in_doubt, reviewer, x):
    draft = reopened(reviewer, cancelled_in_doubt, Content.of("Hello all", "Two"))
    x.fail(*CREATE, answers.NOT_PERMITTED, after=1)
    settling.send_again(reviewer, draft.pk)
    work()
    reopened(reviewer, draft, Content.of("Hello all", "Two, mended"))
    assert review.approve(reviewer, draft.pk).state == "scheduled"


def test_words_that_were_sent_again_are_no_longer_in_doubt(cancelled_in_doubt, reviewer, account, clock):
    settling.send_again(reviewer, writing.copy(reviewer, cancelled_in_doubt).pk)
    work()
    clock.shift(11 * 60)
    assert submitted(reviewer, account, "Hello").state == "pending"


def test_an_unconfirmed_part_is_not_posted_on_its_own(agent, account, x):
    x.fail(*CREATE, Drop(stored=True), after=1)
    with refused("outcome_unknown"):
        immediate.post_now(agent, account, Content.of("One", "Two"))
    with refused("duplicate_tweet", "must be settled first"):
        immediate.post_now(agent, account, Content.of("Two"))


@pytest.mark.parametrize("versions", [[HELLO], [Content.of("Other"), HELLO]])
def test_reopening_a_stopped_draft_does_not_hide_its_twin(versions, agent, account, x, clock):
    x.fail(*CREATE, answers.NOT_PERMITTED)
    stopped = submitted(agent, account, "Hello")
    work()
    immediate.post_now(agent, account, HELLO)
    clock.shift(3600)
    with refused("duplicate_tweet", "published meanwhile"):
        review.submit(agent, reopened(agent, stopped, *versions).pk)


def test_last_weeks_post_does_not_stop_this_weeks_from_resuming(agent, account, x, clock):
    submitted(agent, account, "Hello")
    second = submitted(agent, account, "Hello", when=later(days=7))
    work()
    x.fail(*CREATE, answers.NOT_PERMITTED)
    run_for(clock, 7 * 86400 + 1)
    assert (fresh(second).state, scheduling.resume(agent, second.pk).state) == ("failed", "scheduled")


@pytest.mark.parametrize(("first", "second"), [(None, 23), (23, None), (100, 77), (100, 123)])
def test_the_same_words_within_a_day_are_refused(first, second, agent, account):
    submitted(agent, account, "Hello", when=first and later(hours=first))
    with refused("duplicate_tweet"):
        submitted(agent, account, "hello!", when=second and later(hours=second))


def test_further_apart_they_get_a_warning(agent, account):
    first = submitted(agent, account, "Hello", when=later(hours=25))
    assert describing.describe(first)["warnings"] == []
    forecast = forecasts.dry_run(agent, account, HELLO)
    second = submitted(agent, account, "Hello", when=later(days=8))
    for warnings in (forecast.warnings, describing.describe(second)["warnings"]):
        assert [each.split(" for ")[0] for each in warnings] == [
            f"{first} has the same content and is scheduled"
        ]
    assert (forecast.would_go_out, second.state) == (True, "scheduled")


@pytest.mark.parametrize("sensitive", [False, True])
def test_a_draft_is_not_moved_next_to_its_twin(sensitive, agent, account, reviewer):
    submitted(agent, account, "Hello", when=later(days=1))
    second = submitted(agent, account, "Hello", when=later(days=8), sensitive=sensitive)
    for move in (scheduling.publish_now, lambda actor, pk: scheduling.schedule(actor, pk, later(hours=30))):
        with refused("duplicate_tweet"):
            move(reviewer, second.pk)
    with refused("permission_denied"):
        scheduling.schedule(agent, second.pk, later(hours=30), allow_repeat=True)
    assert fresh(second).scheduled_for == second.scheduled_for
    assert scheduling.schedule(reviewer, second.pk, later(hours=30), allow_repeat=True).due_at < later(days=2)


def test_a_retry_for_the_next_slot_is_refused(agent, make_agent, account, clock):
    Slot.objects.create(account=account, weekday=later(days=3).weekday(), time=time(9))
    submitted(agent, account, "Hello", when="next_slot")
    with refused("duplicate_tweet"):
        submitted(agent, account, "Hello", when="next_slot")
    assert submitted(make_agent("other"), account, "Hello", when="next_slot").state == "scheduled"
    clock.shift(11 * 60)
    assert submitted(agent, account, "Hello", when="next_slot").state == "scheduled"


@pytest.mark.django_db(transaction=True)
def test_of_two_moves_to_one_day_only_one_is_made(agent, account):
    drafts = [submitted(agent, account, "Hello", when=later(days=days)) for days in (7, 14)]
    results = together(*(partial(scheduling.schedule, agent, each.pk, later(days=1)) for each in drafts))
    assert sorted(type(result).__name__ for result in results) == ["Draft", "PostdeskError"]


def test_the_upgrade_hashes_what_the_first_release_stored(agent, account, reviewer):
    review.reject(reviewer, submitted(agent, account, "Fares rise", "In May", sensitive=True).pk)
    writing.create(agent, account, Content((PartContent("Which?", poll=Poll(("A", "B"))),), reply_to="5"))
    hashes = Part.objects.order_by("pk").values_list("words_hash", "draft__words_hash")
    expected = list(hashes.all())
    Veto.objects.update(repeat_hash=repeat_hash(Content.of("Fares rise", "In May")))
    for model in (Draft, Part):
        model.objects.update(words_hash="")
    loader = MigrationLoader(None)
    steps = (
        getattr(step, "code", None) for each in loader.disk_migrations.values() for step in each.operations
    )
    next(step for step in steps if step and step.__name__ == "hash_the_words")(
        loader.project_state().apps, None
    )
    assert list(hashes.all()) == expected
    assert submitted(agent, account, "FARES RISE!", "In May").state == "pending"
