import pytest

from social.contract.errors import Code
from social.models import Account, AuditLog, Credential
from social.workflow.gateway import vault
from social.workflow.gateway.networks import connector
from social.workflow.manage import bluesky_sign_in
from tests.admin.setup.test_connect import CONNECT
from tests.admin.setup.test_connect_mastodon import run
from tests.support.drafts import configure, fresh, refused

NEW = f"{CONNECT}?network=bluesky"


@pytest.fixture
def user(_owner, settings):
    settings.POSTDESK_ALLOW_PRIVATE_URLS = True
    return _owner


def filled_in(user, proxy, **typed):
    return {
        "handle": user.handle,
        "app_password": user.app_password,
        "server": proxy.url,
        "review_mode": "all",
    } | typed


@pytest.mark.parametrize(
    "typed",
    [
        " Ann.bsky.social ",
        "@ann",
        "\u202a@ann.bsky.social\u202c",
        "https://bsky.app/profile/ann.bsky.social/post/3k?x=1",
        "bsky.app/profile/ann.bsky.social",
        "at://ann.bsky.social",
    ],
)
def test_a_handle_may_be_typed_in_many_ways(typed):
    assert bluesky_sign_in.handle_in(typed) == "ann.bsky.social"


@pytest.mark.parametrize("typed", ["", "ann@example.com", "ann smith", "abcd-efgh-ijkl-mnop"])
def test_what_is_no_handle_is_refused(typed):
    with refused(Code.INVALID_INPUT, "name.bsky.social") as caught:
        bluesky_sign_in.handle_in(typed)
    assert "abcd" not in caught.value.message


def test_the_app_password_is_kept_only_on_request(owner, user, proxy):
    page = owner.press(NEW, **filled_in(user, proxy))
    account = Account.objects.get()
    assert (account.network, account.x_user_id, account.credential.secret) == ("bluesky", user.did, "")
    assert "Not kept" in page
    again = f"{CONNECT}?account={account.pk}"
    page += owner.press(again, **filled_in(user, proxy, keep_password="on"))
    assert vault.unseal(Credential.objects.get().secret) == user.app_password
    assert 'name="keep_password" checked' in owner.get(again).text
    page += owner.press(again, **filled_in(user, proxy))
    assert Credential.objects.get().secret == ""
    assert user.app_password not in str([page, *AuditLog.objects.values(), dict(owner.session)])


def test_a_wrong_password_keeps_the_form_but_not_the_password(owner, user, proxy):
    page = owner.press(NEW, **filled_in(user, proxy, app_password="aaaa-bbbb-cccc-dddd"))
    assert all(each in page for each in ("refused the handle or the password", f'value="{user.handle}"'))
    assert ("aaaa-bbbb" in page, Account.objects.exists()) == (False, False)


def test_reconnecting_never_swaps_the_user_and_disconnecting_ends_the_session(owner, user, proxy, pds):
    owner.press(NEW, **filled_in(user, proxy))
    account = Account.objects.get()
    page = owner.press(f"{CONNECT}?account={account.pk}", **filled_in(pds.sign_up(), proxy))
    assert "so nothing was changed" in page
    assert Account.objects.get().x_user_id == user.did
    assert f"knows this account as @{user.handle}" in owner.press(
        f"/admin/social/account/{account.pk}/check/"
    )
    renew = connector(account).renewal(account, vault.unseal(account.credential.refresh_token), "")
    assert "did not revoke" not in owner.press(f"/admin/social/account/{account.pk}/disconnect/")
    with refused(Code.AUTH_FAILED):
        renew()


def test_the_command_reconnects_with_the_settings_as_they_are(db, user, proxy, monkeypatch):
    arguments = ("bluesky", f"@{user.handle.upper()}", "--server", proxy.url)
    assert run(monkeypatch, f"{user.app_password}\n", *arguments).startswith(f"Connected @{user.handle}")
    account = Account.objects.get(x_user_id=user.did)
    configure(account, review_mode="all", archived=True)
    assert "no longer archived" in run(monkeypatch, user.app_password, *arguments, "--keep-password")
    assert (fresh(account).review_mode, bool(Credential.objects.get().secret)) == ("all", True)
