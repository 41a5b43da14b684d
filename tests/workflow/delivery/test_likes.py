from decimal import Decimal

import pytest

from social.models import Charge
from social.workflow.drafts import describing, scheduling
from tests.support.drafts import CREATE, configure, fresh, later, submitted, texts_on
from tests.support.fake_x import answers
from tests.support.follow_ups import LIKES, follow, two_workers


@pytest.fixture
def draft(agent, account, clock, x):
    """It needs two likes, and its parent is out."""
    draft = follow(agent, submitted(agent, account, "First", "Last", when=later(minutes=1)), min_likes=2)
    two_workers(clock, 2)
    return draft


def like(x, count):
    for number in range(count):
        x.relate("like", x.add_user(f"fan{number}").id, x.posts[0].id)


def test_with_enough_likes_it_goes_for_one_read_that_was_priced(draft, agent, clock, x):
    estimate, before = describing.describe(draft)["estimated_cost_usd"], Charge.objects.latest("pk").pk
    like(x, 2)
    x.fail(*CREATE, answers.rate_limited(60))
    two_workers(clock, 60)
    assert (texts_on(x)[2:], len(x.calls(*LIKES))) == (["More"], 1)
    charges = Charge.objects.filter(pk__gt=before, agent=agent.id)
    assert sum(each.usd for each in charges) == Decimal(str(estimate)) == Decimal("0.02")


def test_with_too_few_it_is_cancelled_with_its_own_follow_ups(draft, agent, clock, x):
    third = follow(agent, draft, "Third")
    like(x, 1)
    two_workers(clock, 120)
    assert [fresh(each).state for each in (draft, third)] == ["cancelled"] * 2
    assert "had 1 like, and this follow-up needed 2" in fresh(draft).reason
    assert (len(x.posts), len(x.calls(*LIKES)), fresh(draft).reserved) == (2, 1, 0)


def test_a_read_that_meets_an_outage_is_tried_again(draft, clock, x):
    like(x, 2)
    x.fail(*LIKES, answers.UNAVAILABLE)
    two_workers(clock, 60)
    assert (fresh(draft).state, len(x.calls(*LIKES))) == ("published", 2)


def test_a_refused_read_is_not_too_few_likes(draft, agent, clock, x):
    like(x, 2)
    x.fail(*LIKES, answers.forbidden("No"))
    two_workers(clock, 60)
    assert (fresh(draft).state, "could not be read" in fresh(draft).reason) == ("failed", True)
    scheduling.resume(agent, draft.pk)
    two_workers(clock)
    assert fresh(draft).state == "published"


def test_the_read_is_not_made_past_the_budget(draft, account, clock, x):
    configure(account, monthly_budget=Decimal("0.045"))  # the three posts, and no more
    two_workers(clock, 60)
    assert (fresh(draft).hold_cause, x.calls(*LIKES)) == ("budget", [])
