"""Builds the providers and the OAuth 2.0 client. They are imported on first use: tweepy is slow to load."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from django.conf import settings

from social.contract.auth import BearerToken, OAuth1Keys, OAuthApp
from social.contract.errors import Code, PostdeskError
from social.contract.records import AnswerHeaders
from social.models import Account
from social.provider.protocols import Provider

if TYPE_CHECKING:
    from social.provider.sandbox import SandboxProvider
    from social.provider.x.oauth import OAuthClient

NO_OAUTH_APP = (
    "TWITTER_CLIENT_ID is not set. Set it to the app's OAuth 2.0 client id from console.x.com "
    "(and TWITTER_CLIENT_SECRET, for a web app or bot), then restart."
)


def x_provider(
    auth: OAuth1Keys | BearerToken,
    observe: Callable[[AnswerHeaders], None],
    newer_names: set[str] | None = None,
) -> Provider:
    from social.provider.x import XProvider

    return XProvider(
        auth,
        base_url=settings.POSTDESK_X_API_URL,
        timeout=settings.POSTDESK_X_TIMEOUT,
        observe=observe,
        newer_names=newer_names,
    )


def sandbox_provider(account: Account) -> "SandboxProvider":
    from social.provider.sandbox import SandboxProvider

    return SandboxProvider(settings.POSTDESK_DATA_DIR / "sandbox", account.handle)


def has_oauth_app() -> bool:
    return bool(settings.TWITTER_CLIENT_ID)


def oauth_app() -> OAuthApp:
    if not has_oauth_app():
        raise PostdeskError(Code.NOT_CONFIGURED, NO_OAUTH_APP)
    return OAuthApp(settings.TWITTER_CLIENT_ID, settings.TWITTER_CLIENT_SECRET)


def oauth_client() -> "OAuthClient":
    from social.provider.x.oauth import OAuthClient

    return OAuthClient(oauth_app(), base_url=settings.POSTDESK_X_API_URL, timeout=settings.POSTDESK_X_TIMEOUT)


def revoke(refresh_token: str, access_token: str = "") -> str:
    """Asks X to end a grant. Returns why it could not, or nothing."""
    try:
        for kind, token in (("refresh_token", refresh_token), ("access_token", access_token)):
            if token:
                oauth_client().revoke(token, kind)
    except PostdeskError as error:
        return error.message
    return ""
