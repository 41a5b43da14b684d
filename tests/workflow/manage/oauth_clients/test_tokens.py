import base64
import logging
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.core import serializers
from django.db import connection
from django.utils import timezone
from oauth2_provider.models import AccessToken, Application, RefreshToken

from social.models import Agent, AuditLog, Connection, RecentRefresh
from social.workflow.core.actors import staff_actor
from social.workflow.manage import configuration
from social.workflow.manage.oauth_clients import protocol, tokens
from tests.support.oauth_client import RESOURCE, OAuthClient, agent_id_of

ELSEWHERE = "http://127.0.0.1:1/mcp"


@pytest.fixture
def notes(administrator):
    return OAuthClient(administrator)


def error(answer):
    assert answer.status_code in (400, 401)
    return answer.json()["error"]


def why_it_ended():
    return AuditLog.objects.get(verb="end_connection").note


def test_a_token_acts_as_its_agent_for_an_hour_and_a_refresh_rotates_both(clock, notes):
    first = notes.connect()
    assert agent_id_of(first) == Agent.objects.get(name="notes").pk
    clock.shift(3601)
    assert agent_id_of(first) is None
    second = notes.refresh(first, resource=RESOURCE).json()
    assert second["refresh_token"] != first["refresh_token"]
    assert (agent_id_of(first), agent_id_of(second)) == (None, Agent.objects.get().pk)
    assert tokens.agent_id_of(second["refresh_token"], RESOURCE) is None


def test_a_connection_lasts_while_it_is_used_and_its_spent_tokens_are_pruned(clock, notes):
    issued = notes.connect()
    for _ in range(4):
        clock.shift(timedelta(days=89))
        issued = notes.refresh(issued).json()
    assert agent_id_of(issued)
    assert (RefreshToken.objects.count(), RecentRefresh.objects.count()) == (3, 1)
    clock.shift(timedelta(days=91))
    assert error(notes.refresh(issued)) == "invalid_grant"


def test_no_token_is_issued_or_accepted_for_another_audience(notes):
    code = notes.code(resource=None)
    assert error(notes.redeem(code, resource=ELSEWHERE)) == "invalid_target"
    issued = notes.redeem(code).json()
    assert error(notes.refresh(issued, resource=ELSEWHERE)) == "invalid_target"
    assert agent_id_of(issued)
    assert tokens.agent_id_of(issued["access_token"], ELSEWHERE) is None
    for audience in ([], [ELSEWHERE], [RESOURCE.removesuffix("/mcp")]):
        AccessToken.objects.update(resource=audience)
        assert agent_id_of(issued) is None


def test_a_new_public_url_asks_for_consent_again(notes, settings):
    issued = notes.connect()
    settings.POSTDESK_PUBLIC_URL = "http://127.0.0.1:1"
    assert error(notes.refresh(issued)) == "invalid_grant"


def test_a_code_needs_its_verifier_its_redirect_and_its_client_and_expires(clock, notes, administrator):
    code = notes.code()
    assert error(notes.redeem(code, code_verifier="x" * 43)) == "invalid_grant"
    assert error(notes.redeem(code, code_verifier="")) == "invalid_request"
    assert error(notes.redeem(code, redirect_uri="http://127.0.0.1:1/other")) == "invalid_request"
    assert error(notes.redeem(code, client_id=OAuthClient(administrator).client_id)) == "invalid_grant"
    clock.shift(301)
    assert error(notes.redeem(code)) == "invalid_grant"
    assert not AccessToken.objects.exists()


def test_a_reused_code_ends_the_connection_if_it_comes_with_the_verifier(notes):
    code = notes.code()
    issued = notes.redeem(code).json()
    assert error(notes.redeem(code, code_verifier="x" * 43)) == "invalid_grant"
    assert agent_id_of(issued)
    assert error(notes.redeem(code)) == "invalid_grant"
    assert (agent_id_of(issued), error(notes.refresh(issued))) == (None, "invalid_grant")
    assert "code was used twice" in why_it_ended()


def test_a_reused_refresh_token_ends_its_connection_and_no_other(clock, notes):
    first, other = notes.connect(), notes.connect("other")
    second = notes.refresh(first).json()
    clock.shift(31)
    assert (agent_id_of(first), error(notes.refresh(first))) == (None, "invalid_grant")
    assert (agent_id_of(second), error(notes.refresh(second))) == (None, "invalid_grant")
    assert "spent refresh token" in why_it_ended()
    assert agent_id_of(other)


def test_overlapping_refreshes_get_the_newest_tokens_and_spoil_no_call_under_way(notes):
    first = notes.connect()
    second = notes.refresh(first).json()
    assert notes.refresh(first).json() == second
    third = notes.refresh(second).json()
    assert notes.refresh(first).json() == third
    assert agent_id_of(second) == agent_id_of(third) == Agent.objects.get().pk
    notes.send(protocol.REVOKE_PATH, token=third["refresh_token"])
    assert (agent_id_of(second), error(notes.refresh(first))) == (None, "invalid_grant")


