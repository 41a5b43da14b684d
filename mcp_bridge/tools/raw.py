"""The `raw` toolset: any other call under /2/."""

from functools import partial

from mcp_bridge.presenting import request_outcome
from mcp_bridge.tool import ACCOUNT, Argument, Call, Data, Impact, Kind, Tool
from mcp_bridge.tools.catalogue import UNTRUSTED
from social.contract.actors import Profile
from social.contract.catalogue.raw import RAW, any_raw

_PATH = Argument("path", description="Such as /2/users/me, with no host and no query", required=True)
_QUERY = Argument("query", Kind.OBJECT, 'Such as {"max_results": 10}')
_BODY = Argument("body", Kind.OBJECT, "Sent as JSON")


def _get(call: Call) -> Data:
    from social.workflow.reads import queries

    return queries.read_raw(call.actor, call.account_for_public_read(), call["path"], call["query"] or {})


def _change(method: str, call: Call) -> Data:
    from social.workflow.action_requests.building import raw_change

    request = raw_change(call.actor, call.account(), method, call["path"], call["query"] or {}, call["body"])
    return request_outcome(request)


def _changing(method: str) -> Tool:
    description = (
        f"Use for a {method} to X's API that no other tool makes. It cannot create a post. "
        "It always waits for staff: follow it with get_request."
    )
    handler, arguments = partial(_change, method), (_PATH, _QUERY, _BODY, ACCOUNT)
    name = f"x_{method.lower()}"
    return Tool(
        name, RAW, Profile.ADMIN, description, handler, arguments, (any_raw(method),), Impact.DESTROYS
    )


TOOLS = [
    Tool(
        "x_get",
        RAW,
        Profile.ADMIN,
        f"Use to read from X's API what no other tool does. No streams. Each item costs money. {UNTRUSTED}",
        _get,
        (_PATH, _QUERY, ACCOUNT),
        (any_raw("GET"),),
    ),
    *map(_changing, ("POST", "PUT", "DELETE")),
]
