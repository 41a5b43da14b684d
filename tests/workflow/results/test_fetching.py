from datetime import timedelta
from decimal import Decimal

import pytest
from django.utils import timezone

from social.contract.errors import Code
from social.models import AuditLog, Result
from social.workflow.gateway import spend
from social.workflow.results import fetching
from tests.support.drafts import configure, fresh, later, refused, submitted, together
from tests.support.fake_x import Answer, answers
from tests.support.plans import published

pytestmark = pytest.mark.usefixtures("clock")
LOOKUP = ("GET", "/2/tweets")


@pytest.fixture
def post(author, account, x):
    return lambda text="Hello", hours=2, **metrics: published(
        author, account, x, text, later(hours=-hours), **metrics
    )


@pytest.fixture
def fetch(author, account):
    return lambda usd="9": fetching.fetch_now(author, account, later(days=-30), Decimal(usd))


def test_the_price_shown_is_the_price_paid_with_a_hundred_ids_a_call(post, fetch, account, x):
    for number in range(101):
        part, _ = post(f"Post {number}", impression_count=50, like_count=4, retweet_count=3, reply_count=2)
    quote = fetching.quote(account, later(days=-30))
    assert (quote.posts, quote.usd, x.requests) == (101, Decimal("0.505"), [])
    assert fetch(quote.usd).updated == 101
    assert [len(call.query["ids"].split(",")) for call in x.calls(*LOOKUP)] == [100, 1]
    assert spend.account_budget(account).spent == quote.usd
    result = Result.objects.get(part=part)
    assert (result.impressions, result.likes, result.reposts, result.replies) == (50, 4, 3, 2)


def test_fresh_figures_are_not_bought_again(post, fetch, clock, x):
    post()
    assert [fetch().updated, fetch().updated, len(x.requests)] == [1, 0, 1]
    clock.shift(16 * 60)
    assert fetch().updated == 1


def test_a_double_click_pays_once(transactional_db, post, fetch, x):
    post()
    assert (sorted(each.updated for each in together(fetch, fetch)), len(x.calls(*LOOKUP))) == ([0, 1], 1)


def test_more_than_was_agreed_or_than_is_left_is_refused_before_any_call(post, fetch, account, x):
    post("One"), post("Two")
    with refused(Code.INVALID_INPUT, "$0.01"):
        fetch("0.005")
    configure(account, monthly_budget=Decimal("0.005"))
    with refused(Code.BUDGET_EXCEEDED):
        fetch()
    assert x.requests == []


def test_a_post_that_x_cannot_find_is_marked_deleted_and_keeps_its_figures(post, fetch, clock):
    part, on_x = post(like_count=7)
    fetch()
    on_x.deleted = True
    clock.shift(3600)
    assert (fetch().deleted, fetch().deleted) == (1, 0)
    assert (fresh(part).deleted_at is not None, fresh(part).result.likes) == (True, 7)
    assert AuditLog.objects.get(verb="part_deleted").tweet_id == part.tweet_id


@pytest.mark.parametrize("slug", ["not-authorized-for-resource", "resource-unavailable"])
def test_a_post_that_is_only_unavailable_is_not_deleted_nor_asked_for_hourly(post, account, x, clock, slug):
    configure(account, fetch_results=True)
    part, _ = post()
    x.fail(*LOOKUP, Answer(200, {"errors": [answers.miss(part.tweet_id, slug=slug)]}), times=2)
    for _ in range(2):
        fetching.refresh_due()
        clock.shift(3600)
    assert (fresh(part).deleted_at, fresh(part).result.fetched_at, len(x.requests)) == (None, None, 2)


def test_a_post_too_new_for_x_to_show_is_not_deleted(post, fetch):
    part, on_x = post(hours=0)
    on_x.deleted = True
    assert (fetch().unavailable, fresh(part).deleted_at) == (1, None)


def test_automatic_fetching_thins_out_and_stops(post, account, x, clock):
    configure(account, fetch_results=True)
    part, _ = post(hours=0)
    read_at = []
    for hours in (0.5, 1, 2, 23, 24, 48, 72, 100, 168, 400, 720, 730, 2000):
        clock.move_to(part.published_at + timedelta(hours=hours, minutes=1))
        x.requests.clear()
        fetching.refresh_due()
        read_at += [hours] * len(x.requests)
    assert read_at == [1, 24, 72, 168, 720]


@pytest.mark.parametrize(
    "state", [{"fetch_results": False}, {"archived": True}, {"paused_at": timezone.now()}]
)
def test_nothing_is_fetched_unasked_or_while_paused(post, account, x, state):
    post()
    configure(account, **{"fetch_results": True} | state)
    fetching.refresh_due()
    assert x.requests == []


def test_automatic_fetching_leaves_room_for_posting(post, author, account):
    configure(account, fetch_results=True, monthly_budget=Decimal("0.275"))
    submitted(author, account, "A link costs 20 cents: https://example.com", when=later(days=1))
    for number in range(6):
        post(f"Post {number}")
    fetching.refresh_due()
    fetching.refresh_due()
    assert (Result.objects.count(), spend.account_budget(account).spent) == (4, Decimal("0.02"))


def test_a_refusal_from_x_is_recorded_and_the_post_stays_due(post, account, x):
    configure(account, fetch_results=True)
    part, _ = post()
    x.fail(*LOOKUP, answers.NOT_FOUND)
    fetching.refresh_due()
    assert (AuditLog.objects.get(verb="fetch_results").status, fresh(part).deleted_at) == ("error", None)
    fetching.refresh_due()
    assert Result.objects.get().fetched_at is not None
