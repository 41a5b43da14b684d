"""Prices, budgets and the record of what each call is thought to have cost."""

from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from django.db import connection
from django.db.models import Q, QuerySet, Sum
from django.utils import timezone

from social.contract.auth import AuthMode
from social.contract.errors import Code, PostdeskError
from social.contract.prices import FREE, LIST_PRICES, Prices, dollars
from social.models import Account, Agent, Charge, Draft, Price
from social.workflow.core import alerts
from social.workflow.core.addresses import admin_path
from social.workflow.core.glance import read_once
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


@dataclass(frozen=True)
class Kept:
    """What an account's drafts have reserved for the parts that they have yet to send."""

    usd: Decimal
    posts: int


def prices(account: Account | None = None) -> Prices:
    """X's, or what this account pays."""
    return FREE if account and not account.net.priced else _prices_of_x()


@read_once
def _prices_of_x() -> Prices:
    listed: dict[str, Decimal] = {item: usd for item, (_, usd) in LIST_PRICES.items()}
    return listed | dict(Price.objects.order_by().values_list("item", "usd"))


def month_start() -> datetime:
    return timezone.now().replace(day=1, hour=0, minute=0, second=0, microsecond=0)


@read_once
def kept_by(account_id: int | None) -> Kept:
    rows = _reserving().values_list("account_id", "reserved", "reserved_posts")
    own = [(usd, posts) for pk, usd, posts in rows if pk == account_id]
    return Kept(sum((usd for usd, _ in own), Decimal(0)), sum(posts for _, posts in own))


def account_budget(account: Account, kept: Kept | None = None) -> Budget:
    """Pass `kept` if it is at hand."""
    return Budget(account, _spent((kept or kept_by(account.pk)).usd, Q(account=account.pk or 0)))


def agent_budget_on(agent: Agent, account: Account) -> Budget:
    return agent_budget(agent, sandbox=account.is_sandbox)


@read_once
def agent_budget(agent: Agent, *, sandbox: bool) -> Budget:
    """Pretend money and real money are counted apart."""
    side = Q(account__auth_mode=AuthMode.SANDBOX)
    needed = ("account__auth_mode", "author_agent", "editors", "reserved")
    drafts = _reserving().select_related("account").only(*needed)
    own = (each for each in drafts if (each.payer_id, each.account.is_sandbox) == (agent.pk, sandbox))
    kept = sum((draft.reserved for draft in own), Decimal(0))
    return Budget(agent, _spent(kept, Q(agent=agent) & (side if sandbox else ~side)))


def budgets(account: Account, agent_id: int | None, kept: Kept | None = None) -> list[Budget]:
    """The budgets that bind a call."""
    if not account.net.priced:
        return []
    found = [account_budget(account, kept)] if account.monthly_budget else []
    if agent_id and (agent := _agent_with_budget(agent_id)):
        found.append(agent_budget_on(agent, account))
    return found


@read_once
def _agent_with_budget(agent_id: int) -> Agent | None:
    """In a transaction it is locked, as its accounts have separate locks."""
    agents = Agent.objects.filter(pk=agent_id, monthly_budget__gt=0).order_by()
    return next(iter(agents.select_for_update(no_key=True) if connection.in_atomic_block else agents), None)


def check(account: Account, agent_id: int | None, amount: Decimal, kept: Kept | None = None) -> bool:
    """Refuses an amount that does not fit, else says whether it nearly uses a budget up.

    To spend on the strength of it, hold the account's lock and record the amount in the same transaction.
    """
    binding = budgets(account, agent_id, kept) if amount else []
    for budget in binding:
        if amount > budget.remaining:
            raise PostdeskError(
                Code.BUDGET_EXCEEDED,
                f"This could cost {dollars(amount)}, and {budget.owner} has {dollars(budget.remaining)} left "
                f"of its monthly budget of {dollars(budget.limit)}. "
                "Ask an administrator to raise the budget, or wait for next month.",
            )
    return any(budget.nearly_spent(amount) for budget in binding)


def account_budgets(accounts: list[Account]) -> list[Budget]:
    """`account_budget` of each, in two queries for any number."""
    spent = {account.pk: Decimal(0) for account in accounts}
    kept = _reserving().values_list("account", "reserved")
    charges = Charge.objects.filter(account__in=accounts, at__gte=month_start())
    for account_id, usd in [*kept, *charges.values_list("account").annotate(Sum("usd"))]:
        if account_id in spent:
            spent[account_id] += usd
    return [Budget(account, round(spent[account.pk], 4)) for account in accounts]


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


def _reserving() -> QuerySet[Draft]:
    """The few drafts that are keeping room for their parts. No staged one does."""
    return Draft.with_staged.filter(reserved_posts__gt=0)  # any other condition tempts SQLite off its index


@read_once
def _spent(kept: Decimal, charged: Q) -> Decimal:
    """`kept` is read first, so money that turns from reserved to charged is counted twice, not missed."""
    charges = Charge.objects.filter(charged, at__gte=month_start()).aggregate(usd=Sum("usd"))["usd"] or 0
    return round(Decimal(charges + kept), 4)
