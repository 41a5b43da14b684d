import pytest
from django.db import OperationalError, connection
from django.test.utils import CaptureQueriesContext

from social.contract.actors import system
from social.contract.errors import PostdeskError
from social.kernel.fingerprint import text_hash
from social.models import Account, Agent, AuditLog, Draft
from social.workflow.accounts import agents, creation
from social.workflow.delivery import immediate
from social.workflow.drafts import describing
from tests.support.mcp import McpAgent

pytestmark = pytest.mark.django_db


def explode(*arguments, **keywords):
    raise RuntimeError("the secret is hunter2")


@pytest.mark.parametrize("wrong", [{"images": ["1"]}, {"dryrun": True}, {"reply_to": 1436278513418522600}])
def test_a_bad_argument_posts_nothing_and_is_on_record(account, x, wrong):
    error = McpAgent().error("twitter_create_tweet", text="Hello", dry_run=False, **wrong)
    assert (error["error_code"], error["tweet_id"], x.requests) == ("INVALID_INPUT", None, [])
    row = AuditLog.objects.get(actor="agent:writer")
    assert (row.action, row.error_code) == ("twitter_create_tweet", "invalid_input")
    assert row.parameters["text_hash"] == text_hash("Hello")


def test_a_refusal_that_the_workflow_recorded_is_not_recorded_again(account):
    assert McpAgent().error("x_post_tweet", text="a" * 281)["code"] == "tweet_too_long"
    assert AuditLog.objects.filter(actor="agent:writer").count() == 1


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("twitter_create_tweet", {"text": "Hello"}),
        ("twitter_create_tweet", {"text": "a" * 281, "dry_run": "true"}),
        ("twitter_create_tweet", {"txt": "Hello"}),
        ("x_post_tweet_dry_run", {"text": "Hello", "media_ids": ["123"]}),
        ("x_post_thread_dry_run", {"tweets": []}),
        ("split_thread", {"text": "Hello"}),
    ],
)
def test_a_dry_run_writes_nothing_and_calls_nobody_whatever_its_outcome(account, x, tool, arguments):
    bot = McpAgent()
    with CaptureQueriesContext(connection) as queries:
        bot.call(tool, **arguments)
    assert {query["sql"].split()[0] for query in queries} == {"SELECT"}
    assert x.requests == []


def test_a_crash_while_posting_warns_against_repeating_and_shows_nothing_of_itself(account, monkeypatch):
    monkeypatch.setattr(immediate, "post_now", explode)
    error = McpAgent().error("x_post_tweet", text="Hello")
    assert (error["code"], error["retryable"]) == ("outcome_unknown", False)
    assert "do not repeat" in error["message"]
    assert "hunter2" not in str(error) + AuditLog.objects.get(actor="agent:writer").note


def test_a_crash_while_reading_is_a_plain_error(account, monkeypatch):
    monkeypatch.setattr(describing, "list_drafts", explode)
    error = McpAgent().error("list_drafts")
    assert error["code"] == "api_error"
    assert "hunter2" not in error["message"]


def test_a_post_is_reported_even_if_the_bookkeeping_after_it_fails(account, x, monkeypatch):
    def locked(agent):
        raise OperationalError("database is locked")

    monkeypatch.setattr(agents, "note_seen", locked)
    assert McpAgent().data("x_post_tweet", text="Hello")["id"] == x.posts[0].id


def test_sandbox_results_say_so_and_real_ones_do_not(account, sandbox):
    bot, there = McpAgent(), {"account": sandbox.handle}
    posted = bot.call("x_post_tweet", text="One", **there)
    assert posted["meta"]["sandbox"] is True
    assert bot.call("get_draft", draft_id=posted["data"]["draft_id"])["meta"]["sandbox"] is True
    assert bot.call("twitter_create_tweet", text="Two", dry_run=False, **there)["sandbox"] is True
    assert bot.call("x_post_tweet", text="", **there)["meta"]["sandbox"] is True
    assert set(bot.call("x_post_tweet", text="Three")["meta"]) == {"elapsed_ms"}


