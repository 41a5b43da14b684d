import pytest

from social.contract.content import Content
from social.contract.errors import Code
from social.models import AuditLog, Credential
from social.workflow.accounts import idle_sessions
from social.workflow.core.locks import after
from social.workflow.delivery import immediate
from social.workflow.gateway import tokens, vault
from social.workflow.manage import bluesky_sign_in
from tests.support.bluesky.proxy import drop_after, refuse
from tests.support.drafts import fresh, refused, together


def test_the_server_is_found_from_the_handle_and_only_the_session_is_kept(
    local_bluesky, administrator, owner, pds
):
    account = bluesky_sign_in.connect(administrator, f"@{owner.handle.upper()}", owner.app_password).account
    assert (account.server, account.x_user_id, account.handle) == (pds.url, owner.did, owner.handle)
    credential = Credential.objects.get()
    assert credential.secret == ""
    assert vault.unseal(credential.refresh_token).startswith("ey")
    rows = str([*Credential.objects.values(), *AuditLog.objects.values()])
    assert owner.app_password not in rows
    assert vault.unseal(credential.access_token) not in rows


def test_a_wrong_password_is_said_plainly(local_bluesky, administrator, owner, proxy):
    with refused(Code.AUTH_FAILED, "Use an app password"):
        bluesky_sign_in.connect(administrator, owner.handle, "aaaa-bbbb-cccc-dddd", server=proxy.url)


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_private_server_gets_no_password(local_bluesky, administrator, owner, proxy, settings, scheme):
    settings.POSTDESK_ALLOW_PRIVATE_URLS = False
    with pytest.raises(Exception, match="POSTDESK_ALLOW_PRIVATE_URLS"):
        bluesky_sign_in.connect(
            administrator, owner.handle, owner.app_password, server=proxy.url.replace("http", scheme)
        )
    assert not proxy.requests


def test_an_expired_token_is_renewed_once_even_if_that_answer_is_lost(bluesky, agent, proxy, owner):
    proxy.fail("putRecord", refuse(400, "ExpiredToken"), refuse(400, "ExpiredToken"))
    proxy.fail("refreshSession", drop_after)
    with refused(Code.X_UNAVAILABLE, "nothing was sent"):
        immediate.post_now(agent, bluesky, Content.of("One"))
    immediate.post_now(agent, bluesky, Content.of("One"))
    assert (owner.texts(), len(proxy.named("refreshSession"))) == (["One"], 2)


@pytest.mark.django_db(transaction=True)
def test_one_process_at_a_time_renews(bluesky, proxy):
    Credential.objects.update(expires_at=after(-1))
    assert len(set(together(*[lambda: tokens.access_token(bluesky)] * 4))) == 1
    assert len(proxy.named("refreshSession")) == 1


@pytest.mark.parametrize("keep", [False, True])
def test_a_dead_session_pauses_the_account_unless_the_password_was_kept(
    local_bluesky, administrator, owner, proxy, keep
):
    account = bluesky_sign_in.connect(
        administrator, owner.handle, owner.app_password, server=proxy.url, keep_password=keep
    ).account
    proxy.fail("refreshSession", refuse(400, "ExpiredToken"))
    Credential.objects.update(expires_at=after(-30 * 86_400))
    idle_sessions.renew()
    assert (fresh(account).paused_at is None, Credential.objects.get().expires_at > after(0)) == (keep, keep)
