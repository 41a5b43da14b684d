"""The part of a budget that reads must leave alone, so that no post is held for their sake."""

from datetime import timedelta
from decimal import Decimal

from django.db.models import Q

from social.contract.prices import Prices
from social.contract.states import STOPPED, UNDER_WAY
from social.kernel.pricing import estimate
from social.models import Account, Part
from social.workflow.gateway import spend


def to_waiting_posts(account: Account, prices: Prices) -> Decimal:
    """The price of every post that is yet to go out this month."""
    next_month = (spend.month_start() + timedelta(days=31)).replace(day=1)
    waiting = Part.objects.filter(
        Q(draft__due_at=None) | Q(draft__due_at__lt=next_month),
        draft__account=account,
        draft__state__in=(*UNDER_WAY, *STOPPED),
        tweet_id="",
    ).prefetch_related("attachments")
    return estimate((part.content(part.attachments.all()) for part in waiting.iterator(500)), prices)
