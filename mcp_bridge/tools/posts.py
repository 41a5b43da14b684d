"""Deleting, reposting and reading mentions, on any network."""

from mcp_bridge import posting
from mcp_bridge.presenting import request_outcome
from mcp_bridge.tool import ACCOUNT, Argument, Call, Data, Impact, Kind, Tool
from mcp_bridge.tools.catalogue import UNTRUSTED
from social.contract.actors import Profile
from social.contract.catalogue.reads import READS
from social.contract.endpoints import DELETE_POST, ME, MENTIONS, REPOST

_POST = Argument("tweet_id", Kind.ID, required=True)
_MENTIONS = next(row for row in READS if row.endpoint is MENTIONS)


def _repost(call: Call) -> Data:
    from social.workflow.action_requests import reposting

    return request_outcome(reposting.repost(call.actor, call.account(), call["tweet_id"], undo=call["undo"]))


def _mentions(call: Call) -> Data:
    from social.workflow.reads import queries

    return queries.read(call.actor, call.account(), _MENTIONS, call.arguments)


TOOLS = [
    Tool(
        "delete_post",
        "drafts",
        Profile.WRITE,
        "Delete a post on any network, by id or URL. Unless you posted it, it waits for review.",
        posting.delete_and_report,
        (_POST, ACCOUNT),
        (DELETE_POST,),
        Impact.DESTROYS,
    ),
    Tool(
        "get_mentions",
        "read",
        Profile.API_READONLY,
        f"Use to read the account's mentions on any network. X charges for each. {UNTRUSTED}",
        _mentions,
        (Argument("pagination_token"), ACCOUNT),
        (MENTIONS, ME),
    ),
    Tool(
        "repost",
        "engage",
        Profile.WRITE,
        "Use to repost a post on any network, or to undo that. It waits for a reviewer: follow it with "
        "get_request.",
        _repost,
        (_POST, Argument("undo", Kind.BOOLEAN, default=False), ACCOUNT),
        (REPOST,),
        Impact.DESTROYS,
    ),
]
