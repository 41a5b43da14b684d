import logging
from urllib.parse import parse_qs, urlsplit

import pytest

from mcp_bridge import registry
from social.contract.content import Content
from social.contract.features import FEATURES, scopes_for
from social.models import Account, AuditLog, Credential, KeyBinding
from social.workflow.accounts import creation
from social.workflow.delivery import holds
from social.workflow.drafts import writing
from social.workflow.gateway import tokens
from tests.support.fake_x import DEFAULT_SCOPES, answers
from tests.support.oauth import connect
from tests.support.worker import work

CONNECT = "/admin/social/account/connect/"


@pytest.fixture(autouse=True)
def _client(x, settings):
    settings.TWITTER_CLIENT_ID, settings.TWITTER_CLIENT_SECRET = x.client_id, x.client_secret


def begin(owner, account=None, features=("post", "media"), review_mode="all", **headers):
    path = f"{CONNECT}?account={account.pk}" if account else CONNECT
    return owner.post(path, {"features": features, "review_mode": review_mode}, **headers)["Location"]


def come_back(owner, address):
    return owner.get(f"{urlsplit(address).path}?{urlsplit(address).query}", follow=True).text


def go_through(owner, x, account=None, **choices):
    return come_back(owner, x.consent(begin(owner, account, **choices)))


def scopes(account):
    return set(account.scopes.values_list("scope", flat=True))


@pytest.mark.parametrize("public", [False, True], ids=["confidential", "public"])
def test_connecting_makes_an_account_with_the_chosen_scopes(owner, x, settings, public):
    if public:
        settings.TWITTER_CLIENT_ID, settings.TWITTER_CLIENT_SECRET = x.public_client_id, ""
    assert f"Connected @{x.user.username}" in go_through(owner, x)
    account = Account.objects.get()
    assert (account.x_user_id, account.review_mode, scopes(account)) == (
        x.user.id,
        "all",
        set(DEFAULT_SCOPES),
    )
    assert tokens.access_token(account) == x.grants[0].access_token
    assert AuditLog.objects.get(verb="connect").cost == account.charges.get().usd > 0


def test_the_page_preselects_review_of_all_and_shows_the_callback(owner, settings):
    settings.POSTDESK_PUBLIC_URL = "https://desk.example.com"
    page = owner.get(CONNECT).text
    assert 'value="all" checked' in page
    assert "https://desk.example.com/oauth/callback" in page
    query = parse_qs(urlsplit(begin(owner, HTTP_HOST="testserver")).query)
    assert query["redirect_uri"] == ["https://desk.example.com/oauth/callback"]
    assert query["code_challenge_method"] == ["S256"]


def test_the_features_cover_every_scope_that_a_tool_needs():
    needed = {scope for tool in registry.all_tools() for scope in tool.requires_scopes}
    assert needed <= set(scopes_for(feature.name for feature in FEATURES))


def test_without_a_client_id_the_page_says_what_to_set(owner, settings):
    settings.TWITTER_CLIENT_ID = ""
    assert "TWITTER_CLIENT_ID is not set" in owner.get(CONNECT).text
    assert "client id from console.x.com" in owner.press(CONNECT, review_mode="all")


def test_cancelling_at_x_changes_nothing(owner, x):
    assert "not granted" in come_back(owner, x.consent(begin(owner), allow=False))
    assert not Account.objects.exists()


def test_an_answer_works_once(owner, x):
    answer = x.consent(begin(owner))
    come_back(owner, answer)
    assert "used already" in come_back(owner, answer)
    assert len(x.calls("POST", "/2/oauth2/token")) == 1


def test_an_answer_is_refused_in_another_session_or_with_another_state(owner, staff, administrator, x):
    answer = x.consent(begin(owner))
    assert "Start again" in come_back(staff(administrator), answer)
    assert "Start again" in come_back(owner, answer.replace("state=", "state=x"))
    assert x.calls("POST", "/2/oauth2/token") == []


def test_an_answer_that_comes_too_late_is_refused(clock, owner, x):
    address = begin(owner)
    clock.shift(1000)
    assert "Start again" in come_back(owner, x.consent(address))


@pytest.mark.parametrize(
    ("public_url", "lands_on"),
    [("", "http://localhost:8000/admin/"), ("https://desk.example.com", "/admin/")],
)
def test_a_browser_on_localhost_is_led_back_to_its_session(owner, client, x, settings, public_url, lands_on):
    settings.POSTDESK_PUBLIC_URL = public_url
    answer = urlsplit(x.consent(begin(owner, HTTP_HOST="localhost:8000")))
    assert client.get(f"{answer.path}?{answer.query}")["Location"].startswith(lands_on)


@pytest.mark.parametrize(
    ("call", "fault", "said"),
    [
        (("POST", "/2/oauth2/token"), answers.INVALID_CLIENT, "TWITTER_CLIENT_SECRET"),
        (("GET", "/2/users/me"), answers.CREDITS_DEPLETED, "Buy credits"),
    ],
)
def test_a_refusal_by_x_is_shown_and_leaves_no_account_or_grant(owner, x, call, fault, said):
    x.fail(*call, fault)
    assert said in go_through(owner, x)
    assert (Account.objects.count(), x.grants) == (0, [])


