import io
import logging
from urllib.parse import parse_qs, urlsplit

import pytest
from django.core.management import CommandError, call_command

from social.contract.errors import Code
from social.models import Account, AuditLog, Credential
from social.workflow.gateway import tokens
from social.workflow.install import doctor
from social.workflow.manage import mastodon_sign_in
from tests.admin.setup.test_connect import CONNECT, come_back
from tests.support.drafts import configure, fresh, refused
from tests.support.fake_mastodon import Answer, FakeMastodon, answers
from tests.support.mastodon import connected, mastodon, mastodon_account  # noqa: F401

# ruff: noqa: F811
NEW = f"{CONNECT}?network=mastodon"


def begin(owner, at, account=None, **typed):
    path = f"{CONNECT}?account={account.pk}" if account else NEW
    return owner.post(path, {"server": at.url, "review_mode": "all"} | typed)["Location"]


def go_through(owner, server, account=None, **typed):
    return come_back(owner, server.consent(begin(owner, server, account, **typed)))


def granted(server):
    return [token for token, held in server.tokens.items() if held.app]


def run(monkeypatch, secret, *arguments):
    monkeypatch.setattr("sys.stdin", io.StringIO(secret))
    call_command("connect_account", *arguments, stdout=(said := io.StringIO()))
    return said.getvalue()


def test_connecting_takes_the_user_and_the_limits_and_shows_no_secret(owner, mastodon, caplog):
    caplog.set_level(logging.DEBUG)
    mastodon.configuration["statuses"]["max_characters"] = 1500
    address = begin(owner, mastodon, staff_only="on")
    assert parse_qs(urlsplit(address).query)["code_challenge_method"] == ["S256"]
    waiting = str(dict(owner.session))
    page = come_back(owner, mastodon.consent(address))
    account, (app,) = Account.objects.get(), mastodon.apps.values()
    assert f"Connected @desk@{account.net.host}" in page
    assert (account.network, account.max_length, account.review_mode) == ("mastodon", 1500, "all")
    assert account.staff_only
    assert [tokens.access_token(account)] == granted(mastodon)
    kept = str([page, waiting, caplog.text, *Credential.objects.values(), *AuditLog.objects.values()])
    assert not any(secret in kept for secret in (app.secret, *granted(mastodon)))
    assert "1,500 characters" in page
    assert not any(word in page for word in ("Tier", "budget", "X charges", "send_once_more"))


@pytest.mark.parametrize(
    "typed",
    [
        " Social.Example ",
        "@Ann@social.example",
        "ann @ social.example.",
        "HTTPS://social.example:443/",
        "https://social.example/@ann@far.example/113?a=b",
        "social.example/home",
        "@social.example",
    ],
)
def test_a_server_may_be_named_in_many_ways(typed):
    assert mastodon_sign_in.server_in(typed).url == "https://social.example"


@pytest.mark.parametrize(
    "typed", ["", "@ann", "my server.example", "ftp://a.example", "https://a:b@c.example"]
)
def test_what_names_no_server_is_refused(typed):
    with refused(Code.INVALID_INPUT, "such as"):
        mastodon_sign_in.server_in(typed)


def test_a_private_server_needs_the_setting_and_the_form_keeps_what_was_typed(owner, mastodon, settings):
    settings.POSTDESK_ALLOW_PRIVATE_URLS = False
    for typed in (mastodon.url, mastodon.url.removeprefix("http://")):
        page = owner.press(NEW, server=typed, review_mode="standard")
        assert all(each in page for each in ("ALLOW_PRIVATE_URLS", f'value="{typed}"', '"standard" checked'))
    assert mastodon.requests == []


def test_a_domain_leads_to_its_server_but_a_token_does_not_follow(owner, mastodon, monkeypatch):
    with FakeMastodon() as website:
        website.missing = {"/api/v2/instance", "/api/v1/instance"}
        assert "does not answer as a Mastodon" in owner.press(NEW, server=website.url, review_mode="all")
        pointer = Answer(301, None, {"location": f"{mastodon.url}/.well-known/host-meta"})
        website.fail("GET", "/.well-known/host-meta", pointer, times=2)
        assert begin(owner, website).startswith(f"{mastodon.url}/oauth/authorize?")
        with refused(Code.INVALID_INPUT, f"its server is {mastodon.url}"):
            run(monkeypatch, mastodon.user.token, "mastodon", "--server", website.url)
        assert not any(call.headers["Authorization"] for call in website.requests + mastodon.requests)


