from itertools import pairwise

import pytest

from social.contract.actors import system
from social.contract.content import Content
from social.models import Draft
from social.workflow.delivery import attempts, claims, settling
from social.workflow.drafts import review, scheduling, writing
from tests.support.drafts import (
    CREATE,
    TIMELINE,
    alert_kinds,
    configure,
    fresh,
    in_thread,
    refused,
    run_for,
    submitted,
    texts_on,
)
from tests.support.fake_x import Drop, Gate, Hang, Late, answers
from tests.support.worker import take_tasks, work

pytestmark = pytest.mark.usefixtures("clock")

ALL_LOOKS = 200
AWKWARD = "Q&A <today> at example.com/a?b=1&c=2 é 🧑‍🔧"


@pytest.fixture
def in_doubt(agent, account, x, clock):
    """The first part of a thread never reached X, and staff have been asked."""
    x.fail(*CREATE, Drop(stored=False))
    draft = submitted(agent, account, "One", "Two")
    run_for(clock, ALL_LOOKS)
    return fresh(draft)


@pytest.mark.parametrize(
    "fault",
    [
        Drop(stored=True),
        Hang(30, stored=True),
        answers.GATEWAY_TIMEOUT.after_storing(),
        answers.HTML_OK.after_storing(),
        Late(100, then=Drop()),
    ],
)
def test_a_post_that_x_stored_without_saying_is_adopted_and_its_thread_goes_on(
    agent, account, x, clock, settings, fault
):
    x.fail(*CREATE, fault, after=1)
    x.accept_duplicates = True
    if isinstance(fault, Hang):
        settings.POSTDESK_X_TIMEOUT = 2
    draft = submitted(agent, account, "One", AWKWARD, "Three")
    work()
    assert fresh(draft).state == "unconfirmed"
    run_for(clock, ALL_LOOKS)
    assert (fresh(draft).state, len(x.calls(*CREATE)), alert_kinds()) == ("published", 3, [])
    assert [part.tweet_id for part in fresh(draft).parts.all()] == [post.id for post in x.posts]
    assert x.posts[2].reply_to == x.posts[1].id


def test_what_is_not_found_goes_to_staff_and_is_never_sent_again_by_itself(in_doubt, x, clock):
    run_for(clock, 7 * 86400)
    assert (fresh(in_doubt).state, alert_kinds()) == ("unconfirmed", ["unconfirmed"])
    assert "mark it published, send it again or cancel it" in in_doubt.reason
    times = [call.arrived_at for call in x.requests]
    gaps = [after - before for before, after in pairwise(times)]
    assert gaps == pytest.approx([10, 20, 40, 80], abs=4)


def test_nobody_edits_resumes_or_repeats_a_part_that_may_be_live(
    in_doubt, make_agent, agent, account, reviewer
):
    boss = make_agent("boss", "admin")
    for code, attempt in [
        ("invalid_input", lambda: writing.edit(reviewer, in_doubt.pk, Content.of("Other"))),
        ("invalid_input", lambda: scheduling.resume(reviewer, in_doubt.pk)),
        ("invalid_input", lambda: scheduling.publish_now(reviewer, in_doubt.pk)),
        ("duplicate_tweet", lambda: submitted(agent, account, "One", "Two")),
        ("permission_denied", lambda: review.cancel(boss, in_doubt.pk)),
        ("permission_denied", lambda: settling.send_again(boss, in_doubt.pk)),
    ]:
        with refused(code):
            attempt()
    assert review.cancel(reviewer, in_doubt.pk).state == "cancelled"


def test_an_unconfirmed_draft_blocks_no_other(in_doubt, agent, account, x):
    submitted(agent, account, "Next")
    work()
    assert texts_on(x) == ["Next"]


def test_staff_can_have_it_sent_again(in_doubt, reviewer, x):
    settling.send_again(reviewer, in_doubt.pk)
    with refused("invalid_input"):
        settling.send_again(reviewer, in_doubt.pk)
    work()
    assert texts_on(x) == ["One", "Two"]


def test_duplicate_after_send_again_means_that_the_first_attempt_landed(agent, account, reviewer, x, clock):
    x.fail(*CREATE, Late(1000, then=Drop()))
    draft = submitted(agent, account, "Hello")
    run_for(clock, 1100)
    settling.send_again(reviewer, draft.pk)
    work()
    assert fresh(draft).state == "unconfirmed"
    run_for(clock, 11)
    assert (fresh(draft).state, texts_on(x)) == ("published", ["Hello"])


def test_staff_can_ask_for_another_look(in_doubt, reviewer, x):
    assert settling.look_again(reviewer, in_doubt.pk).wake_at is None
    x.add_post(x.user, "One")
    assert settling.look_again(reviewer, in_doubt.pk).state == "scheduled"


def test_a_link_is_checked_on_x_before_the_part_is_marked_published(in_doubt, make_agent, reviewer, x):
    boss = make_agent("boss", "admin")
    reworded = x.add_post(x.user, "One, as X rewrote it")
    for actor, post_id, code, words in [
        (reviewer, x.add_post(x.add_user("other"), "One").id, "invalid_input", "is not by"),
        (
            reviewer,
            x.add_post(x.user, "One", reply_to=reworded.id).id,
            "invalid_input",
            "replies to something",
        ),
        (reviewer, "12345", "not_found", ""),
        (boss, reworded.id, "invalid_input", "does not have this part's text"),
    ]:
        with refused(code, words):
            settling.mark_published(actor, in_doubt.pk, post_id)
    settling.mark_published(reviewer, in_doubt.pk, f"https://x.com/example/status/{reworded.id}")
    work()
    assert (fresh(in_doubt).state, x.posts[-1].reply_to) == ("published", reworded.id)


