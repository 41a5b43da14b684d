"""How published posts did, from the figures that are already stored."""

from mcp_bridge.tool import ACCOUNT, Argument, Call, Data, Kind, Tool
from social.contract.actors import Profile
from social.contract.results import DEFAULT_DAYS, MAX_DAYS, METRICS


def _get_results(call: Call) -> Data:
    from social.workflow.results.summary import summarise

    return summarise(call.actor, call.account_on_record(), call["days"], call["rank_by"]).as_data()


TOOLS = [
    Tool(
        "get_results",
        "drafts",
        Profile.API_READONLY,
        "Use to see how published posts did: totals, by day and hour of posting, best posts. "
        "Free: gives the figures last fetched.",
        _get_results,
        (
            Argument("days", Kind.INTEGER, default=DEFAULT_DAYS, minimum=1, maximum=MAX_DAYS),
            Argument("rank_by", default=METRICS[0], choices=METRICS),
            ACCOUNT,
        ),
        needs_account=True,
    )
]
