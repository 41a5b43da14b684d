"""The OAuth 2.0 app that this process was started with."""

from typing import TYPE_CHECKING

from django.conf import settings

from social.contract.auth import OAuthApp
from social.contract.errors import Code, PostdeskError

if TYPE_CHECKING:
    from social.provider.x.oauth import OAuthClient

MISSING = (
    "TWITTER_CLIENT_ID is not set. Set it to the app's OAuth 2.0 client id from console.x.com "
    "(and TWITTER_CLIENT_SECRET, for a web app or bot), then restart."
)


def app() -> OAuthApp:
    if not settings.TWITTER_CLIENT_ID:
        raise PostdeskError(Code.NOT_CONFIGURED, MISSING)
    return OAuthApp(settings.TWITTER_CLIENT_ID, settings.TWITTER_CLIENT_SECRET)


def client() -> "OAuthClient":
    from social.provider.x.oauth import OAuthClient

    return OAuthClient(app(), base_url=settings.POSTDESK_X_API_URL, timeout=settings.POSTDESK_X_TIMEOUT)


def revoke(*tokens: str) -> str:
    """Asks X to end a grant. Returns why it could not, or nothing."""
    try:
        for token in filter(None, tokens):
            client().revoke(token)
    except PostdeskError as error:
        return error.message
    return ""
