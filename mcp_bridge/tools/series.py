"""The `planning` toolset's tools for recurring posts."""

from typing import TYPE_CHECKING

from mcp_bridge.drafting import NO_WORKER, PAGING, before_id, check_account, listed_account, next_cursor
from mcp_bridge.tool import ACCOUNT, Argument, Call, Data, Impact, Kind, Tool
from social.contract.actors import Profile
from social.contract.toolsets import PLANNING
from social.models import Series

if TYPE_CHECKING:
    from social.workflow.series.editing import Plan

_SERIES_ID = Argument("series_id", Kind.INTEGER, required=True)
_SENDING = (
    Argument("submit", Kind.BOOLEAN, "Without it, the series is only saved.", default=False),
    Argument("review", Kind.BOOLEAN, "Wait for staff even if policy would allow it.", default=False),
    ACCOUNT,
)


def _arguments(*, required: bool) -> tuple[Argument, ...]:
    rule = "RRULE with FREQ (DAILY or slower), INTERVAL, BYDAY, BYMONTHDAY, COUNT: FREQ=WEEKLY;BYDAY=MO,TH"
    start = "First day and the time of day, in the account's zone: 2030-01-31T09:00."
    return (
        Argument("texts", Kind.STRINGS, "One post each. They take turns.", required=required),
        Argument("rule", description=rule, required=required),
        Argument("start", description=start, required=required),
        Argument("until", description="Last day, or a time. Empty for no end."),
    )


def _plan(call: Call) -> "Plan":
    from social.workflow.series.editing import Plan

    return Plan(call["texts"], call["rule"], call["start"], call["until"])


def _named(call: Call) -> int:
    from social.workflow.series import moves

    series = moves.visible(call.actor, call[_SERIES_ID.name])
    check_account(call, series)
    return series.pk


def _present(series: Series) -> Data:
    from social.workflow.core.heartbeat import worker_health
    from social.workflow.series import describing

    described = describing.describe_all([series])[0]
    if series.state == Series.State.ACTIVE and not worker_health().alive:
        described["warnings"].append(NO_WORKER)
    if series.state == Series.State.DRAFT:
        described["warnings"].append("Nothing goes out until you call update_series with submit=true.")
    if series.state == Series.State.PENDING:
        described["routed_to_approval"] = True
    return described


def _create_series(call: Call) -> Data:
    from social.workflow.series import editing

    sending = {"submit": call["submit"], "review": call["review"]}
    return _present(editing.create(call.actor, call.account(), _plan(call), **sending))


def _update_series(call: Call) -> Data:
    from social.workflow.series import editing

    sending = {"submit": call["submit"], "review": call["review"]}
    return _present(editing.update(call.actor, _named(call), _plan(call), **sending))


def _end_series(call: Call) -> Data:
    from social.workflow.series import editing

    return _present(editing.end(call.actor, _named(call)))


def _list_series(call: Call) -> Data:
    from social.workflow.series import describing

    rows, last_id = describing.list_series(
        call.actor, listed_account(call), call["state"] or "", call["limit"], before_id(call)
    )
    return {"series": describing.describe_all(rows), "next_cursor": next_cursor(last_id)}


TOOLS = [
    Tool(
        "create_series",
        PLANNING,
        Profile.WRITE,
        "For a recurring post. It is approved once; each occurrence becomes a draft 14 days ahead. "
        "Give several texts, as a network may refuse a duplicate.",
        _create_series,
        (*_arguments(required=True), *_SENDING),
        needs_account=True,
        impact=Impact.CHANGES,
    ),
    Tool(
        "list_series",
        PLANNING,
        Profile.API_READONLY,
        "See the recurring posts, each with its state and next dates.",
        _list_series,
        (Argument("state", choices=tuple(Series.State.values)), *PAGING, ACCOUNT),
    ),
    Tool(
        "update_series",
        PLANNING,
        Profile.WRITE,
        "Change or submit a series. A change withdraws its approval and cancels its unsent occurrences, "
        "so pass submit to go on. For one occurrence, use update_draft or cancel_draft.",
        _update_series,
        (_SERIES_ID, *_arguments(required=False), *_SENDING),
        impact=Impact.DESTROYS,
    ),
    Tool(
        "end_series",
        PLANNING,
        Profile.WRITE,
        "End a series for good, and cancel its unsent occurrences.",
        _end_series,
        (_SERIES_ID, ACCOUNT),
        impact=Impact.DESTROYS,
    ),
]