def test_two_matches_go_to_staff(agent, account, x, clock):
    x.fail(*CREATE, Drop(stored=True))
    draft = submitted(agent, account, "Hello")
    work()
    x.add_post(x.user, "Hello")
    run_for(clock, ALL_LOOKS)
    assert "cannot be told apart" in fresh(draft).reason


def test_an_older_post_and_one_that_another_part_owns_are_not_adopted(agent, account, x, clock):
    x.accept_duplicates = True
    x.add_post(x.user, "Same opening")
    clock.shift(120)
    x.fail(*CREATE, Drop(stored=False))
    lost = submitted(agent, account, "Same opening", "A")
    submitted(agent, account, "Same opening", "B")
    run_for(clock, ALL_LOOKS)
    assert (fresh(lost).state, fresh(lost).begun) == ("unconfirmed", False)


def test_one_post_that_two_unconfirmed_drafts_could_own_is_adopted_by_neither(agent, account, x, clock):
    x.fail(*CREATE, Drop(stored=False))
    x.fail(*CREATE, Drop(stored=True))
    drafts = [submitted(agent, account, "Same opening", ending) for ending in "AB"]
    run_for(clock, ALL_LOOKS)
    assert [fresh(draft).state for draft in drafts] == ["unconfirmed"] * 2


def test_a_failed_read_is_not_a_look_and_staff_hear_if_it_lasts(agent, account, x, clock):
    x.fail(*CREATE, Drop(stored=True))
    x.fault_picker = lambda request: answers.UNAVAILABLE if request.method == "GET" else None
    draft = submitted(agent, account, "Hello")
    run_for(clock, 600)
    assert (fresh(draft).looks, alert_kinds()) == (0, ["unconfirmed"])
    x.fault_picker = None
    run_for(clock, 600)
    assert fresh(draft).state == "published"


def test_no_budget_stops_settling_and_a_repeated_task_reads_once(agent, account, x, clock):
    configure(account, monthly_budget="0.015")
    x.fail(*CREATE, Late(15, then=Drop()))
    draft = submitted(agent, account, "Hello")
    work()
    clock.shift(10)
    [look] = take_tasks()
    look()
    look()
    assert len(x.calls(*TIMELINE)) == 1
    run_for(clock, 30)
    assert fresh(draft).state == "published"


def test_a_sender_that_died_before_any_attempt_is_replaced(agent, account, x, clock):
    draft = submitted(agent, account, "Hello")
    claims.take(system("doomed"), account.pk, draft.pk)
    run_for(clock, 90)
    assert texts_on(x) == ["Hello"]


def test_a_sender_that_died_with_an_attempt_open_leaves_it_unconfirmed(agent, account, x, clock):
    draft = submitted(agent, account, "Hello")
    claim = claims.take(system("doomed"), account.pk, draft.pk)
    attempts.open_attempt(claim, claim.parts[0])
    run_for(clock, 3 * 30)
    assert (fresh(draft).state, x.calls(*CREATE)) == ("unconfirmed", [])


@pytest.fixture
def slow_sender(transactional_db, agent, account, x, clock, settings):
    """Starts a send that X holds on to, and lets the worker give up on it. Returns what finishes it."""
    settings.POSTDESK_X_TIMEOUT = 600

    def start(*texts, then=None):
        gate = x.fail(*CREATE, Gate(then=then))
        submitted(agent, account, *texts)
        sender = in_thread(take_tasks()[0])
        assert gate.arrived.wait(30)
        run_for(clock, 1200 + ALL_LOOKS)
        assert Draft.objects.get().state == "unconfirmed"
        return lambda: (gate.release(), sender.result(30))

    return start


def test_an_id_that_comes_late_is_recorded_and_the_thread_goes_on_once(slow_sender, x):
    slow_sender("One", "Two")()
    work()
    assert (Draft.objects.get().state, texts_on(x)) == ("published", ["One", "Two"])


def test_a_late_id_is_recorded_even_after_staff_cancelled(slow_sender, reviewer):
    finish = slow_sender("Hello")
    review.cancel(reviewer, Draft.objects.get().pk)
    finish()
    assert Draft.objects.get().state == "published"


def test_a_late_id_that_beats_send_again_stops_the_second_send(slow_sender, reviewer, x):
    finish = slow_sender("One", "Two")
    settling.send_again(reviewer, Draft.objects.get().pk)
    finish()
    work()
    assert [call.json["text"] for call in x.calls(*CREATE)] == ["One", "Two"]


def test_a_late_id_after_send_again_went_out_is_reported(slow_sender, reviewer, x):
    x.accept_duplicates = True
    finish = slow_sender("Hello")
    settling.send_again(reviewer, Draft.objects.get().pk)
    work()
    finish()
    assert (Draft.objects.get().parts.get().tweet_id, alert_kinds()[-1]) == (x.posts[0].id, "extra_post")


def test_a_late_refusal_settles_it_as_not_posted(slow_sender, x):
    slow_sender("Hello", then=answers.NOT_PERMITTED)()
    work()
    assert texts_on(x) == ["Hello"]
