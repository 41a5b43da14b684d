"""`get_spend`."""

from typing import TYPE_CHECKING

from mcp_bridge.tool import ACCOUNT, Argument, Call, Data, Kind, Tool
from social.contract.actors import Profile
from social.contract.times import iso_local, iso_utc

if TYPE_CHECKING:
    from social.workflow.gateway.credits import Balance
    from social.workflow.gateway.spend import Budget
    from social.workflow.results.spend_report import Share

_NOTE = (
    "Estimates from the price table, not X's bill. spent_usd and the by_ lists count from `since`. "
    "budget_usd, month_spent_usd and remaining_usd are for the UTC calendar month; null is no limit."
)


def _get_spend(call: Call) -> Data:
    from social.workflow.accounts import lookup
    from social.workflow.results import spend_report

    # Where the app-only token makes the reads, it is what spends money.
    account = lookup.app_only_for(call.actor, call.handle) or call.account_for_dry_run()
    report = spend_report.report(call.actor, account, call["days"])
    data = {"account": account.handle or None, "spent_usd": float(report.spent)}
    for key, moment in (("since", report.since), ("budget_resets_at", report.budgets_reset_at)):
        data |= {key: iso_utc(moment), f"{key}_local": iso_local(moment, account.time_zone)}
    return {
        **data,
        **_month(report.account_budget),
        "agent_budget": _month(report.agent_budget) if report.agent_budget else None,
        "credits": _credits(report.balance) if report.balance else None,
        "by_day": _rows("day", report.by_day),
        "by_agent": _rows("agent", report.by_agent),
        "by_action": _rows("action", report.by_action),
        "note": _NOTE if account.net.priced else f"{account.net.label} charges nothing.",
    }


def _month(budget: "Budget") -> Data:
    return {
        "budget_usd": float(budget.limit) if budget.limit else None,
        "month_spent_usd": float(budget.spent),
        "remaining_usd": float(budget.remaining) if budget.limit else None,
    }


def _credits(balance: "Balance") -> Data:
    return {
        "balance_usd": float(balance.left),
        "scheduled_usd": float(balance.scheduled),
        "read_at": iso_utc(balance.read_at),
        "warning": balance.warning or None,
    }


def _rows(key: str, shares: list["Share"]) -> list[Data]:
    return [{key: share.name, "spent_usd": float(share.usd), "calls": share.calls} for share in shares]


TOOLS = [
    Tool(
        "get_spend",
        "drafts",
        Profile.API_READONLY,
        "Estimated spend by day, agent and action, and what is left of this calendar month's budgets. Free.",
        _get_spend,
        (Argument("days", Kind.INTEGER, "Default: this month so far.", minimum=1, maximum=366), ACCOUNT),
    )
]
