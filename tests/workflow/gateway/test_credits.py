from decimal import Decimal

import pytest

from social.models import Alert, Breaker, Charge
from social.workflow.capabilities.problems import Topic, problems
from social.workflow.gateway import credits
from social.workflow.manage import connection_check
from tests.support.drafts import fresh, later, submitted
from tests.support.fake_x import Answer, answers
from tests.support.mcp import McpAgent
from tests.support.oauth import connect
from tests.support.staff import client_of
from tests.workflow.restore.test_timeline_check import restore

pytestmark = pytest.mark.usefixtures("clock")
CREDITS = ("GET", "/2/usage/credits")


@pytest.fixture
def connected(db, x):
    x.credits = 0.25
    return connect(x)


def warnings():
    return [problem.text for problem in problems() if problem.topic is Topic.CREDITS]


def test_a_check_learns_the_balance_and_spending_lowers_it(administrator, connected):
    assert "Credit balance: $0.25." in connection_check.check(administrator, connected)
    Charge.objects.create(account=connected, action="create_post", usd=Decimal("0.2"))
    assert McpAgent().data("get_spend")["credits"]["balance_usd"] == 0.05
    page = client_of(administrator).get(f"/admin/social/account/{connected.pk}/change/")
    assert "<dt>Balance</dt><dd>$0.05</dd>" in page.text


def test_posts_that_would_exhaust_it_warn_until_a_top_up(administrator, connected, sandbox, x):
    credits.read(administrator, connected)
    submitted(administrator, connected, "One https://example.com", when=later(days=1))
    submitted(administrator, sandbox, "Pretend https://example.com", when=later(days=1))
    assert warnings() == []
    submitted(administrator, connected, "Two https://example.com", when=later(days=2))
    credits.watch(), credits.watch()
    assert ("$0.40" in warnings()[0], Alert.objects.filter(kind="budget").count()) == (True, 1)
    x.credits = 10
    credits.watch()
    assert warnings() == []


def test_the_worker_asks_daily_and_only_for_scheduled_posts(administrator, connected, x, clock):
    credits.watch()
    credits.read(administrator, connected)
    clock.shift(25 * 3600)
    credits.watch()
    assert len(x.calls(*CREDITS)) == 1
    submitted(administrator, connected, "Hello", when=later(days=1))
    credits.watch(), credits.watch()
    assert len(x.calls(*CREDITS)) == 2


def test_a_restored_copy_does_not_use_up_the_originals_refresh_token(administrator, connected, x, clock):
    credits.read(administrator, connected)
    submitted(administrator, connected, "Hello", when=later(days=2))
    clock.shift(25 * 3600)
    restore()
    x.requests.clear()
    credits.watch()
    assert x.requests == []


@pytest.mark.parametrize(
    "answer",
    [
        Answer(404),
        answers.UNAUTHORIZED,
        Answer(402),
        Answer(503),
        Answer(200, {"data": {"total_balance": "NaN"}}),
    ],
)
def test_no_answer_to_it_stops_anything(administrator, connected, x, answer):
    x.fail(*CREDITS, answer, times=9)
    assert "Credit" not in connection_check.check(administrator, connected)
    assert (credits.balance(), fresh(connected).paused_at, Breaker.objects.count()) == (None, None, 0)


def test_a_balance_that_x_stops_giving_is_dropped(administrator, connected, x, clock):
    credits.read(administrator, connected)
    x.credits = None
    credits.read(administrator, connected)
    assert credits.balance().left == Decimal("0.25")
    clock.shift(4 * 24 * 3600)
    credits.read(administrator, connected)
    assert credits.balance() is None


def test_oauth1_keys_ask_with_the_app_token_or_not_at_all(administrator, account, x, settings):
    x.credits = 3
    assert (credits.read(administrator, account), x.requests) == (None, [])
    settings.TWITTER_BEARER_TOKEN = x.app_token
    assert credits.read(administrator, account) == 3