@pytest.mark.django_db(transaction=True)
def test_of_parallel_requests_one_redeems_a_code_and_all_share_a_refresh(notes):
    def together(request):
        def send(_):
            try:
                return request()
            finally:
                connection.close()

        with ThreadPoolExecutor(4) as pool:
            return list(pool.map(send, range(4)))

    code = notes.code()
    assert sorted(each.status_code for each in together(lambda: notes.redeem(code))) == [200, 400, 400, 400]
    issued = notes.connect("other")
    answers = [each.json() for each in together(lambda: notes.refresh(issued))]
    assert answers == [answers[0]] * 4
    assert agent_id_of(answers[0])


@pytest.mark.parametrize("kind", ["access_token", "refresh_token"])
def test_revoking_either_token_ends_the_connection(notes, administrator, kind):
    issued = notes.connect()
    assert OAuthClient(administrator).send(protocol.REVOKE_PATH, token=issued[kind]).status_code == 200
    assert notes.send(protocol.REVOKE_PATH, token="unknown").status_code == 200
    assert agent_id_of(issued)
    assert notes.send(protocol.REVOKE_PATH, token=issued[kind]).status_code == 200
    assert (agent_id_of(issued), error(notes.refresh(issued))) == (None, "invalid_grant")
    assert "revoked" in why_it_ended()


def test_a_client_with_a_secret_must_give_it_even_for_a_repeat(administrator):
    hosted = OAuthClient(administrator, token_endpoint_auth_method="client_secret_post")
    secret, code = hosted.registration["client_secret"], hosted.code()
    assert error(hosted.redeem(code)) == error(hosted.redeem(code, client_secret="no")) == "invalid_client"
    issued = hosted.redeem(code, client_secret=secret).json()
    basic = base64.b64encode(f"{hosted.client_id}:{secret}".encode()).decode()
    renewed = hosted.refresh(issued, headers={"Authorization": f"Basic {basic}"}).json()
    assert error(hosted.refresh(issued)) == "invalid_client"
    assert agent_id_of(renewed)
    assert secret not in Application.objects.get().client_secret


@pytest.mark.parametrize("grant_type", ["client_credentials", "password", "openid", ""])
def test_no_other_grant_gives_a_token(administrator, grant_type):
    asked = {"grant_types": ["authorization_code", "client_credentials"], "token_endpoint_auth_method": None}
    hosted = OAuthClient(administrator, **asked)
    assert hosted.registration["grant_types"] == ["authorization_code", "refresh_token"]
    answer = hosted.send(grant_type=grant_type, client_secret=hosted.registration["client_secret"])
    assert error(answer) == "unsupported_grant_type"
    assert not AccessToken.objects.exists()


@pytest.mark.parametrize("scope", ["oauth2_provider:registration", "mcp"])
def test_a_token_of_the_toolkit_that_no_consent_made_is_refused(notes, administrator, scope):
    notes.code()  # a connection that has no tokens yet
    AccessToken.objects.create(
        token="stray",
        application=Application.objects.get(),
        user_id=administrator.id,
        scope=scope,
        resource=[RESOURCE],
        expires=timezone.now() + timedelta(days=1),
    )
    assert tokens.agent_id_of("stray", RESOURCE) is None


@pytest.mark.parametrize("field", ["is_active", "is_staff", "disabled"])
def test_taking_access_away_ends_connections_and_giving_it_back_restores_none(notes, make_user, field):
    issued = notes.connect()
    code = notes.code(form={"agent": Agent.objects.get().pk})
    row = Agent.objects.get() if field == "disabled" else Connection.objects.first().allowed_by
    other = staff_actor(make_user("Administrator", "other"))
    for _ in range(2):
        setattr(row, field, not getattr(row, field))
        configuration.save(other, row, [field])
        assert agent_id_of(issued) is None
        assert error(notes.refresh(issued)) == error(notes.redeem(code)) == "invalid_grant"
    assert AuditLog.objects.filter(verb="end_connection").count() == 2


@pytest.mark.parametrize(("model", "change"), [(User, {"is_active": False}), (Agent, {"disabled": True})])
def test_so_does_a_change_made_in_the_database(notes, model, change):
    issued = notes.connect()
    model.objects.update(**change)
    assert (agent_id_of(issued), error(notes.refresh(issued))) == (None, "invalid_grant")


def test_odd_requests_are_refused_and_spend_nothing(notes):
    code = notes.code()
    for odd in ({"client_id": "a\0b"}, {"code_verifier": "é"}, {"client_id": ""}, {"client_id": "x" * 9999}):
        assert error(notes.redeem(code, **odd))
    for header in ("Basic é", "Basic =", "Basic AAA6AA=="):
        assert error(notes.redeem(code, headers={"Authorization": header}))
    assert error(notes.send(protocol.REVOKE_PATH)) == "invalid_request"
    assert agent_id_of(notes.redeem(code, user="1", scopes="other", client="x").json())


def test_no_token_reaches_the_log_or_the_database(notes, caplog):
    caplog.set_level(logging.DEBUG)
    first = notes.connect()
    second = notes.refresh(first).json()
    models = (AccessToken, RefreshToken, RecentRefresh, Connection, AuditLog)
    kept = caplog.text + "".join(serializers.serialize("json", model.objects.all()) for model in models)
    for issued in (first, second):
        assert issued["access_token"] not in kept
        assert issued["refresh_token"] not in kept