def test_a_hiccup_while_asking_who_connected_is_ridden_out(owner, x):
    x.fail("GET", "/2/users/me", answers.UNAVAILABLE)
    assert "Connected @" in go_through(owner, x)


def test_several_users_are_several_accounts(owner, x):
    go_through(owner, x)
    x.signed_in = x.add_user("second")
    go_through(owner, x)
    assert [account.handle for account in Account.objects.all()] == [x.user.username, "second"]


def test_reconnecting_adds_scopes_and_releases_what_a_dead_token_held(owner, x, agent):
    account = connect(x)
    draft = writing.create(agent, account, Content.of("Hello"), submit=True)
    x.grants.clear()
    work()
    assert 'value="standard" checked' in owner.get(f"{CONNECT}?account={account.pk}").text
    go_through(owner, x, account, features=["post", "lists"], review_mode="standard")
    work()
    draft.refresh_from_db()
    assert (draft.state, draft.account.paused_at) == ("published", None)
    assert scopes(account) ^ set(DEFAULT_SCOPES) == {"list.read", "list.write", "media.write"}


def test_reconnecting_leaves_a_pause_by_staff(owner, x, reviewer):
    account = connect(x)
    holds.pause(reviewer, account.pk)
    go_through(owner, x, account)
    assert Account.objects.get().pause_cause == "staff"


def test_reconnecting_as_a_stranger_says_so_and_changes_nothing(owner, x):
    account = connect(x)
    x.signed_in = x.add_user("stranger")
    assert "signed in to X as @stranger" in go_through(owner, x, account)
    assert (Account.objects.count(), [grant.user for grant in x.grants]) == (1, [x.user])
    assert account.charges.get().usd > 0  # X still charged for saying who it was


def test_reconnecting_as_another_of_our_accounts_keeps_that_one_working(owner, x):
    account, x.signed_in = connect(x), x.add_user("second")
    second = connect(x, user=x.signed_in)
    assert "signed in to X as @second" in go_through(owner, x, account)
    assert tokens.access_token(second) == x.grants[-1].access_token
    assert {each.review_mode for each in Account.objects.all()} == {"standard"}


@pytest.mark.parametrize("hint", [None, "", "42"], ids=["telling", "silent", "misleading"])
def test_the_user_behind_keys_that_x_was_never_asked_about_keeps_the_account(owner, x, keys, schedule, hint):
    creation.create_accounts_for_environment()
    if hint is not None:
        KeyBinding.objects.update(user_hint=hint)
    draft = schedule(Account.objects.get())
    assert "keeps its settings: review mode Standard" in go_through(owner, x)
    account = Account.objects.get()
    assert (account.auth_mode, account.drafts.get()) == ("oauth2_user_context", draft)


def test_another_user_does_not_take_over_the_account_of_the_keys(owner, x, keys):
    creation.create_accounts_for_environment()
    x.signed_in = x.add_user("second")
    go_through(owner, x)
    assert dict(Account.objects.values_list("handle", "auth_mode")) == {
        x.user.username: "oauth1_user_context",
        "second": "oauth2_user_context",
    }


def test_disconnecting_revokes_and_holds_drafts_until_a_reconnect(owner, x, agent):
    account = connect(x)
    draft = writing.create(agent, account, Content.of("Hello"), submit=True)
    owner.press(f"/admin/social/account/{account.pk}/disconnect/")
    assert (x.grants, Credential.objects.count(), scopes(account)) == ([], 0, set())
    assert "Reconnect it first" in owner.press(f"/admin/social/account/{account.pk}/resume/")
    work()
    draft.refresh_from_db()
    assert (draft.state, draft.account.auth_mode) == ("held", "none")
    go_through(owner, x, account, review_mode="standard")
    work()
    assert [post.text for post in x.posts] == ["Hello"]


def test_disconnecting_falls_back_to_the_keys(owner, x, account):
    connect(x)
    path = f"/admin/social/account/{account.pk}/disconnect/"
    assert "goes on posting" in owner.get(path).text
    owner.press(path)
    account.refresh_from_db()
    assert (account.auth_mode, account.paused_at, x.grants) == ("oauth1_user_context", None, [])


def test_disconnecting_while_x_is_down_forgets_the_tokens_and_says_what_is_left(owner, x):
    account = connect(x)
    x.fail("POST", "/2/oauth2/revoke", answers.UNAVAILABLE)
    assert "X did not revoke" in owner.press(f"/admin/social/account/{account.pk}/disconnect/")
    assert not Credential.objects.exists()


def test_no_secret_reaches_a_page_the_log_or_the_audit(owner, x, caplog):
    caplog.set_level(logging.DEBUG)
    seen = go_through(owner, x)
    account, secrets = Account.objects.get(), [x.client_secret]
    for action in ("check", "disconnect"):
        secrets += [x.grants[0].access_token, x.grants[0].refresh_token]
        x.expire_tokens()
        seen += owner.press(f"/admin/social/account/{account.pk}/{action}/")
    seen += caplog.text + str(list(AuditLog.objects.values()))
    assert len(set(secrets)) == 5
    assert [secret for secret in secrets if secret in seen] == []
