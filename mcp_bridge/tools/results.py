"""How published posts did."""

from mcp_bridge.tool import ACCOUNT, Argument, Call, Data, Kind, Tool
from social.contract.actors import Profile
from social.contract.errors import invalid
from social.contract.results import DEFAULT_DAYS, GROUPINGS, MAX_DAYS, METRICS
from social.models import Account


def _get_results(call: Call) -> Data:
    from social.workflow.results import fetching, hours, report
    from social.workflow.results.summary import period_start, summarise

    accounts = _accounts(call)
    account, refreshed = call.touch(accounts[0]), None
    if call["refresh"]:
        done = fetching.fetch_now(call.actor, account, period_start(account, call["days"]), None)
        refreshed = {"updated": done.updated, "deleted": done.deleted, "unavailable": done.unavailable}
    if call["by"]:
        data = report.compare(call.actor, accounts, call["days"]).as_data(call["by"])
    else:
        data = summarise(call.actor, account, call["days"], call["rank_by"]).as_data()
    if call["best_hours"]:
        data["best_hours"] = hours.suggest(call.actor, account).as_data()
    return data | {"refreshed": refreshed, "cost_usd": float(done.usd) if refreshed else 0.0}


def _accounts(call: Call) -> list[Account]:
    """With `by` and no `account`, all the caller's real accounts, or its sandboxes if it has only those."""
    from social.workflow.accounts import lookup
    from social.workflow.results.report import apart

    if call["by"] and not call["account"]:
        real, sandboxes = apart(lookup.usable_by(call.actor))
        several = real or sandboxes
        if several[1:] and (call["refresh"] or call["best_hours"]):
            raise invalid(
                "`refresh` and `best_hours` are for one account. Pass `account`, or leave them out."
            )
        if several and not call["refresh"]:
            return several
    return [call.account() if call["refresh"] else call.account_on_record()]


TOOLS = [
    Tool(
        "get_results",
        "drafts",
        Profile.API_READONLY,
        "Use to see how published posts did: totals, by day and hour of posting, best posts. "
        "Free; `refresh` first pays X for new figures. "
        "`by` compares with the period before, over all your accounts unless you name one.",
        _get_results,
        (
            Argument("days", Kind.INTEGER, default=DEFAULT_DAYS, minimum=1, maximum=MAX_DAYS),
            Argument("rank_by", default=METRICS[0], choices=METRICS),
            Argument("refresh", Kind.BOOLEAN, default=False),
            ACCOUNT,
            Argument("by", choices=GROUPINGS),
            Argument("best_hours", Kind.BOOLEAN, "Suggest slots", default=False),
        ),
        needs_account=True,
    )
]
