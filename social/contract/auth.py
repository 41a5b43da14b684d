"""The ways of signing in to X. Secrets stay out of `repr`, and so out of logs and tracebacks."""

from dataclasses import dataclass, field
from enum import StrEnum


class AuthMode(StrEnum):
    OAUTH2 = "oauth2_user_context"
    OAUTH1 = "oauth1_user_context"
    APP_ONLY = "app_only"
    TOKEN = "token"  # a stored token of a network other than X
    SANDBOX = "sandbox"
    NONE = "none"


@dataclass(frozen=True, repr=False)
class OAuth1Keys:
    api_key: str
    api_secret: str
    access_token: str
    access_secret: str


@dataclass(frozen=True, repr=False)
class BearerToken:
    """An OAuth 2.0 user's access token, or the app-only token."""

    token: str


@dataclass(frozen=True)
class OAuthApp:
    client_id: str
    client_secret: str = field(default="", repr=False)  # empty for a public client


NEVER_EXPIRES = 100 * 365 * 86_400  # as a grant's `expires_in`


@dataclass(frozen=True)
class Grant:
    access_token: str = field(repr=False)
    refresh_token: str = field(repr=False)  # empty without offline.access
    expires_in: int
    scopes: tuple[str, ...]
