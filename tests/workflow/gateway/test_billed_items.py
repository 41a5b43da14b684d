from decimal import Decimal

import pytest

from social.contract.catalogue.reads import READS
from social.contract.errors import Code
from social.models import BilledItem
from social.workflow.gateway import spend
from social.workflow.reads import queries
from social.workflow.worker import upkeep
from tests.support.drafts import configure, refused, together
from tests.support.fake_x import Answer

pytestmark = pytest.mark.usefixtures("clock")
ROWS = {row.tool: row for row in READS}
SEARCH = ROWS["x_search_tweets"]
TWO_POSTS_AND_AN_AUTHOR = Decimal("0.02")


@pytest.fixture
def search(administrator, account, x):
    author = x.add_user("baker")
    x.add_post(author, "Fresh bread"), x.add_post(author, "Old bread")
    return lambda: queries.read(administrator, account, SEARCH, {"query": "bread", "max_results": 10})


def spent(account):
    return spend.account_budget(account).spent


def test_posts_and_their_authors_are_charged_once_a_utc_day(search, account, clock):
    search(), search()
    assert spent(account) == TWO_POSTS_AND_AN_AUTHOR
    clock.shift(12 * 3600)
    search()
    assert spent(account) == 2 * TWO_POSTS_AND_AN_AUTHOR


def test_a_raw_read_pays_for_what_it_expands_and_shares_the_day(search, administrator, account, x):
    query = {"ids": x.posts[0].id, "expansions": "author_id"}
    queries.read_raw(administrator, account, "/2/tweets", query)
    assert spent(account) == Decimal("0.015")
    search()
    assert spent(account) == TWO_POSTS_AND_AN_AUTHOR


def test_simultaneous_reads_pay_once(transactional_db, search, account):
    together(search, search, search)
    assert spent(account) == TWO_POSTS_AND_AN_AUTHOR


def test_a_read_that_runs_past_midnight_is_charged_in_full(search, account, x, clock):
    search()
    x.on_request = lambda _: clock.shift(12 * 3600)
    x.fail("GET", SEARCH.endpoint.path, Answer(200, {"data": [{"id": x.posts[0].id, "text": "Bread"}]}))
    search()
    assert spent(account) == TWO_POSTS_AND_AN_AUTHOR + Decimal("0.005")


def test_the_budget_must_have_room_for_the_authors(search, account, x):
    configure(account, monthly_budget=Decimal("0.14"))
    with refused(Code.BUDGET_EXCEEDED, "$0.15"):
        search()
    assert x.requests == []


def test_upkeep_clears_old_days_only(search, clock):
    search()
    clock.shift(2 * 24 * 3600)
    search()
    upkeep.hourly()
    assert [row.day.day for row in BilledItem.objects.all()] == [9, 9, 9]


def test_a_post_that_the_newer_names_bring_along_is_charged(administrator, account, x):
    x.refused_vocabulary, baker = "tweet", x.add_user("baker")
    x.add_post(baker, "Rye", reply_to=x.add_post(x.add_user("ann"), "Which bread?").id)
    queries.read(administrator, account, ROWS["x_get_user_tweets"], {"user_id": baker.id})
    assert spent(account) == 2 * Decimal("0.005")


def test_an_owner_that_the_newer_names_bring_along_is_charged(administrator, account, x):
    x.refused_vocabulary = "tweet"
    queries.read(administrator, account, ROWS["x_v2_lists_get"], {"list_id": x.add_list(x.user, "News").id})
    assert spent(account) == Decimal("0.005") + Decimal("0.010")


@pytest.mark.parametrize(
    ("tool", "arguments", "needed"),
    [
        ("x_v2_tweets_lookup", {"ids": ["11", "12"]}, "$0.05"),
        ("x_search_tweets", {"query": "bread", "max_results": 10}, "$0.25"),
        ("x_v2_lists_get", {"list_id": "11"}, "$0.015"),
    ],
)
def test_the_budget_must_have_room_for_what_the_newer_names_bring_along(
    administrator, account, x, tool, arguments, needed
):
    configure(account, monthly_budget=Decimal("0.01"), newer_names=["list", "tweet"])
    with refused(Code.BUDGET_EXCEEDED, needed):
        queries.read(administrator, account, ROWS[tool], arguments)
    assert x.requests == []
