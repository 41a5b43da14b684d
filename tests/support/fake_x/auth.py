"""Who is calling, and whether they may."""

import base64
import hashlib
import hmac
import re
import time
from urllib.parse import quote, unquote

from . import answers
from .faults import Refusal

OAUTH1, OAUTH2, APP = "oauth1", "oauth2", "app"
USER = frozenset({OAUTH1, OAUTH2})
ANY = USER | {APP}
NO_OAUTH1 = frozenset({OAUTH2, APP})
OAUTH2_ONLY = frozenset({OAUTH2})
OPEN = frozenset()
KIND_NAMES = {
    OAUTH1: "OAuth 1.0a User Context",
    OAUTH2: "OAuth 2.0 User Context",
    APP: "OAuth 2.0 Application-Only",
}
LARGEST_CLOCK_SKEW = 300


def identify(x, request):
    """Fill in `auth`, `user` and `scopes` if the request's credentials are good."""
    scheme, _, credentials = request.headers.get("authorization", "").partition(" ")
    with x.lock:
        if scheme == "OAuth" and not x.oauth1_retired:
            request.user = _signer(x, request, credentials)
            request.auth = OAUTH1 if request.user else None
        elif scheme.lower() == "bearer":
            if credentials == x.app_token:
                request.auth = APP
            for grant in x.grants:
                if grant.access_token == credentials and grant.expires_at > time.time():
                    request.auth, request.user, request.scopes = OAUTH2, grant.user, grant.scopes


def authorize(request, route):
    if request.auth is None:
        raise Refusal(answers.UNAUTHORIZED)
    if request.auth not in route.auth:
        supported = [name for kind, name in KIND_NAMES.items() if kind in route.auth]
        raise Refusal(answers.unsupported_authentication(KIND_NAMES[request.auth], supported))
    if request.auth == OAUTH2 and not route.scopes.issubset(request.scopes):
        raise Refusal(answers.MISSING_SCOPE)
    if request.auth == OAUTH1 and request.method != "GET" and request.user.access_level == "read":
        raise Refusal(answers.READ_ONLY_KEYS.with_headers({"x-access-level": "read"}))


def _signer(x, request, credentials):
    """The user whose keys made this OAuth 1.0a signature (RFC 5849, section 3.4), if any."""
    oauth = {name: unquote(value) for name, value in re.findall(r'(oauth_\w+)="([^"]*)"', credentials)}
    signature = oauth.pop("oauth_signature", "")
    user = next((one for one in x.users.values() if one.keys.access_token == oauth.get("oauth_token")), None)
    timestamp = oauth.get("oauth_timestamp", "")
    if (
        user is None
        or oauth.get("oauth_consumer_key") != user.keys.api_key
        or oauth.get("oauth_signature_method") != "HMAC-SHA1"
        or not oauth.get("oauth_nonce")
        or not timestamp.isdecimal()
        or abs(int(timestamp) - time.time()) > LARGEST_CLOCK_SKEW
    ):
        return None
    pairs = [*oauth.items(), *request.query_pairs]
    if request.content_type == "application/x-www-form-urlencoded":
        pairs += request.form.items()
    parameters = "&".join(map("=".join, sorted((_encode(name), _encode(value)) for name, value in pairs)))
    address = f"http://{request.headers.get('host', '').lower()}{request.path}"
    base = "&".join(map(_encode, [request.method, address, parameters]))
    key = f"{_encode(user.keys.api_secret)}&{_encode(user.keys.access_secret)}"
    expected = base64.b64encode(hmac.digest(key.encode(), base.encode(), hashlib.sha1))
    return user if hmac.compare_digest(expected, signature.encode()) else None


def _encode(value):
    return quote(value, safe="")
