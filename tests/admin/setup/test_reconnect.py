"""Connecting a user who is already here. X ends that user's earlier grant, whatever happens next."""

import pytest
from django.db import IntegrityError
from playwright.sync_api import expect

from social.models import Account, AuditLog, Credential
from social.workflow.accounts import creation, lookup
from social.workflow.core import addresses
from social.workflow.delivery import holds
from social.workflow.gateway import tokens
from social.workflow.manage import connecting
from tests.admin.setup.test_connect import CONNECT, _client, begin, come_back, go_through, scopes  # noqa: F401
from tests.support.drafts import configure, fresh, refused, submitted
from tests.support.fake_x import DEFAULT_SCOPES, Drop, answers
from tests.support.oauth import connect

TOKEN, ME = ("POST", "/2/oauth2/token"), ("GET", "/2/users/me")
WITH_LIKES = (*DEFAULT_SCOPES, "like.read", "like.write")


@pytest.mark.parametrize(
    ("mode", "staff_only", "chosen"), [("standard", False, "all"), ("all", True, "standard")]
)
def test_connect_account_keeps_the_settings_of_one_that_is_here(owner, x, mode, staff_only, chosen):
    account = connect(x)
    configure(account, review_mode=mode, staff_only=staff_only)
    answer = owner.post(CONNECT, {"features": ["post"], "review_mode": chosen, "staff_only": not staff_only})
    assert f"keeps its settings: review mode {mode.title()}" in come_back(owner, x.consent(answer.url))
    assert (fresh(account).review_mode, fresh(account).staff_only) == (mode, staff_only)


def test_a_reconnect_says_what_it_changed(owner, x, schedule):
    account = connect(x)
    schedule(account)
    page = go_through(owner, x, account, features=["post", "lists"])
    for said in (
        "had review mode Standard",
        "now has review mode All",
        "gained “Lists”",
        "1 draft went back",
    ):
        assert said in page
    assert "lost “Attach images and video”" in page


def test_the_wrong_user_keeps_its_settings_and_is_told_what_it_lost(owner, x):
    account, x.signed_in = connect(x), x.add_user("second")
    second = connect(x, WITH_LIKES, x.signed_in)
    configure(second, archived=True)
    assert "@second has lost “Likes”" in go_through(owner, x, account)
    assert (fresh(second).archived, fresh(second).review_mode) == (True, "standard")


@pytest.mark.parametrize("by_name", [True, False], ids=["reconnect", "connect account"])
@pytest.mark.parametrize("step", ["too late", "exchange refused", "exchange lost", "who", "save"])
def test_a_failure_after_the_consent_disconnects_and_explains(clock, owner, x, monkeypatch, step, by_name):
    other, account = connect(x, user=x.add_user("second")), connect(x, WITH_LIKES)
    address = begin(owner, account if by_name else None)
    if step == "too late":
        clock.shift(1000)
    elif step == "exchange refused":
        x.fail(*TOKEN, answers.CODE_INVALID)
    elif step == "exchange lost":
        x.fail(*TOKEN, Drop(stored=True))
    elif step == "who":
        x.fail(*ME, answers.UNAVAILABLE, times=3)
    else:
        monkeypatch.setattr(tokens, "store", _fail_to_store)
    answer = x.consent(address)
    x.grants[:] = [grant for grant in x.grants if grant.user != x.user]
    assert "so it is disconnected until you reconnect it" in come_back(owner, answer)
    assert (fresh(account).auth_mode, Credential.objects.get().account) == ("none", other)
    assert fresh(other).paused_at is None
    assert "try at connecting did not finish" in owner.get("/admin/").text
    assert "did not finish" in AuditLog.objects.get(verb="disconnect").note
    assert 'value="likes" checked' in owner.get(f"{CONNECT}?account={account.pk}").text
    monkeypatch.undo()
    go_through(owner, x, account)
    assert (fresh(account).auth_mode, fresh(account).paused_at) == ("oauth2_user_context", None)


def _fail_to_store(*_):
    raise IntegrityError


def test_a_failure_that_left_the_earlier_grant_alive_leaves_the_account_working(owner, x):
    account = connect(x)
    x.fail(*TOKEN, answers.CODE_INVALID)
    assert "still works" in go_through(owner, x, account)
    assert (tokens.access_token(account), fresh(account).paused_at) == (x.grants[0].access_token, None)
    assert not account.charges.exists()


