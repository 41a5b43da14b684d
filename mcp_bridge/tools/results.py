"""How published posts did."""

from mcp_bridge.tool import ACCOUNT, Argument, Call, Data, Kind, Tool
from social.contract.actors import Profile
from social.contract.results import DEFAULT_DAYS, MAX_DAYS, METRICS


def _get_results(call: Call) -> Data:
    from social.workflow.results import fetching
    from social.workflow.results.summary import period_start, summarise

    account = call.account() if call["refresh"] else call.account_on_record()
    refreshed = None
    if call["refresh"]:
        done = fetching.fetch_now(call.actor, account, period_start(account, call["days"]), None)
        refreshed = {"updated": done.updated, "deleted": done.deleted, "unavailable": done.unavailable}
    summary = summarise(call.actor, account, call["days"], call["rank_by"])
    return summary.as_data() | {"refreshed": refreshed, "cost_usd": float(done.usd) if refreshed else 0.0}


TOOLS = [
    Tool(
        "get_results",
        "drafts",
        Profile.API_READONLY,
        "Use to see how published posts did: totals, by day and hour of posting, best posts. "
        "Free; `refresh` first pays X for new figures.",
        _get_results,
        (
            Argument("days", Kind.INTEGER, default=DEFAULT_DAYS, minimum=1, maximum=MAX_DAYS),
            Argument("rank_by", default=METRICS[0], choices=METRICS),
            Argument("refresh", Kind.BOOLEAN, default=False),
            ACCOUNT,
        ),
        needs_account=True,
    )
]