def test_a_denial_a_foreign_state_and_a_replay_change_nothing(owner, staff, administrator, mastodon):
    page = come_back(owner, mastodon.consent(begin(owner, mastodon), allow=False))
    assert "not granted" in page
    assert "Sign in to Mastodon" in page
    answer = mastodon.consent(begin(owner, mastodon))
    assert "no connection begun in this browser" in come_back(staff(administrator), answer)
    assert not Account.objects.exists()
    come_back(owner, answer)
    assert "used already" in come_back(owner, answer)
    assert len(mastodon.calls("POST", "/oauth/token")) == Account.objects.count() == 1


def test_a_token_whose_user_stays_unknown_is_revoked(owner, mastodon):
    mastodon.fail("GET", "/api/v1/accounts/verify_credentials", answers.UNAVAILABLE)
    assert "503" in go_through(owner, mastodon)
    assert (granted(mastodon), Account.objects.exists()) == ([], False)


def test_reconnecting_keeps_the_settings_and_revokes_the_earlier_token(owner, mastodon):
    go_through(owner, mastodon, review_mode="standard")
    account = Account.objects.get()
    configure(account, time_zone="Europe/Berlin", daily_limit=7)
    assert "It keeps its settings" in go_through(owner, mastodon, review_mode="all")
    kept = Account.objects.get()
    assert (kept.review_mode, kept.time_zone, kept.daily_limit) == ("standard", "Europe/Berlin", 7)
    assert granted(mastodon) == [tokens.access_token(account)]


def test_reconnecting_never_swaps_the_user_or_the_server(owner, mastodon, mastodon_account):
    mastodon.signed_in = mastodon.add_user("ann")
    page = come_back(owner, mastodon.consent(begin(owner, mastodon, mastodon_account, server="far.example")))
    assert "so nothing was changed" in page
    assert (Account.objects.get().x_user_id, granted(mastodon)) == (mastodon.user.id, [])
    assert tokens.access_token(mastodon_account) == mastodon.user.token


def test_disconnecting_revokes_and_reconnecting_resumes(owner, mastodon):
    go_through(owner, mastodon)
    account = Account.objects.get()
    path = f"/admin/social/account/{account.pk}/disconnect/"
    assert "asks Mastodon to revoke" in owner.get(path).text
    assert "did not revoke" not in owner.press(path)
    assert (granted(mastodon), Credential.objects.exists(), bool(fresh(account).paused_at)) == (
        [],
        False,
        True,
    )
    go_through(owner, mastodon, account)
    assert (fresh(account).auth_mode, fresh(account).paused_at) == ("token", None)


def test_checking_names_the_server_and_takes_its_limits(owner, mastodon, mastodon_account):
    mastodon.configuration["statuses"]["max_characters"] = 900
    assert "may have 900 characters" in owner.press(f"/admin/social/account/{mastodon_account.pk}/check/")
    found = [each for each in doctor.examine() if each.topic in ("keys", "scopes", "accounts")]
    assert [(each.level, "Connected to Mastodon" in each.text) for each in found] == [("ok", True)]


def test_saving_the_page_leaves_the_servers_limit(owner, mastodon_account):
    owner.submit(f"/admin/social/account/{mastodon_account.pk}/change/", daily_limit=9)
    assert (fresh(mastodon_account).daily_limit, fresh(mastodon_account).max_length) == (9, 500)


def test_the_command_reads_the_token_from_standard_input(db, owner, mastodon, monkeypatch):
    arguments = ("mastodon", "--server", mastodon.url)
    with pytest.raises(CommandError, match="standard input"):
        run(monkeypatch, "", *arguments)
    with refused(Code.AUTH_FAILED, "does not know that token"):
        run(monkeypatch, "a-wrong-token", *arguments)
    with refused(Code.INVALID_INPUT, "write:statuses"):
        run(monkeypatch, mastodon.grant(mastodon.user, ["read"]), *arguments)
    assert not Account.objects.exclude(auth_mode="sandbox").exists()
    narrow = mastodon.grant(mastodon.user, ["read", "write:statuses"])
    assert "lacks write:media" in run(monkeypatch, f"{narrow}\r\n", *arguments)
    assert run(monkeypatch, mastodon.user.token, *arguments).startswith("Reconnected @desk@")
    account = connected(mastodon)
    assert "Preferences › Development" in owner.press(f"/admin/social/account/{account.pk}/disconnect/")
