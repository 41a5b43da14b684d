"""Hearing what became of drafts and requests."""

from mcp_bridge.tool import Argument, Call, Data, Kind, Tool
from mcp_bridge.waiting import NothingYet
from social.contract.actors import Profile
from social.contract.events import MAX_WAIT_SECONDS


def _get_events(call: Call) -> Data:
    from social.workflow.events import feed

    page = feed.read(call.actor, call["cursor"] or "")
    data = {"events": page.events, "cursor": page.cursor, "has_more": page.has_more}
    if page.events or not call["wait_seconds"]:
        return data
    return NothingYet(data, call.actor, page.position, call["wait_seconds"])


TOOLS = [
    Tool(
        "get_events",
        "drafts",
        Profile.API_READONLY,
        "Use to hear of reviews, comments and posts after `cursor`. "
        "With none it starts from now: get one before you submit.",
        _get_events,
        (
            Argument("cursor"),
            Argument("wait_seconds", Kind.INTEGER, default=0, minimum=0, maximum=MAX_WAIT_SECONDS),
        ),
    )
]
