"""Turns a catalogue row or a raw call into a change that a reviewer can read, and asks for it."""

import json
from collections.abc import Mapping
from typing import Any

from social.contract.actors import Actor, Right
from social.contract.catalogue.raw import any_raw, deleted_post_id, raw_endpoint
from social.contract.catalogue.rows import Kind, Parameter, Write
from social.contract.policy import Action
from social.kernel import raw
from social.kernel.arguments import Values, build_call, checked, needs_own_id
from social.models import Account, ActionRequest, SeenPost
from social.workflow.accounts import identity
from social.workflow.action_requests.requesting import Change, request
from social.workflow.core import audit
from social.workflow.gateway import access


def change(actor: Actor, account: Account, row: Write, arguments: Mapping[str, Any]) -> ActionRequest:
    with audit.recording_refusals(actor, "request", account):
        actor.require(row.right, account.pk)
        values = checked(row, arguments)
        if error := access.obstacle(account, row.endpoint):
            raise error
        own_id = identity.identify(actor, account) if needs_own_id(row, values) else ""
    return request(actor, account, of_row(account, row, values, own_id))


def of_row(account: Account, row: Write, values: Values, own_id: str) -> Change:
    call = build_call(row, values, own_id)
    post_id = next((values[each.wire_name] for each in row.parameters if each.kind is Kind.POST_ID), "")
    return Change(row.action, row.endpoint, call, _summary(account, row, values), post_id)


def raw_change(
    actor: Actor,
    account: Account,
    method: str,
    path: str,
    query: Mapping[str, Any],
    body: dict[str, Any] | None,
) -> ActionRequest:
    with audit.recording_refusals(actor, "request", account):
        actor.require(Right.REVIEW, account.pk)
        call = raw.checked_call(method, path, query, body)
        if error := access.obstacle(account, any_raw(method)):
            raise error
    # As ASCII, so that no character can hide from the reviewer.
    extras = [
        f"{name} {json.dumps(value)}" for name, value in (("query", call.query), ("body", call.body)) if value
    ]
    summary = ", with ".join([f"Send X a raw request as {account}: {method} {call.path}", *extras])
    return request(
        actor, account, Change(Action.RAW, raw_endpoint(call), call, summary, deleted_post_id(call))
    )


def _summary(account: Account, row: Write, values: Values) -> str:
    given = [parameter for parameter in row.parameters if parameter.wire_name in values]
    words = {parameter.name: _in_words(parameter, values[parameter.wire_name]) for parameter in given}
    settings = [words[parameter.name] for parameter in given if parameter.kind in (Kind.TEXT, Kind.FLAG)]
    if row.endpoint.method == "POST" and "private" not in values:
        settings.append("public")
    return row.summary.format(account=account, settings=", ".join(settings), **words)


def _in_words(parameter: Parameter, value: Any) -> str:
    """An id means little to a reviewer, so it comes with a handle that X has confirmed, or as a link."""
    on_x = SeenPost.objects.filter(sandbox=False, site="").exclude(author_handle="").order_by("-seen_at")
    handles = on_x.values_list("author_handle", flat=True)
    match parameter.kind:
        case Kind.POST_ID:
            handle = handles.filter(post_id=value).first()
            return f"post {value} by @{handle}" if handle else f"post {value}"
        case Kind.USER_ID:
            handle = handles.filter(author_id=value).first()
            return f"@{handle} (user {value})" if handle else f"the user x.com/i/user/{value}"
        case Kind.LIST_ID:
            return f"the list x.com/i/lists/{value}"
        case Kind.FLAG:
            return "private" if value else "public"
        case _:
            return f"{parameter.name} “{value}”"
