"""Where the money went. Every figure is our estimate from the price table, not X's bill."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import Any

from django.db.models import Count, QuerySet, Sum
from django.db.models.functions import TruncDate
from django.utils import timezone

from social.contract.actors import Actor, Right
from social.contract.errors import invalid
from social.models import Account, Agent, Charge
from social.workflow.gateway import credits, spend

MAX_DAYS = 366


@dataclass(frozen=True)
class Share:
    name: str | None  # None for what no agent asked for
    usd: Decimal
    calls: int


@dataclass(frozen=True)
class Report:
    since: datetime
    by_day: list[Share]
    by_agent: list[Share]
    by_action: list[Share]
    # Budgets run by the UTC calendar month, whatever the report's period.
    account_budget: spend.Budget
    agent_budget: spend.Budget | None
    budgets_reset_at: datetime
    balance: credits.Balance | None = None

    @property
    def spent(self) -> Decimal:
        return sum((share.usd for share in self.by_day), Decimal(0))


def report(actor: Actor, account: Account, days: int | None = None) -> Report:
    """For the last `days` UTC days, today included, or else for this month so far."""
    actor.require(Right.READ_PRIVATE, account.pk)
    since = spend.month_start()
    if days is not None:
        if not 1 <= days <= MAX_DAYS:
            raise invalid(f"`days` must be from 1 to {MAX_DAYS}. Leave it out for this month so far.")
        since = timezone.now().replace(hour=0, minute=0, second=0, microsecond=0) - timedelta(days=days - 1)
    charges = Charge.objects.filter(account_id=account.pk or 0, at__gte=since)
    agent = Agent.objects.filter(pk=actor.agent_id or 0).first()
    return Report(
        since=since,
        by_day=_shares(charges.annotate(day=TruncDate("at", tzinfo=UTC)), "day", order="day"),
        by_agent=_shares(charges, "agent__name"),
        by_action=_shares(charges, "action"),
        account_budget=spend.account_budget(account),
        agent_budget=spend.agent_budget_on(agent, account) if agent and account.net.priced else None,
        budgets_reset_at=(spend.month_start() + timedelta(days=32)).replace(day=1),
        balance=credits.balance() if account.uses_x_api else None,
    )


def _shares(charges: QuerySet[Any], key: str, order: str = "-total") -> list[Share]:
    rows = charges.values_list(key).annotate(total=Sum("usd"), calls=Count("pk")).order_by(order, key)
    return [Share(None if name is None else str(name), round(usd, 4), calls) for name, usd, calls in rows]
