import base64
from urllib.parse import parse_qsl, urlsplit

import pytest

from social.contract.auth import Grant, OAuthApp
from social.contract.faults import Fault
from social.provider.pkce import consent_url, new_verifier
from social.provider.x.oauth import OAuthClient
from tests.provider.support import API, failure

TOKEN = f"{API}/2/oauth2/token"
GRANT = {
    "access_token": "access",
    "refresh_token": "next",
    "expires_in": 60,
    "scope": "tweet.read users.read",
}
PUBLIC = OAuthClient(OAuthApp("client"), base_url=API, timeout=20)
CONFIDENTIAL = OAuthClient(OAuthApp("client", "marked-secret"), base_url=API, timeout=20)


def test_the_consent_address_carries_the_challenge_and_no_secret():
    app = OAuthApp("client", "marked-secret")
    url = consent_url(f"{API}/authorize", app, "http://127.0.0.1/back/", ["a.read", "b.read"], "s&t", "abc")
    assert dict(parse_qsl(urlsplit(url).query)) == {
        "response_type": "code",
        "client_id": "client",
        "redirect_uri": "http://127.0.0.1/back/",
        "scope": "a.read b.read",
        "state": "s&t",
        "code_challenge": "ungWv48Bz-pBQUDeXa4iI7ADYaOWF3qctBD_YfIAFa0",  # SHA-256 of "abc"
        "code_challenge_method": "S256",
    }


def test_verifiers_are_fresh_and_of_a_length_that_pkce_allows():
    assert new_verifier() != new_verifier()
    assert 43 <= len(new_verifier()) <= 128


def test_a_public_client_names_itself_in_the_form(http):
    http.post(TOKEN, json=GRANT)
    assert PUBLIC.exchange("c", "v", "back") == Grant("access", "next", 60, ("tweet.read", "users.read"))
    request = http.calls[0].request
    assert "Authorization" not in request.headers
    assert dict(parse_qsl(request.body)) == {
        "grant_type": "authorization_code",
        "code": "c",
        "code_verifier": "v",
        "redirect_uri": "back",
        "client_id": "client",
    }


def test_a_confidential_client_uses_basic_authentication(http):
    http.post(TOKEN, json=GRANT)
    assert CONFIDENTIAL.refresh("old").refresh_token == "next"
    request = http.calls[0].request
    assert (
        base64.b64decode(request.headers["Authorization"].removeprefix("Basic ")) == b"client:marked-secret"
    )
    assert dict(parse_qsl(request.body)) == {"grant_type": "refresh_token", "refresh_token": "old"}


def test_a_sparse_grant_is_kept(http):
    http.post(TOKEN, json={"access_token": "access"})
    assert PUBLIC.refresh("old") == Grant("access", "old", 7200, ())


@pytest.mark.parametrize(
    ("status", "name", "words", "fault"),
    [
        (400, "invalid_request", "Value passed for the token was invalid.", Fault.GRANT_DEAD),
        (400, "invalid_request", "Value passed for the authorization code was invalid.", Fault.GRANT_DEAD),
        (400, "invalid_request", "Missing required parameter.", Fault.INVALID),
        (400, "invalid_grant", "No.", Fault.GRANT_DEAD),
        (400, "invalid_client", "Value passed for the client id was invalid.", Fault.BAD_CLIENT),
        (401, "unauthorized_client", "Missing valid authorization header.", Fault.BAD_CLIENT),
        (503, "invalid_grant", "No.", Fault.NO_ANSWER),
        (200, "", "No token here.", Fault.NO_ANSWER),
    ],
)
def test_a_refused_refresh_says_why_and_hides_what_x_echoes(http, status, name, words, fault):
    body = {"error": name, "error_description": f"{words} marked-refresh marked-secret"}
    http.post(TOKEN, status=status, json=body)
    error = failure(CONFIDENTIAL.refresh, "marked-refresh")
    assert error.fault is fault
    assert f"{words} [hidden] [hidden]" in error.message


def test_a_revocation_that_x_denies_is_a_fault(http):
    for revoked in (True, False):
        http.post(f"{API}/2/oauth2/revoke", json={"revoked": revoked})
    PUBLIC.revoke("old")
    assert dict(parse_qsl(http.calls[0].request.body))["token"] == "old"
    assert failure(PUBLIC.revoke, "old").fault is Fault.REFUSED
