"""What the catalogue knows of a call that was given as a method and a path."""

import re
from dataclasses import replace

from social.contract.auth import AuthMode
from social.contract.catalogue.reads import READS
from social.contract.catalogue.rows import Read, Write
from social.contract.catalogue.writes import WRITES
from social.contract.endpoints import ANY_AUTH, DELETE_POST, USER_AUTH, Endpoint
from social.contract.policy import Action
from social.contract.prices import Item
from social.contract.records import Call

RAW = "raw"


def any_raw(method: str) -> Endpoint:
    """Stands for every raw call by this method."""
    return Endpoint(RAW, RAW, method, "/2/", (), ANY_AUTH if method == "GET" else USER_AUTH, Item.OTHER)


def raw_endpoint(call: Call) -> Endpoint:
    """A route that we know keeps its scopes, price and rate limit."""
    if deleted_post_id(call):
        return DELETE_POST
    if row := row_for(call):
        return replace(row.endpoint, name=RAW, in_sandbox=False)
    unknown = replace(any_raw(call.method), path="/2" + re.sub(r"/[0-9][^/]*", "/{id}", call.path[2:]))
    if call.path.startswith("/2/usage/tweets"):
        return replace(unknown, auth=frozenset({AuthMode.APP_ONLY}))
    return unknown


def row_for(call: Call) -> Read | Write | None:
    rows: tuple[Read | Write, ...] = (*READS, *WRITES)
    matches = [row for row in rows if _leads_to(call, row.endpoint)]
    return min(matches, key=lambda row: row.endpoint.path.count("{"), default=None)


def action_behind(call: Call) -> Action | None:
    """What the call would be to policy if its own tool had asked for it."""
    if deleted_post_id(call):
        return Action.DELETE
    row = row_for(call)
    return row.action if isinstance(row, Write) else None


def deleted_post_id(call: Call) -> str:
    return call.path.rpartition("/")[2] if _leads_to(call, DELETE_POST) else ""


def _leads_to(call: Call, endpoint: Endpoint) -> bool:
    has_letters = endpoint.path.startswith("/2/spaces/") or "{username}" in endpoint.path
    pattern = re.sub(r"\{\w+\}", "[a-z0-9_]+" if has_letters else "[0-9]{1,19}", endpoint.path)
    return call.method == endpoint.method and re.fullmatch(pattern, call.path.lower()) is not None
