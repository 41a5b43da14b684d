"""The number of queries that the commonest calls make, and that reading less leaves nothing stale.

Most of a call's time goes into building its queries. If a count rises, look for a read that is made twice
or a check that cannot apply before you change the number.
"""

from contextlib import contextmanager

import pytest
from django.db import connection, transaction

from social.contract.actors import system
from social.contract.auth import AuthMode
from social.models import Agent, PolicyRule, Price, SensitiveTerm
from social.workflow.accounts import creation
from social.workflow.core.glance import glance
from social.workflow.core.locks import locked_account
from social.workflow.drafts import resolving
from social.workflow.gateway import spend
from social.workflow.worker import tasks
from tests.support.drafts import in_thread, later, texts_on
from tests.support.mcp import McpAgent
from tests.support.oauth import connect
from tests.support.worker import take_tasks


@contextmanager
def queries(expected):
    """Transactions are left out, since each database starts them in its own way."""
    made = []

    def note(execute, sql, *rest):
        if not sql.startswith(("BEGIN", "SAVEPOINT", "RELEASE")):
            made.append(sql)
        return execute(sql, *rest)

    with connection.execute_wrapper(note):
        yield made
    assert len(made) == expected, "\n".join(made)


@pytest.fixture
def bot(account):
    """On a desk that is in use: it has a worker, a rule, a term and an earlier post."""
    tasks.write_heartbeat()
    PolicyRule.objects.create(name="No rivals", words="rival")
    SensitiveTerm.objects.create(term="merger")
    bot = McpAgent()
    bot.data("x_post_tweet", text="An earlier post")
    return bot


@pytest.mark.parametrize(
    ("tool", "arguments", "expected"),
    [
        ("x_post_tweet_dry_run", {}, 17),
        ("x_post_tweet", {}, 42),
        ("create_draft", {}, 14),
        ("create_draft", {"submit": True}, 29),
    ],
)
def test_writing_a_post(bot, tool, arguments, expected):
    with queries(expected):
        bot.data(tool, text="Hello", **arguments)


def test_the_workers_send_of_a_scheduled_post(clock, bot, x):
    bot.data("create_draft", text="Hello", submit=True, scheduled_for=later(minutes=10).isoformat())
    clock.shift(601)
    (send,) = take_tasks()
    with queries(33):
        send()
    assert texts_on(x)[-1] == "Hello"


@pytest.mark.parametrize("drafts", [1, 10])
def test_listing_drafts(bot, drafts):
    for number in range(drafts):
        bot.data("create_draft", text=f"Number {number}")
    with queries(9):
        assert len(bot.data("list_drafts")["drafts"]) == drafts + 1


@pytest.mark.parametrize("accounts", [1, 50])
@pytest.mark.parametrize(("signs_in", "expected"), [("with keys", 12), ("with OAuth 2.0", 12)])
def test_capabilities(bot, account, x, accounts, signs_in, expected):
    if signs_in == "with OAuth 2.0":
        account = connect(x)
    for number in range(1, accounts):
        creation.create_account(system("tests"), AuthMode(account.auth_mode), handle=f"other{number}")
    with queries(expected):
        assert len(bot.data("get_capabilities", account=account.handle)["accounts"]) == accounts


def test_capabilities_of_an_agent_with_a_budget_and_chosen_accounts(bot, account):
    Agent.objects.update(monthly_budget=5, all_accounts=False)
    bot.row.accounts.add(account)
    with queries(15):
        assert bot.data("get_capabilities")["budget"]["agent"]["budget_usd"] == 5


def elsewhere(change):
    """On another connection, as another process would."""
    in_thread(change).result(30)


def by_sql(statement):
    with connection.cursor() as cursor:
        cursor.execute(statement)


def test_a_change_by_any_road_binds_the_very_next_call(transactional_db, account):
    bot = McpAgent()

    def preview():
        return bot.data("x_post_tweet_dry_run", text="The merger is on")

    assert not preview()["requires_approval"]
    elsewhere(lambda: PolicyRule.objects.bulk_create([PolicyRule(name="Quiet", words="merger")]))
    assert preview()["policy_rule"] == "Quiet"
    backup = list(PolicyRule.objects.all())
    elsewhere(lambda: by_sql("UPDATE social_policyrule SET words = 'takeover'"))
    assert not preview()["requires_approval"]
    elsewhere(lambda: SensitiveTerm.objects.bulk_create([SensitiveTerm(term="merger")]))
    assert preview()["requires_approval"]
    elsewhere(lambda: by_sql("DELETE FROM social_sensitiveterm"))
    assert not preview()["requires_approval"]
    elsewhere(lambda: Price.objects.update(usd=2))
    assert preview()["estimated_cost_usd"] == 2
    elsewhere(lambda: Agent.objects.update(monthly_budget=1))
    assert not bot.data("get_capabilities")["can_post_tweets"]

    with transaction.atomic():
        PolicyRule.objects.update(words="merger")
        assert preview()["requires_approval"]
        transaction.set_rollback(True)
    assert not preview()["requires_approval"]

    # A restore puts older rows back under the same ids.
    elsewhere(lambda: PolicyRule.objects.all().delete())
    elsewhere(lambda: PolicyRule.objects.bulk_create(backup))
    assert preview()["policy_rule"] == "Quiet"


def test_a_rule_made_just_before_the_lock_binds_the_call(transactional_db, account, x, monkeypatch):
    def after_reading_ahead(actor, account, content):
        elsewhere(lambda: PolicyRule.objects.create(name="Quiet", effect="deny", words="merger"))
        return content

    monkeypatch.setattr(resolving, "resolved", after_reading_ahead)
    assert McpAgent().error("x_post_tweet", text="The merger is on")["code"] == "policy_error"
    assert texts_on(x) == []


def test_under_the_lock_a_glance_reads_afresh(account):
    with glance():
        before = spend.prices()
        Price.objects.update(usd=2)
        assert spend.prices() == before
        with locked_account(account.pk):
            assert set(spend.prices().values()) == {2}
