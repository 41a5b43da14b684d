"""The OAuth 1.0a keys that this process was started with."""

import hashlib
from datetime import date

from django.conf import settings
from django.utils import timezone

from social.contract.auth import OAuth1Keys
from social.models import Account, KeyBinding
from social.workflow.core.glance import read_once

KEY_NAMES = ("TWITTER_API_KEY", "TWITTER_API_SECRET", "TWITTER_ACCESS_TOKEN", "TWITTER_ACCESS_SECRET")
# X has moved this date before, so nothing is refused on the strength of it.
OAUTH1_ENDS = date(2027, 3, 31)


def days_left() -> int:
    return (OAUTH1_ENDS - timezone.now().date()).days


def retirement_notice(account: Account) -> str:
    ends = "ended" if days_left() < 0 else "ends"
    return (
        f"{account} uses OAuth 1.0a, which X {ends} on {OAUTH1_ENDS}. Set TWITTER_CLIENT_ID, then press "
        "“Upgrade to OAuth 2.0” on the account's page in the admin. Drafts, settings and history are kept."
    )


def _values() -> list[str]:
    return [getattr(settings, name) for name in KEY_NAMES]


def keys() -> OAuth1Keys | None:
    return OAuth1Keys(*_values()) if all(_values()) else None


def partial_keys_problem() -> str | None:
    missing = [name for name, value in zip(KEY_NAMES, _values(), strict=True) if not value]
    if len(missing) in (0, len(KEY_NAMES)):
        return None
    return f"Only some of the four X keys are set. Also set {', '.join(missing)}, then restart."


def fingerprint() -> str:
    return hashlib.sha256("\n".join(_values()).encode()).hexdigest() if keys() else ""


def user_hint() -> str:
    prefix, dash, _ = settings.TWITTER_ACCESS_TOKEN.partition("-")
    return prefix if dash and prefix.isdecimal() and len(prefix) < 20 else ""


@read_once
def bound_account_id() -> int | None:
    """The account that these keys sign for, once that is known."""
    if not keys():
        return None
    bound = KeyBinding.objects.filter(fingerprint=fingerprint()).values_list("account_id", flat=True)
    return next(iter(bound), None)


def binding() -> tuple[KeyBinding, bool]:
    """The row of these keys, and whether it was made just now."""
    return KeyBinding.objects.get_or_create(fingerprint=fingerprint(), defaults={"user_hint": user_hint()})
