from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import OperationalError, connection

from social.contract.actors import system
from social.contract.content import Content
from social.contract.errors import Code, PostdeskError
from social.models import Alert, Credential
from social.workflow.accounts import identity
from social.workflow.core.locks import after
from social.workflow.delivery import holds
from social.workflow.drafts import writing
from social.workflow.gateway import tokens, vault
from social.workflow.manage import connecting
from tests.support.fake_x import Drop, Gate, answers
from tests.support.oauth import connect
from tests.support.worker import work

TOKEN = ("POST", "/2/oauth2/token")


def refusal(account):
    with pytest.raises(PostdeskError) as caught:
        tokens.access_token(account)
    account.refresh_from_db()
    return caught.value


def in_own_connection(function, *arguments):
    try:
        return function(*arguments)
    finally:
        connection.close()


def test_a_live_token_is_used_as_it_is(connected, x):
    assert tokens.access_token(connected) == x.grants[0].access_token
    assert x.requests == []


def test_an_expired_token_is_renewed_once_and_the_new_pair_is_saved(expired, x):
    assert tokens.access_token(expired) == tokens.access_token(expired) == x.grants[0].access_token
    assert len(x.calls(*TOKEN)) == 1
    assert vault.unseal(Credential.objects.get().refresh_token) == x.grants[0].refresh_token


def test_a_token_is_renewed_shortly_before_x_would_refuse_it(clock, connected, x):
    first = tokens.access_token(connected)
    clock.shift(7200 - 60)
    assert tokens.access_token(connected) != first


def test_a_401_renews_the_token_and_repeats_the_call(connected, x):
    x.expire_tokens()
    assert identity.read_user(system("tests"), connected).id == x.user.id
    assert [request.status for request in x.requests] == [401, 200, 200]


def test_a_second_401_pauses_the_account_and_holds_the_draft(connected, x, agent):
    x.fail("POST", "/2/tweets", answers.UNAUTHORIZED, times=5)
    draft = writing.create(agent, connected, Content.of("Hello"), submit=True)
    work()
    draft.refresh_from_db()
    assert (len(x.calls("POST", "/2/tweets")), len(x.calls(*TOKEN))) == (2, 1)
    assert (draft.state, draft.account.pause_cause) == ("held", "credentials")


def test_a_401_for_a_token_that_another_process_has_replaced_needs_no_refresh(connected, x):
    assert tokens.access_token(connected, refused="an older token") == x.grants[0].access_token
    assert x.requests == []


def test_a_refresh_that_never_reached_x_is_tried_again(expired, x, settings):
    settings.POSTDESK_X_API_URL = "http://127.0.0.1:1"
    error = refusal(expired)
    assert (error.code, error.retryable, expired.paused_at) == (Code.X_UNAVAILABLE, True, None)
    settings.POSTDESK_X_API_URL = x.url
    assert tokens.access_token(expired) == x.grants[0].access_token


@pytest.mark.parametrize("fault", [Drop(), answers.UNAVAILABLE, answers.TOO_MANY_REQUESTS])
def test_a_draft_waits_out_a_failed_refresh_and_is_never_unconfirmed(clock, expired, x, agent, fault):
    x.fail(*TOKEN, fault)
    draft = writing.create(agent, expired, Content.of("Hello"), submit=True)
    work()
    clock.shift(60)
    work()
    draft.refresh_from_db()
    assert (draft.state, draft.attempts.count(), len(x.posts)) == ("published", 1, 1)


def test_a_lost_answer_then_a_dead_token_pauses_the_account_and_keeps_its_drafts(clock, expired, x, agent):
    x.fail(*TOKEN, Drop(stored=True))
    draft = writing.create(agent, expired, Content.of("Hello"), submit=True)
    work()
    clock.shift(5)
    work()
    draft.refresh_from_db()
    assert (draft.state, draft.account.pause_cause, x.posts) == ("held", "credentials", [])
    assert "reconnect" in draft.account.pause_reason
    assert Alert.objects.filter(kind="paused").count() == 1


