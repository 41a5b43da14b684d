from datetime import UTC, datetime
from pathlib import Path

import pytest

from social.contract.errors import Code
from social.models import Account, AuditLog, Credential
from social.workflow.capabilities.problems import Topic, problems
from social.workflow.gateway import environment, vault
from social.workflow.manage import connecting, upgrading
from tests.support.drafts import configure, fresh, later, refused, run_for, submitted, together
from tests.support.fake_x import Drop
from tests.support.staff import client_of

TOKEN = ("POST", "/2/oauth2/token")


@pytest.fixture(autouse=True)
def _client_id(x, settings):
    settings.TWITTER_CLIENT_ID, settings.TWITTER_CLIENT_SECRET = x.client_id, x.client_secret


@pytest.fixture
def oauth1_far_from_its_end():
    """Here the date counts."""


def holds_the_live_pair(x):
    return [vault.unseal(Credential.objects.get().refresh_token)] == [each.refresh_token for each in x.grants]


def test_one_press_keeps_the_account_and_its_draft_goes_out(clock, administrator, account, x):
    draft = submitted(administrator, account, "Hello", when=later(minutes=5))
    configure(account, time_zone="Asia/Tokyo", daily_limit=7)
    browser, path = client_of(administrator), f"/admin/social/account/{account.pk}/"
    assert f'action="{path}upgrade/"' in browser.get(f"{path}change/").text
    assert "now uses OAuth 2.0" in browser.post(f"{path}upgrade/", follow=True).text
    x.oauth1_retired = True
    run_for(clock, 400)
    kept = Account.objects.get()
    assert (kept.pk, kept.time_zone, kept.daily_limit) == (account.pk, "Asia/Tokyo", 7)
    assert fresh(draft).state == "published"


def test_two_presses_make_one_exchange(transactional_db, administrator, account, x):
    x.latency = 0.2
    together(*[lambda: upgrading.upgrade(administrator, fresh(account))] * 2)
    assert (len(x.calls(*TOKEN)), holds_the_live_pair(x)) == (1, True)


def test_a_lost_answer_changes_nothing_and_can_be_repeated(administrator, account, x):
    x.fail(*TOKEN, Drop(stored=True))
    with refused(Code.X_UNAVAILABLE, "press the button again"):
        upgrading.upgrade(administrator, account)
    assert (fresh(account).auth_mode, len(x.grants)) == ("oauth1_user_context", 1)
    assert (upgrading.upgrade(administrator, account), holds_the_live_pair(x)) == ([], True)


def test_refused_keys_name_the_other_way_and_no_secret(administrator, account, x):
    x.oauth1_retired = True
    with refused(Code.AUTH_FAILED, "Sign in at X instead"):
        upgrading.upgrade(administrator, account)
    assert (fresh(account).paused_at, Credential.objects.count()) == (None, 0)
    assert x.user.keys.access_secret not in str(list(AuditLog.objects.values()))


def test_read_only_keys_say_which_scopes_are_lacking(administrator, account, x):
    x.user.access_level = "read"
    assert upgrading.upgrade(administrator, account) == ["media.write", "tweet.write"]


def test_only_an_administrator_upgrades_and_only_the_keys_account(
    administrator, reviewer, account, sandbox, x
):
    with refused(Code.PERMISSION_DENIED):
        upgrading.upgrade(reviewer, account)
    with refused(Code.INVALID_INPUT):
        upgrading.upgrade(administrator, sandbox)
    assert x.requests == []


def test_revoking_names_each_kind_of_token(administrator, account, x):
    upgrading.upgrade(administrator, account)
    (grant,) = x.grants
    assert connecting.disconnect(administrator, account.pk) == ""
    sent = {call.form["token_type_hint"]: call.form["token"] for call in x.calls("POST", "/2/oauth2/revoke")}
    assert sent == {"refresh_token": grant.refresh_token, "access_token": grant.access_token}


@pytest.mark.parametrize(
    ("month", "day", "expected"), [(2, 28, []), (3, 1, ["warning"]), (3, 31, ["error"]), (9, 1, ["error"])]
)
def test_the_banner_warns_for_the_last_thirty_days_and_after(account, clock, month, day, expected):
    clock.move_to(datetime(2027, month, day, tzinfo=UTC))
    assert [each.severity for each in problems() if each.topic is Topic.RETIREMENT] == expected


def test_the_manual_gives_the_same_date():
    assert str(environment.OAUTH1_ENDS) in (Path(__file__).parents[3] / "docs/accounts.md").read_text()
