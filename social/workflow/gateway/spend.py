"""Prices, budgets and the record of what each call is thought to have cost."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from django.db import connection
from django.db.models import Q, Sum
from django.utils import timezone

from social.contract.auth import AuthMode
from social.contract.errors import Code, PostdeskError
from social.contract.prices import FREE, LIST_PRICES, Prices, dollars
from social.models import Account, Agent, Charge, Draft, Price
from social.workflow.core import alerts
from social.workflow.core.addresses import admin_path
from social.workflow.core.locks import locked_account

NEARLY_SPENT = Decimal("0.8")


@dataclass(frozen=True)
class Budget:
    """An account's or an agent's money this month."""

    owner: Account | Agent
    spent: Decimal

    @property
    def limit(self) -> Decimal:
        return self.owner.monthly_budget

    @property
    def remaining(self) -> Decimal:
        return max(self.limit - self.spent, Decimal(0))

    def nearly_spent(self, extra: Decimal = Decimal(0)) -> bool:
        return bool(self.limit) and self.spent + extra >= self.limit * NEARLY_SPENT


def prices(account: Account | None = None) -> Prices:
    """X's, or what this account pays."""
    if account and not account.net.priced:
        return FREE
    listed: dict[str, Decimal] = {item: usd for item, (_, usd) in LIST_PRICES.items()}
    return listed | dict(Price.objects.order_by().values_list("item", "usd"))


def month_start() -> datetime:
    return timezone.now().replace(day=1, hour=0, minute=0, second=0, microsecond=0)


def account_budget(account: Account) -> Budget:
    reserved = (usd for account_id, _, _, usd, _ in reserving() if account_id == account.pk)
    return Budget(account, _spent(reserved, Q(account=account.pk or 0)))


def agent_budget_on(agent: Agent, account: Account) -> Budget:
    return agent_budget(agent, sandbox=account.is_sandbox)


def agent_budget(agent: Agent, *, sandbox: bool) -> Budget:
    """Pretend money and real money are counted apart."""
    side = Q(account__auth_mode=AuthMode.SANDBOX)
    reserved = (
        usd for _, pk, mode, usd, _ in reserving() if (pk, mode == AuthMode.SANDBOX) == (agent.pk, sandbox)
    )
    return Budget(agent, _spent(reserved, Q(agent=agent) & (side if sandbox else ~side)))


def budgets(account: Account, agent_id: int | None) -> list[Budget]:
    """The budgets that bind a call."""
    if not account.net.priced:
        return []
    found = [account_budget(account)] if account.monthly_budget else []
    if agent_id:
        agents = Agent.objects.filter(pk=agent_id, monthly_budget__gt=0)
        locked = agents.select_for_update(no_key=True) if connection.in_atomic_block else agents
        found += [agent_budget_on(agent, account) for agent in locked]
    return found


def check(account: Account, agent_id: int | None, amount: Decimal) -> bool:
    """Refuses an amount that does not fit, else says whether it nearly uses a budget up.

    To spend on the strength of it, hold the account's lock and record the amount in the same transaction.
    """
    binding = budgets(account, agent_id) if amount else []
    for budget in binding:
        if amount > budget.remaining:
            raise PostdeskError(
                Code.BUDGET_EXCEEDED,
                f"This could cost {dollars(amount)}, and {budget.owner} has {dollars(budget.remaining)} left "
                f"of its monthly budget of {dollars(budget.limit)}. "
                "Ask an administrator to raise the budget, or wait for next month.",
            )
    return any(budget.nearly_spent(amount) for budget in binding)


@dataclass(frozen=True)
class Reservation:
    """The most that a call can cost, charged before it is made so that calls cannot overshoot together."""

    charge: Charge
    near_limit: bool

    def settle(self, amount: Decimal) -> None:
        row = Charge.objects.filter(pk=self.charge.pk)
        if not amount:
            row.delete()
        elif amount != self.charge.usd:
            row.update(usd=amount)
        if amount and self.near_limit:
            alert_if_nearly_spent(self.charge.account, self.charge.agent_id)


def reserve(
    account_id: int, agent_id: int | None, action: str, amount: Decimal, *, essential: bool
) -> Reservation:
    with locked_account(account_id) as account:
        near_limit = essential or check(account, agent_id, amount)
        charge = Charge.objects.create(account=account, agent_id=agent_id, action=action, usd=amount)
    return Reservation(charge, near_limit)


def alert_if_nearly_spent(account: Account, agent_id: int | None) -> None:
    for budget in budgets(account, agent_id):
        if budget.nearly_spent():
            name = "account" if isinstance(budget.owner, Account) else "agent"
            alerts.alert(
                alerts.Kind.BUDGET,
                cause=f"{name}:{budget.owner.pk}:{account.backend}:{month_start():%Y-%m}:{budget.limit}",
                title=f"{budget.owner} has used {budget.spent / budget.limit:.0%} of its monthly budget",
                body=f"{dollars(budget.spent)} of {dollars(budget.limit)} is spent. "
                "When the rest is gone, posts are held and reads are refused. Raise the budget to go on.",
                path=admin_path(name, budget.owner.pk),
            )


def reserving() -> list[tuple[int, int | None, str, Decimal, int]]:
    """Account, agent, auth mode, money and posts of the few drafts that are keeping room for their parts."""
    drafts = Draft.objects.filter(reserved_posts__gt=0)  # any other condition tempts SQLite off its index
    needed = ("account__auth_mode", "author_agent", "editors", "reserved", "reserved_posts")
    return [
        (draft.account_id, draft.payer_id, draft.account.auth_mode, draft.reserved, draft.reserved_posts)
        for draft in drafts.select_related("account").only(*needed)
    ]


def _spent(reserved: Iterable[Decimal], charged: Q) -> Decimal:
    # In this order, money that turns from reserved to charged meanwhile is counted twice, not missed.
    kept = sum(reserved)
    charges = Charge.objects.filter(charged, at__gte=month_start()).aggregate(usd=Sum("usd"))["usd"] or 0
    return round(Decimal(charges + kept), 4)
