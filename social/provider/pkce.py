"""The address of a consent page, for OAuth 2.0 with PKCE."""

import base64
import hashlib
import secrets
from collections.abc import Iterable
from urllib.parse import quote, urlencode

from social.contract.auth import OAuthApp


def new_verifier() -> str:
    return secrets.token_urlsafe(64)


def consent_url(
    authorize_url: str, app: OAuthApp, redirect_uri: str, scopes: Iterable[str], state: str, verifier: str
) -> str:
    challenge = base64.urlsafe_b64encode(hashlib.sha256(verifier.encode()).digest()).rstrip(b"=")
    query = {
        "response_type": "code",
        "client_id": app.client_id,
        "redirect_uri": redirect_uri,
        "scope": " ".join(scopes),
        "state": state,
        "code_challenge": challenge.decode(),
        "code_challenge_method": "S256",
    }
    return f"{authorize_url}{'&' if '?' in authorize_url else '?'}{urlencode(query, quote_via=quote)}"
