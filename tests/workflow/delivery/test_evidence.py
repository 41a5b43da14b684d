"""What counts as proof that a lost post is, or is not, on the timeline, and what looking may cost."""

from decimal import Decimal

import pytest

from social.contract.content import Content, PartContent, Poll
from social.models import Account, Attempt, Breaker
from social.workflow.capabilities import problems
from social.workflow.delivery import settling
from social.workflow.drafts import review, writing
from social.workflow.gateway import spend
from social.workflow.install import doctor
from tests.support.drafts import CREATE, TIMELINE, configure, fresh, refused, run_for, submitted, texts_on
from tests.support.fake_x import Drop, Late
from tests.support.media import stored
from tests.support.media_files import png
from tests.support.worker import work

pytestmark = pytest.mark.usefixtures("clock")

ALL_LOOKS = 200


@pytest.fixture
def lose(agent, account, x):
    def send(text, *, landed, **rest):
        x.fail(*CREATE, Drop(stored=landed))
        draft = writing.create(agent, account, Content((PartContent(text, **rest),)), submit=True)
        work()
        return draft

    return send


@pytest.mark.parametrize("landed", [True, False])
@pytest.mark.parametrize("recorded", [True, False], ids=["ids recorded", "an attempt of 0.1.0"])
def test_another_picture_is_not_adopted(lose, account, x, clock, landed, recorded):
    draft = lose("", landed=landed, media=(stored(account, png()),))
    if not recorded:
        Attempt.objects.update(media_ids=[])
    x.add_post(x.user, "", media_ids=["77"])
    run_for(clock, ALL_LOOKS)
    assert draft.parts.get().tweet_id == (x.posts[0].id if landed and recorded else "")


@pytest.mark.parametrize("landed", [True, False])
def test_another_poll_is_not_adopted(lose, x, clock, landed):
    draft = lose("Lunch?", landed=landed, poll=Poll(("Soup", "Pie"), 60))
    x.add_post(x.user, "Lunch?", poll={"options": ["Soup", "Fish"], "duration_minutes": 60})
    run_for(clock, ALL_LOOKS)
    assert draft.parts.get().tweet_id == (x.posts[0].id if landed else "")


@pytest.mark.parametrize("ending", ["video/1", "photo/1?s=20"])
def test_a_link_to_the_media_of_another_post_is_matched(lose, reviewer, x, clock, ending):
    theirs = x.add_post(x.add_user("ann"), "A film", media_ids=["77", "78"])
    draft = lose(f"See https://twitter.com/Ann/status/{theirs.id}/{ending}", landed=True)
    review.approve(reviewer, draft.pk)
    run_for(clock, ALL_LOOKS)
    assert fresh(draft).state == "published"


@pytest.mark.parametrize(
    ("field", "reported"),
    [("attachments", True), ("created_at", False), ("entities", False), ("text", False)],
)
def test_a_partial_answer_is_not_a_look(lose, x, clock, field, reported):
    draft = lose("See example.com/a", landed=True)
    x.left_out, x.reports_left_out = {field}, reported
    run_for(clock, ALL_LOOKS)
    assert (fresh(draft).looks, "partial answer" in fresh(draft).reason) == (0, True)
    x.left_out = set()
    run_for(clock, ALL_LOOKS)
    assert fresh(draft).state == "published"


def test_partial_answers_are_not_paid_for_without_end(lose, x, clock):
    draft = lose("Hello", landed=True)
    x.left_out = {"created_at"}
    clock.shift(7 * 3600)
    work()
    assert (fresh(draft).state, fresh(draft).wake_at) == ("unconfirmed", None)


@pytest.mark.parametrize("offset", [-3600, -45, 45, 3600])
def test_settling_goes_by_the_clock_of_x_and_staff_are_told(lose, x, clock, offset):
    x.clock_offset, x.accept_duplicates = offset, True
    x.add_post(x.user, "Hello")
    clock.shift(40)
    draft = lose("Hello", landed=True)
    run_for(clock, ALL_LOOKS)
    assert draft.parts.get().tweet_id == x.posts[1].id
    [finding] = [each for each in doctor.examine() if each.topic == "clock"]
    assert ("behind" if offset > 0 else "ahead of") in finding.text
    x.clock_offset = 0
    lose("Later", landed=True)
    run_for(clock, 20)
    assert "clock" not in [each.topic for each in problems.problems()]


def test_one_read_serves_all_unconfirmed_drafts(lose, x, clock):
    drafts = []
    for number in range(6):
        drafts.append(lose(f"Post {number}", landed=number == 3))
        Breaker.objects.all().delete()
        Account.objects.update(unanswered_posts=0, probe_at=None)  # or the next would wait out the outage
        clock.shift(1)
    run_for(clock, ALL_LOOKS)
    assert len(x.calls(*TIMELINE)) == settling.LOOKS
    assert ["probably not posted" in fresh(draft).reason for draft in drafts] == [True] * 3 + [
        False,
        True,
        True,
    ]
    assert fresh(drafts[3]).state == "published"


def test_looking_ends_within_its_allowance(lose, account, reviewer, x, clock):
    configure(account, monthly_budget="0.015", send_once_more=True)
    draft = lose("Hello", landed=False)
    for number in range(130):
        x.add_post(x.user, f"By hand {number}")
    run_for(clock, ALL_LOOKS)
    assert (fresh(draft).state, fresh(draft).wake_at) == ("unconfirmed", None)
    with refused("budget_exceeded", "$0.50"):
        settling.look_again(reviewer, draft.pk)
    assert spend.account_budget(fresh(account)).spent == Decimal("0.015") + settling.LOOKING_ALLOWANCE


@pytest.mark.parametrize(("losses", "state"), [(1, "published"), (2, "unconfirmed")])
def test_an_account_can_be_set_to_send_once_more(agent, account, x, clock, losses, state):
    configure(account, send_once_more=True)
    x.fail(*CREATE, Drop(stored=False), times=losses)
    draft = submitted(agent, account, "Hello")
    run_for(clock, 4 * ALL_LOOKS)
    assert (fresh(draft).state, len(x.calls(*CREATE))) == (state, 2)


def test_a_duplicate_after_sending_once_more_goes_to_staff(agent, account, x, clock):
    configure(account, send_once_more=True)
    x.fail(*CREATE, Late(5000, then=Drop()))
    draft = submitted(agent, account, "Hello")
    run_for(clock, 4 * ALL_LOOKS)
    assert ("probably live" in fresh(draft).reason, len(x.calls(*CREATE)), texts_on(x)) == (
        True,
        2,
        ["Hello"],
    )


@pytest.mark.parametrize("doubt", ["partial", "lookalike"])
def test_it_is_not_sent_once_more_after_any_doubt(lose, account, x, clock, doubt):
    configure(account, send_once_more=True)
    draft = lose("Hello", landed=False)
    other = x.add_post(x.user, "Hello" if doubt == "lookalike" else "Other", media_ids=["77"])
    x.left_out = {"entities"} if doubt == "partial" else set()
    run_for(clock, 11)
    x.left_out, other.deleted = set(), True
    run_for(clock, 2 * ALL_LOOKS)
    assert (fresh(draft).wake_at, len(x.calls(*CREATE))) == (None, 1)
