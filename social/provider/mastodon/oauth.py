"""Registering Postdesk with a server, and getting and revoking a token. Tokens do not expire."""

from social.contract.auth import OAuthApp
from social.provider import pkce
from social.provider.mastodon.client import Client
from social.provider.servers import Server
from social.provider.values import as_list, as_text

# read:search finds a post of another server by its link.
SCOPES = (
    "read:accounts",
    "read:notifications",
    "read:search",
    "read:statuses",
    "write:media",
    "write:statuses",
)
_LONGEST_SECRET = 2000


def register(server: Server, redirect_uri: str) -> OAuthApp:
    fields = {"client_name": "Postdesk", "redirect_uris": redirect_uri, "scopes": " ".join(SCOPES)}
    answer = Client(server).request("POST", "/api/v1/apps", json=fields)
    app = OAuthApp(*(as_text(answer.one().get(key)) for key in ("client_id", "client_secret")))
    if not (is_token(app.client_id) and is_token(app.client_secret)):
        raise answer.unreadable()
    return app


def consent_url(server: Server, app: OAuthApp, redirect_uri: str, state: str, verifier: str) -> str:
    """A server from before PKCE ignores the challenge."""
    return pkce.consent_url(f"{server.url}/oauth/authorize", app, redirect_uri, SCOPES, state, verifier)


def exchange(
    server: Server, app: OAuthApp, redirect_uri: str, code: str, verifier: str
) -> tuple[str, list[str]]:
    """The token, and the scopes that the server names for it."""
    fields = {
        "grant_type": "authorization_code",
        "code": code,
        "code_verifier": verifier,
        "redirect_uri": redirect_uri,
    }
    client = Client(server, secrets=(app.client_secret, code, verifier))
    answer = client.request("POST", "/oauth/token", data=fields | _signed(app))
    token = as_text(answer.one().get("access_token"))
    if not is_token(token):
        raise answer.unreadable()
    return token, as_text(answer.one().get("scope")).split()


def revoke(server: Server, app: OAuthApp, token: str) -> None:
    client = Client(server, secrets=(app.client_secret, token))
    client.request("POST", "/oauth/revoke", data={"token": token} | _signed(app))


def scopes_of(server: Server, token: str) -> list[str]:
    """Empty if the server does not say, as before Mastodon 4.3."""
    answer = Client(server, token).send("GET", "/api/v1/apps/verify_credentials")
    return list(map(as_text, as_list(answer.body.get("scopes")))) if answer.is_success else []


def is_token(value: str) -> bool:
    return 0 < len(value) <= _LONGEST_SECRET and all("!" <= character <= "~" for character in value)


def _signed(app: OAuthApp) -> dict[str, str]:
    return {"client_id": app.client_id, "client_secret": app.client_secret}
