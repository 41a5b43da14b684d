from datetime import timedelta

import pytest
from oauth2_provider.models import AccessToken, Application

from social.models import Agent, Connection, RecentRegistration
from social.workflow.manage.oauth_clients import protocol, registering
from tests.support.oauth_client import REDIRECT, OAuthClient, agent_id_of, register

pytestmark = pytest.mark.django_db


def names():
    return set(Application.objects.values_list("name", flat=True))


def test_registering_grants_nothing_not_even_a_registration_token(client):
    answer = register()
    assert answer.status_code == 201
    assert not {"registration_access_token", "client_secret"} & answer.json().keys()
    assert (AccessToken.objects.count(), Agent.objects.count(), Connection.objects.count()) == (0, 0, 0)
    assert client.put(f"{protocol.REGISTER_PATH}/{answer.json()['client_id']}/").status_code == 404


def test_only_plain_and_safe_redirects_are_taken():
    good = ["https://app.example/a?b=c", "http://localhost:1", "http://[::1]:1/", "cursor://app.example/back"]
    assert register(redirect_uris=good).json()["redirect_uris"] == good
    bad = ["http://app.example/", "javascript://localhost/%0aalert(1)", "https://good.example@app.example/"]
    bad += ["https://app.example\\.good.example/", "https://аpp.example/", "https://app.example/#a", "/back"]
    bad += [f"{REDIRECT} http://app.example/", f"{REDIRECT}\n", "http://localhost:99999/", "https://./"]
    bad += [REDIRECT + "a" * 1000, None]
    for redirects in (*([each] for each in bad), [], None, REDIRECT, [REDIRECT] * 11):
        assert register(redirect_uris=redirects).json().get("error") == "invalid_redirect_uri", redirects


def test_an_unusable_description_is_refused(client):
    answers = [register(grant_types=asked) for asked in (["client_credentials"], ["implicit"], "x", [])]
    answers += [register(token_endpoint_auth_method=method) for method in ("private_key_jwt", ["none"])]
    answers.append(register(padding="a" * registering.MAX_BYTES))
    for body in (b"", b"[]", b"\xff", b"[" * 16_000):
        answers.append(client.post(protocol.REGISTER_PATH, body, content_type="application/json"))
    assert {(each.status_code, each.json()["error"]) for each in answers} == {
        (400, "invalid_client_metadata")
    }
    assert not Application.objects.exists()


@pytest.mark.parametrize(
    ("given", "kept"),
    [(None, "Unnamed client"), ("a" * 500, "a" * 100), ("No\u202etes\0\n app\ud83d", "Notes app\ufffd")],
    ids=["null", "long", "hidden"],
)
def test_a_name_is_one_short_visible_line(given, kept):
    assert register(client_name=given).json()["client_name"] == kept


def test_an_address_is_limited_by_the_hour(clock, monkeypatch):
    monkeypatch.setattr(registering, "MOST_AN_HOUR", 2)
    assert [register(f"2001:db8::{last}").status_code for last in (1, 2, 3)] == [201, 201, 429]
    assert register("2001:db8:1::1").status_code == 201
    clock.shift(int(register("2001:db8::1")["Retry-After"]))
    assert register("2001:db8::1").status_code == 201
    clock.shift(3600)
    register()
    assert RecentRegistration.objects.count() == 1


def test_waiting_clients_are_limited_and_the_oldest_make_way(clock, monkeypatch, administrator):
    monkeypatch.setattr(registering, "MOST_WAITING", 2)
    issued = OAuthClient(administrator, client_name="allowed").connect()
    answers = [register(f"127.0.0.{number}", client_name=str(number)) for number in (1, 2, 3)]
    assert [each.status_code for each in answers] == [201, 201, 429]
    clock.shift(timedelta(minutes=11))
    register(client_name="4")
    assert names() == {"allowed", "2", "4"}
    assert agent_id_of(issued)


def test_a_client_is_forgotten_after_a_day_or_long_after_its_last_connection(clock, administrator):
    OAuthClient(administrator, client_name="allowed").connect()
    register(client_name="never allowed")
    clock.shift(timedelta(days=1, seconds=1))
    register(client_name="later")
    assert names() == {"allowed", "later"}
    clock.shift(timedelta(days=180))
    register(client_name="last")
    assert (names(), Connection.objects.count(), AccessToken.objects.count()) == ({"last"}, 0, 0)