def test_a_wrong_client_secret_pauses_with_its_own_fix_and_spends_nothing(expired, x, settings):
    settings.TWITTER_CLIENT_SECRET = "wrong"
    assert "TWITTER_CLIENT_SECRET" in refusal(expired).message
    assert expired.pause_cause == "credentials"
    settings.TWITTER_CLIENT_SECRET = x.client_secret
    assert tokens.access_token(expired) == x.grants[0].access_token


def test_a_process_without_the_client_id_says_so_and_pauses_nothing(expired, settings):
    settings.TWITTER_CLIENT_ID = ""
    assert "TWITTER_CLIENT_ID" in refusal(expired).message
    assert (expired.paused_at, Credential.objects.get().refreshing_until) == (None, None)


def test_a_grant_without_offline_access_asks_for_a_reconnect_when_it_runs_out(db, x):
    account = connect(x, ["tweet.read", "users.read"])
    Credential.objects.update(expires_at=after(-1))
    assert "reconnect" in refusal(account).message
    assert (account.pause_cause, x.requests) == ("credentials", [])


def test_a_waiting_process_gives_up_with_a_time_to_try_again(expired, x, settings):
    settings.POSTDESK_X_TIMEOUT = 0.2
    Credential.objects.update(refreshing_until=after(600))
    error = refusal(expired)
    assert (error.retryable, x.requests, expired.paused_at) == (True, [], None)
    assert error.retry_after_ms is not None


def test_the_lease_of_a_process_that_died_is_taken_over(expired, x):
    Credential.objects.update(refreshing_until=after(-1))
    assert tokens.access_token(expired) == x.grants[0].access_token


def test_a_locked_database_repeats_the_save_and_not_the_refresh(expired, x, monkeypatch):
    store, failures = tokens.store, [OperationalError("database is locked")]

    def failing_once(*arguments):
        if failures:
            raise failures.pop()
        store(*arguments)

    monkeypatch.setattr(tokens, "store", failing_once)
    assert tokens.access_token(expired) == x.grants[0].access_token
    assert (len(x.calls(*TOKEN)), failures) == (1, [])


@pytest.mark.usefixtures("transactional_db")
class TestDuringARefresh:
    def during(self, x, account, meanwhile, *, stored):
        gate = Gate(stored=stored)
        x.fail(*TOKEN, gate)
        with ThreadPoolExecutor(1) as pool:
            refresh = pool.submit(in_own_connection, tokens.access_token, account)
            assert gate.arrived.wait(60)
            try:
                meanwhile()
            finally:
                gate.release()
        account.refresh_from_db()
        return refresh

    @pytest.mark.parametrize("stored", [True, False], ids=["which X granted", "which X then refuses"])
    def test_a_reconnect_wins(self, expired, x, stored):
        refresh = self.during(x, expired, lambda: connect(x), stored=stored)
        assert refresh.result() == tokens.access_token(expired) == x.grants[0].access_token
        assert expired.paused_at is None

    def test_a_disconnect_leaves_no_live_grant(self, expired, x):
        refresh = self.during(x, expired, lambda: connecting.disconnect(system("t"), expired.pk), stored=True)
        assert refresh.exception().code is Code.NOT_CONFIGURED
        assert (x.grants, Credential.objects.count()) == ([], 0)

    def test_a_very_slow_answer_lifts_the_pause_that_its_delay_caused(self, expired, x):
        def outlive_the_lease():
            Credential.objects.update(refreshing_until=after(-1))
            assert refusal(expired).code is Code.AUTH_FAILED
            assert expired.paused_at

        refresh = self.during(x, expired, outlive_the_lease, stored=True)
        assert (refresh.result(), expired.paused_at) == (x.grants[0].access_token, None)

    def test_a_pause_by_staff_stands(self, expired, x):
        self.during(x, expired, lambda: holds.pause(system("t"), expired.pk), stored=True)
        assert expired.pause_cause == "staff"
