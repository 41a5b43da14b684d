from decimal import Decimal
from types import SimpleNamespace

import pytest

from social.models import Result
from social.workflow.gateway import providers, spend
from social.workflow.results import fetching
from tests.support.drafts import configure, fresh, later
from tests.support.fake_x import Answer, answers
from tests.support.plans import published

pytestmark = pytest.mark.usefixtures("clock")
LOOKUP = ("GET", "/2/tweets")
TIMELINE = ("GET", "/2/users/{id}/tweets")


@pytest.fixture
def post(author, account, x):
    def post(hours=2, **metrics):
        part, on_x = published(author, account, x, f"Post {len(x.posts)}", later(hours=-hours), **metrics)
        on_x.created_at, on_x.non_public_metrics = part.published_at, {"url_link_clicks": 5}
        return part, on_x

    return post


@pytest.fixture
def fetch(author, account):
    return lambda: fetching.fetch_now(author, fresh(account), later(days=-90), None)


@pytest.fixture(params=[False, True], ids=["lookup", "timeline"])
def route(request, account):
    configure(account, owns_app=request.param)
    return TIMELINE if request.param else LOOKUP


def test_the_apps_owner_reads_its_timeline_at_a_fifth_of_the_price(post, fetch, account, x):
    configure(account, owns_app=True)
    for hours in range(40, 0, -1):
        post(hours, like_count=hours)
    done = fetch()
    assert (done.updated, done.usd, x.calls(*LOOKUP)) == (40, Decimal("0.04"), [])
    assert spend.account_budget(account).spent == done.usd


def test_a_timeline_full_of_other_posts_never_costs_more_than_the_quote(post, fetch, account, x):
    configure(account, owns_app=True)
    post(hours=9)
    for number in range(200):
        x.add_post(x.user, f"By hand {number}", created_at=later(hours=-5))
    post(hours=2)
    quote = fetching.quote(fresh(account), later(days=-90))
    done = fetch()
    assert (done.updated, done.usd <= quote.usd, len(x.calls(*LOOKUP))) == (2, True, 1)


def test_posts_between_those_that_are_due_are_not_bought(post, fetch, account):
    configure(account, owns_app=True)
    parts = [post(hours)[0] for hours in range(9, 0, -1)]
    Result.objects.bulk_create(Result(part=part, fetched_at=later()) for part in parts[1:-1])
    assert fetch().usd == Decimal("0.002")


def test_an_edited_post_is_followed_to_its_newest_version(post, fetch, route, x, clock):
    part, first = post(like_count=1)
    second = x.edit_post(first, "Better", public_metrics={"like_count": 8})
    fetch()
    assert (fresh(part).result.likes, fresh(part).result.edited_id) == (8, second.id)
    third = x.edit_post(second, "Best", public_metrics={"like_count": 9})
    clock.shift(3600)
    fetch()
    part = fresh(part)
    assert (part.result.likes, part.result.edited_id, part.tweet_id) == (9, third.id, first.id)
    third.deleted = True
    clock.shift(3600)
    assert fetch().deleted == 1


def test_clicks_are_read_for_thirty_days_and_then_kept(post, fetch, route, x, clock):
    old, _ = post(hours=31 * 24)
    new, _ = post()
    assert (fetch().updated, len(x.requests)) == (2, 2)
    assert [fresh(part).result.link_clicks for part in (old, new)] == [None, 5]
    clock.shift(31 * 24 * 3600)
    assert (fetch().updated, fresh(new).result.link_clicks) == (2, 5)


@pytest.mark.parametrize(
    "refusal",
    [
        answers.invalid_request("The `tweet.fields` value [non_public_metrics] is not valid"),
        answers.MISSING_SCOPE,
        Answer(200, {"errors": [{"type": answers.OLD_PROBLEMS + "not-authorized-for-field"}]}),
        Answer(200, {"errors": [{"type": answers.OLD_PROBLEMS + "disallowed-resource"}]}),
    ],
)
def test_figures_arrive_although_x_refuses_clicks(post, fetch, route, x, refusal):
    part, _ = post(like_count=4)
    x.fault_picker = lambda request: refusal if "non_public" in str(request.query) else None
    fetch()
    part = fresh(part)
    assert (part.result.likes, part.result.link_clicks, part.deleted_at) == (4, None, None)


def test_a_post_left_out_for_its_clicks_is_read_without_them(post, fetch):
    post()
    _, on_x = post(like_count=4)
    on_x.created_at = later(days=-31)
    done = fetch()
    assert (done.updated, done.usd) == (2, Decimal("0.01"))


def test_a_backend_without_clicks_still_gives_figures(post, fetch, monkeypatch):
    build = providers.x_provider
    monkeypatch.setattr(providers, "x_provider", lambda *given: SimpleNamespace(posts=build(*given).posts))
    part, _ = post(like_count=4)
    fetch()
    assert (fresh(part).result.likes, fresh(part).result.link_clicks) == (4, None)
