import pytest

from social.contract.content import Content
from social.models import Account
from social.workflow.accounts import creation, lookup
from social.workflow.core import heartbeat
from social.workflow.delivery import immediate
from social.workflow.gateway import environment
from social.workflow.worker import tasks
from tests.support.drafts import CREATE, fresh, refused, run_for, submitted, texts_on
from tests.support.worker import work


@pytest.fixture
def restart_with(settings):
    def restart(**variables):
        for name, value in variables.items():
            setattr(settings, name, value)
        creation.create_accounts_for_environment()

    return restart


def test_four_keys_make_an_account_whose_handle_is_learned_on_the_first_live_call(agent, x, restart_with):
    restart_with(**x.env())
    restart_with()
    account = lookup.resolve(agent)
    assert (account.handle, x.requests, Account.objects.count()) == ("", [], 1)
    immediate.post_now(agent, account, Content.of("Hello"))
    assert (fresh(account).handle, fresh(account).access_level) == (x.user.username, "read-write")


def test_naming_the_account_before_its_handle_is_known_asks_x(agent, x, restart_with):
    restart_with(**x.env())
    assert lookup.resolve(agent, f"@{x.user.username.upper()}").x_user_id == x.user.id


def test_new_keys_of_the_same_user_keep_the_account_and_lift_the_pause(agent, account, x, restart_with):
    x.new_keys(x.user)
    submitted(agent, account, "Hello")
    work()
    assert fresh(account).pause_cause == "credentials"
    restart_with(**x.env())
    tasks.beat()
    work()
    assert (texts_on(x), Account.objects.count()) == (["Hello"], 1)


@pytest.mark.parametrize("ever_called", [True, False])
def test_another_users_keys_never_send_the_first_users_drafts(agent, x, restart_with, clock, ever_called):
    restart_with(**x.env())
    first = lookup.resolve(agent, x.user.username if ever_called else "")
    draft = submitted(agent, first, "For the first account")
    restart_with(**x.env(x.add_user("second")))
    tasks.beat()
    assert heartbeat.accounts_without_keys(heartbeat.worker_health()) == [first]
    run_for(clock, 4000)
    assert (x.calls(*CREATE), fresh(draft).state) == ([], "held")
    with refused("invalid_input", "second"):
        lookup.resolve(agent)


def test_new_keys_that_x_refuses_send_nothing_and_are_not_tried_over_and_over(
    agent, account, x, restart_with
):
    restart_with(TWITTER_ACCESS_SECRET="mistyped")
    for _ in range(3):
        with refused("auth_failed", "could not be checked"):
            lookup.resolve(agent)
    assert len(x.requests) == 1


def test_correcting_keys_that_never_worked_keeps_the_account(agent, x, restart_with):
    restart_with(**x.env() | {"TWITTER_API_SECRET": "mistyped"})
    account = lookup.resolve(agent)
    restart_with(**x.env())
    assert lookup.resolve(agent) == account


def test_a_process_without_the_keys_neither_claims_nor_posts(agent, account, x, restart_with):
    restart_with(**dict.fromkeys(environment.KEY_NAMES, ""))
    draft = submitted(agent, account, "Hello")
    work()
    with refused("not_configured", "does not have the keys"):
        immediate.post_now(agent, account, Content.of("Now"))
    assert (fresh(draft).state, x.requests) == ("scheduled", [])


def test_read_only_keys_are_told_to_be_regenerated_before_any_post(agent, x, restart_with):
    x.user.access_level = "read"
    restart_with(**x.env())
    with refused("permission_denied", "regenerate"):
        immediate.post_now(agent, lookup.resolve(agent), Content.of("Hello"))
    assert x.calls(*CREATE) == []


def test_the_sandbox_is_the_default_only_while_there_are_no_keys_at_all(agent, sandbox, x, restart_with):
    assert lookup.resolve(agent) == sandbox
    restart_with(TWITTER_API_KEY="a", TWITTER_ACCESS_TOKEN="b")
    with refused("not_configured", "TWITTER_API_SECRET, TWITTER_ACCESS_SECRET"):
        lookup.resolve(agent)
    restart_with(**x.env())
    assert not lookup.resolve(agent).is_sandbox
    assert lookup.resolve(agent, "sandbox") == sandbox


def test_no_account_and_a_wrong_handle_each_name_the_fix(agent, request):
    with refused("not_configured", "TWITTER_API_KEY"):
        lookup.resolve(agent)
    request.getfixturevalue("sandbox")
    with refused("invalid_input", "Pass one of: sandbox"):
        lookup.resolve(agent, "nobody")