def test_a_failure_as_the_wrong_user_disconnects_that_one(owner, x):
    account, x.signed_in = connect(x), x.add_user("second")
    second = connect(x, user=x.signed_in)
    x.fail(*ME, answers.CREDITS_DEPLETED)
    go_through(owner, x, account)
    assert (fresh(account).is_disconnected, fresh(second).is_disconnected) == (False, True)


@pytest.mark.parametrize("fault", [answers.UNAVAILABLE, answers.INVALID_CLIENT], ids=["outage", "bad secret"])
def test_where_x_cannot_tell_the_account_is_paused_with_its_tokens_kept(owner, x, fault):
    account, other = connect(x), connect(x, user=x.add_user("second"))
    x.fail(*TOKEN, fault, times=9)
    assert "signed in to X as @second, its tokens may have ended" in go_through(owner, x, account)
    assert "reconnect did not finish" in fresh(account).pause_reason
    assert (Credential.objects.count(), fresh(other).paused_at) == (2, None)


def test_a_failure_shows_on_an_account_that_staff_had_paused(owner, x, reviewer):
    account = connect(x)
    holds.pause(reviewer, account.pk)
    x.fail(*ME, answers.CREDITS_DEPLETED)
    go_through(owner, x, account)
    assert (fresh(account).is_disconnected, fresh(account).pause_cause) == (True, "staff")


def test_a_failure_falls_back_to_the_keys(owner, x, account):
    connect(x)
    x.fail(*ME, answers.CREDITS_DEPLETED)
    assert "back on its keys" in go_through(owner, x, account)
    assert (fresh(account).auth_mode, fresh(account).paused_at) == ("oauth1_user_context", None)


def test_the_account_of_the_keys_has_a_name_without_a_call_to_x(owner, x, keys):
    creation.create_accounts_for_environment()
    account = Account.objects.get()
    for path in ("/admin/", "/admin/social/account/", "/admin/social/draft/add/"):
        assert f"Your X account (user {x.user.id})" in owner.get(path).text
    assert (account.handle, x.requests) == ("", [])
    owner.press(f"/admin/social/account/{account.pk}/check/")
    assert (str(fresh(account)), fresh(account).name) == (f"@{x.user.username}", x.user.name)


@pytest.mark.slow
def test_a_disconnected_account_says_so_wherever_it_is_shown_or_chosen(open_page, x, administrator, agent):
    account = connect(x)
    connect(x, user=x.add_user("second"))
    draft = submitted(agent, account, "Hello", sensitive=True)
    connecting.disconnect(administrator, account.pk)
    with refused("invalid_input", f"{account.handle} (disconnected), second"):
        lookup.find(agent)
    page = open_page(administrator)
    lists = ("draft", "draft/add", f"draft/{draft.pk}/change", "account", "mediafile", "agent/add")
    for path in ("", "review/", "calendar/", "results/", "import/", *(f"social/{each}/" for each in lists)):
        page.goto(f"/admin/{path}")
        expect(page.locator("#content")).to_contain_text(f"@{account.handle} (disconnected)")


@pytest.mark.slow
def test_the_page_says_what_would_be_lost_and_offers_it_back(open_page, live_server, administrator, x):
    def authorize():
        page.get_by_role("button", name="Continue to X").click()
        page.get_by_role("button", name="Authorize app").click()

    account = connect(x, WITH_LIKES)
    addresses.remember_local_url(live_server.url.replace("localhost", "127.0.0.1"))
    page = open_page(administrator, CONNECT)
    warning = page.locator("label", has_text="Likes").get_by_text("would lose this")
    expect(warning).to_be_hidden()
    page.get_by_label("Likes").uncheck()
    expect(warning).to_be_visible()
    authorize()
    expect(page.get_by_text("It keeps its settings: review mode Standard")).to_be_visible()
    page.get_by_role("link", name="Reconnect with what it had").click()
    authorize()
    expect(page.get_by_text("It gained “Likes”")).to_be_visible()
    assert scopes(account) == set(WITH_LIKES)

    x.fail(*ME, answers.CREDITS_DEPLETED)
    page.get_by_role("link", name="Reconnect", exact=True).click()
    authorize()
    expect(page.get_by_role("status").filter(has_text="is disconnected")).to_contain_text("did not finish")
