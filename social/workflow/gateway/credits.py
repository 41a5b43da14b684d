"""The prepaid credits at X, and whether they will pay for the scheduled posts.

The credits are the developer app's, so every account on X draws on one balance.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal, InvalidOperation

from django.conf import settings
from django.db.models import Sum
from django.utils import timezone

from social.contract.actors import Actor, system
from social.contract.auth import AuthMode, BearerToken
from social.contract.endpoints import CREDITS
from social.contract.errors import PostdeskError
from social.contract.prices import dollars
from social.contract.records import Call
from social.contract.states import WAITING_TO_GO
from social.kernel.pricing import total_price
from social.models import Account, Attachment, Charge, Draft, Part, RestoreCheck
from social.workflow.core import alerts, audit
from social.workflow.gateway import access, providers, spend, tokens

# Every page's banner prices the scheduled drafts, so only the soonest are counted.
MOST_DRAFTS = 1000
_ASK_AGAIN = timedelta(days=1)
_MOST_USD = Decimal(999_999)


@dataclass(frozen=True)
class Balance:
    account: Account  # through which X was asked
    read_at: datetime
    left: Decimal  # X's figure, less what Postdesk has spent since
    scheduled: Decimal

    @property
    def warning(self) -> str:
        if self.scheduled <= self.left:
            return ""
        return (
            f"The scheduled posts will cost about {dollars(self.scheduled)}, and about {dollars(self.left)} "
            "of X's credits is left. Top up at console.x.com, then press “Check connection” on the account."
        )


def balance(accounts: Iterable[Account] | None = None) -> Balance | None:
    """None unless X has told it. It makes no call. Pass the unarchived accounts if they are at hand."""
    accounts = Account.objects.filter(archived=False) if accounts is None else accounts
    readings = [(each.credits_read_at, each) for each in accounts if each.credits_read_at]
    if not readings:
        return None
    read_at, account = max(readings, key=lambda reading: reading[0])
    on_x = Account.objects.filter(account.neighbours())
    spent = Charge.objects.filter(account__in=on_x, at__gt=read_at).aggregate(usd=Sum("usd"))["usd"] or 0
    drafts = Draft.objects.filter(account__in=on_x, state__in=WAITING_TO_GO).order_by("due_at")
    parts = Part.objects.filter(draft__in=drafts[:MOST_DRAFTS], tweet_id="")
    scheduled = total_price(
        parts.values_list("text", flat=True),
        Attachment.objects.filter(part__in=parts).values_list("alt_text", "part__draft__sensitive"),
        spend.prices(),
    )
    return Balance(account, read_at, max(round(account.credits - spent, 4), Decimal(0)), scheduled)


def read(actor: Actor, account: Account) -> Decimal | None:
    """Asks X, which is free. None if X does not say.

    X does not offer this to every app, so the call passes by the guard: no answer to it may pause an
    account or open its breaker.
    """
    try:
        access.require(account, CREDITS)
        own = access.mode_for(account, CREDITS) is AuthMode.OAUTH2
        token = tokens.access_token(account) if own else settings.TWITTER_BEARER_TOKEN
        provider = providers.x_provider(BearerToken(token), lambda _: None)
        answer = provider.call(Call(CREDITS.method, CREDITS.path))
        usd = _amount(answer.get("data", answer))
    except PostdeskError:
        usd = None
    # A figure that can no longer be renewed would miss every top-up, so it is dropped after a while.
    rows, now = Account.objects.filter(pk=account.pk), timezone.now()
    if usd is None:
        rows.filter(credits_read_at__lt=now - 3 * _ASK_AGAIN).update(credits_read_at=None)
    else:
        rows.update(credits=usd, credits_read_at=now)
        audit.record(actor, "read", account, note=f"X's credit balance is {dollars(usd)}.", step=True)
    return usd


def watch() -> None:
    """Hourly. X is asked only if it has answered before and posts depend on the answer."""
    known = balance()
    if not known or not known.scheduled:
        return
    if RestoreCheck.objects.filter(pk=known.account.pk).exists():
        return  # renewing a copy's token would disconnect the original
    if known.warning or timezone.now() - known.read_at > _ASK_AGAIN:
        read(system("credits"), known.account)
    if (known := balance()) and known.warning:
        alerts.about_account(
            alerts.Kind.BUDGET,
            known.account,
            cause=f"credits:{timezone.now():%G-%V}",
            title="X's credits will not pay for the scheduled posts",
            body=known.warning,
        )


def _amount(data: object) -> Decimal | None:
    try:
        usd = Decimal(str(data.get("total_balance") if isinstance(data, dict) else None))
    except InvalidOperation:
        return None
    return round(min(max(usd, Decimal(0)), _MOST_USD), 4) if usd.is_finite() else None
