"""Client id metadata documents. Only the test of the loopback server runs the toolkit's own fetcher."""

import socket

import pytest
from django.core.cache import cache
from oauth2_provider.cimd import SafeMetadataFetcher
from oauth2_provider.models import Application

from social.models import Agent
from social.workflow.accounts import connections
from tests.support.oauth_client import REDIRECT, OAuthClient, agent_id_of
from tests.support.staff import client_of

CLIENT_ID = "https://127.0.0.1:1/client.json"


@pytest.fixture(autouse=True)
def _no_remembered_failures():
    cache.clear()


@pytest.fixture
def fetched():
    return []


@pytest.fixture
def document(monkeypatch, fetched):
    served = {"client_id": CLIENT_ID, "client_name": "Hosted", "redirect_uris": [REDIRECT]}
    monkeypatch.setattr(SafeMetadataFetcher, "fetch", lambda _, url: fetched.append(url) or (served, 300))
    return served


@pytest.fixture
def hosted(administrator, document):
    return OAuthClient(administrator, CLIENT_ID)


@pytest.mark.parametrize(
    "more",
    [
        {
            "grant_types": [
                "authorization_code",
                "refresh_token",
                "urn:ietf:params:oauth:grant-type:jwt-bearer",
            ]
        },
        {"redirect_uris": ["other-app://back", "http://127.0.0.1/callback"]},
        {
            "token_endpoint_auth_method": "private_key_jwt",
            "token_endpoint_auth_methods_supported": ["none", "private_key_jwt"],
        },
    ],
    ids=["grant", "redirect", "method"],
)
def test_a_document_may_offer_more_than_we_use(hosted, document, more):
    document |= more
    assert "<dt>Described by</dt><dd>127.0.0.1</dd>" in hosted.browser.get(hosted.address()).text
    assert agent_id_of(hosted.refresh(hosted.connect()).json())


@pytest.mark.parametrize(
    "fault",
    [
        {"client_id": "https://127.0.0.1:1/other.json"},
        {"grant_types": ["client_credentials"]},
        {"token_endpoint_auth_method": "private_key_jwt"},
        {"redirect_uris": ["http://app.example/"]},
    ],
    ids=lambda fault: next(iter(fault)),
)
def test_an_unusable_document_is_refused(hosted, document, fault):
    document |= fault
    assert "document that could not be used" in hosted.browser.get(hosted.address()).text
    assert not Application.objects.exists()


@pytest.mark.parametrize("origin", ["https://127.0.0.1", "https://localhost", "http://127.0.0.1"])
def test_a_document_on_loopback_is_refused_without_a_connection(administrator, origin):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        local = OAuthClient(administrator, f"{origin}:{listener.getsockname()[1]}/client.json")
        assert local.allow().status_code == 400
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert not Application.objects.exists()


def test_only_an_administrators_visit_fetches_a_document(clock, hosted, fetched, client, reviewer):
    client.get(hosted.address())
    client_of(reviewer).get(hosted.address())
    hosted.redeem("a code")
    assert (fetched, Application.objects.count()) == ([], 0)
    issued = hosted.connect()
    clock.shift(3600)
    assert hosted.refresh(issued).status_code == 200
    assert fetched == [CLIENT_ID]


def test_two_consents_for_one_client_keep_their_own_agents(hosted, administrator):
    codes = [hosted.code(name) for name in ("one", "two")]
    two, one = (hosted.refresh(hosted.redeem(code).json()).json() for code in reversed(codes))
    agents = [Agent.objects.get(name=name) for name in ("one", "two")]
    assert [agent_id_of(one), agent_id_of(two)] == [agent.pk for agent in agents]
    connections.end(administrator, connections.of(agents[0]).get())
    assert [agent_id_of(one), agent_id_of(two)] == [None, agents[1].pk]
