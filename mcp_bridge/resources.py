"""What a client can attach to a conversation. Reading these makes no call to X."""

from mcp_bridge.tool import Call, Data, Resource
from social.contract.actors import Profile

QUEUE = "postdesk://queue"
RULES = "postdesk://rules"


def _queue(call: Call) -> Data:
    from social.workflow.capabilities import briefing

    return briefing.queue(call.actor)


def _rules(call: Call) -> Data:
    from social.workflow.capabilities import briefing

    return briefing.posting_rules(call.actor)


RESOURCES = [
    Resource(
        QUEUE,
        "queue",
        "Drafts that are submitted and not yet out, soonest first, and changes that wait for review.",
        Profile.API_READONLY,
        _queue,
    ),
    Resource(
        RULES,
        "posting_rules",
        "For each account: its brief, recent posts, review rules, limits, prices and weekly slots.",
        Profile.API_READONLY,
        _rules,
    ),
]