def test_what_staff_change_binds_an_open_connection(account):
    bot = McpAgent(profile="admin")
    row = Agent.objects.filter(pk=bot.row.pk)
    assert "approve_draft" in bot.tool_names()

    row.update(profile="api-readonly")
    assert "x_post_tweet" not in bot.tool_names()
    assert "needs the write profile" in bot.error("x_post_tweet", text="Hello")["message"]

    row.update(profile="", toolsets=["drafts"])
    assert "publish toolset" in bot.error("x_post_tweet", text="Hello")["message"]

    row.update(all_accounts=False)
    assert bot.error("create_draft", text="Hello")["code"] == "permission_denied"

    row.update(all_accounts=True, disabled=True)
    assert bot.tool_names() == []
    assert "disabled" in bot.error("create_draft", text="Hello")["message"]
    assert AuditLog.objects.filter(actor="agent:writer", approval_status="denied").count() == 4

    row.delete()
    assert "removed" in bot.error("create_draft", text="Hello")["message"]
    assert not Draft.objects.exists()


def test_last_seen_is_written_at_most_once_a_minute(sandbox, clock):
    bot = McpAgent()

    def seen_after(seconds):
        clock.shift(seconds)
        bot.data("list_drafts")
        return Agent.objects.get().last_seen

    first = seen_after(0)
    assert seen_after(5) == first
    assert seen_after(60) > first


def test_the_account_flag_is_the_default_and_the_only_account(account, sandbox):
    theirs = McpAgent("other").data("create_draft", text="On the real account")
    bot = McpAgent(account=sandbox.handle.upper())
    assert bot.data("create_draft", text="Hello")["account"] == sandbox.handle
    assert bot.data("list_drafts", account=f"@{sandbox.handle}")["drafts"]
    refusal = bot.error("x_post_tweet", text="Hello", account=account.handle)
    assert (refusal["code"], "--account" in refusal["message"]) == ("permission_denied", True)
    assert bot.error("get_draft", draft_id=theirs["id"])["code"] == "permission_denied"


def test_the_account_flag_works_before_the_handle_is_known(keys, x):
    creation.create_accounts_for_environment()
    creation.create_sandbox(system("tests"))
    bot = McpAgent(account=x.user.username)
    bot.caller.check_account()
    assert bot.data("x_post_tweet_dry_run", text="Hello")["x_client_available"] is True
    assert bot.data("x_post_tweet", text="Hello")["id"] == x.posts[0].id


@pytest.mark.parametrize("by_flag", [True, False], ids=["flag", "argument"])
def test_tools_that_call_nobody_take_the_handle_before_x_has_told_it(keys, x, by_flag):
    creation.create_accounts_for_environment()
    creation.create_sandbox(system("tests"))
    named = {"account": x.user.username}
    bot, arguments = (McpAgent(**named), {}) if by_flag else (McpAgent(), named)
    assert bot.data("get_capabilities", **arguments)["auth"]["mode"] == "oauth1_user_context"
    assert bot.data("x_post_tweet_dry_run", text="Hello", **arguments)["x_client_available"] is True
    for tool in ("list_drafts", "get_request", "get_spend", "get_results"):
        assert set(bot.call(tool, **arguments)["meta"]) == {"elapsed_ms"}
        bot.data(tool, **arguments)
    assert x.requests == []


@pytest.mark.parametrize(("tool", "key"), [("list_drafts", "drafts"), ("get_request", "requests")])
def test_a_list_is_of_one_account_and_empty_before_there_is_any(db, tool, key):
    bot = McpAgent()
    assert bot.data(tool)[key] == []
    creation.create_sandbox(system("tests"), "first")
    assert bot.call(tool)["meta"]["sandbox"] is True
    creation.create_sandbox(system("tests"), "second")
    refusal = bot.error(tool)
    assert (refusal["code"], "first, second" in refusal["message"]) == ("invalid_input", True)
    assert bot.data(tool, account="second")[key] == []


def test_keys_of_another_user_than_the_account_flag_names_post_nothing(keys, x):
    creation.create_accounts_for_environment()
    McpAgent(account="someone_else").error("x_post_tweet", text="Hello")
    assert (x.posts, Account.objects.get().handle) == ([], x.user.username)


def test_a_mistyped_account_flag_is_refused_with_the_handles_there_are(account):
    with pytest.raises(PostdeskError, match=f"no account 'typo'.*{account.handle}"):
        McpAgent(account="typo").caller.check_account()
