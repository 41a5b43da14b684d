"""Builds providers. They are imported on first use, because tweepy is slow to load."""

from collections.abc import Callable

from django.conf import settings

from social.contract.auth import BearerToken, OAuth1Keys
from social.contract.records import AnswerHeaders
from social.models import Account
from social.provider.protocols import Provider


def x_provider(auth: OAuth1Keys | BearerToken, observe: Callable[[AnswerHeaders], None]) -> Provider:
    from social.provider.x import XProvider

    return XProvider(
        auth, base_url=settings.POSTDESK_X_API_URL, timeout=settings.POSTDESK_X_TIMEOUT, observe=observe
    )


def sandbox_provider(account: Account) -> Provider:
    from social.provider.sandbox import SandboxProvider

    return SandboxProvider(settings.POSTDESK_DATA_DIR / "sandbox", account.handle)
