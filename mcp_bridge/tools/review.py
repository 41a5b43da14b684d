"""The `drafts` toolset's tools for review: approving, rejecting, resolving, requests and the audit log."""

from dataclasses import replace

from mcp_bridge.drafting import (
    DRAFT_ID,
    PAGING,
    before_id,
    check_account,
    listed_account,
    named_draft,
    next_cursor,
    present_draft,
)
from mcp_bridge.tool import ACCOUNT, Argument, Call, Data, Impact, Kind, Tool
from social.contract.actors import Profile
from social.contract.endpoints import CREATE_POST, ME, POST_LOOKUP
from social.models import ActionRequest

_NOTE = Argument("note")
_REQUEST_ID = Argument("request_id", Kind.INTEGER, required=True)


def _approve_draft(call: Call) -> Data:
    from social.workflow.drafts import review

    seen, note = call["review_token"] or "", call["note"] or ""
    return present_draft(review.approve(call.actor, named_draft(call).pk, seen=seen, note=note))


def _reject_draft(call: Call) -> Data:
    from social.workflow.drafts import review

    return present_draft(review.reject(call.actor, named_draft(call).pk, call["note"] or ""))


def _resolve_draft(call: Call) -> Data:
    from social.workflow.delivery import immediate, settling

    draft = settling.mark_published(call.actor, named_draft(call).pk, call["tweet_id"])
    return present_draft(immediate.catch_up(call.actor, draft.pk))


def _named_request(call: Call) -> ActionRequest:
    from social.workflow.action_requests.moves import visible_request

    request = visible_request(call.actor, call["request_id"])
    check_account(call, request)
    return request


def _get_request(call: Call) -> Data:
    from social.workflow.action_requests import describing, performing

    if "request_id" not in call:
        waiting = describing.waiting_requests(call.actor, listed_account(call))
        return {"requests": [describing.describe(request) for request in waiting]}
    request = _named_request(call)
    performing.reap_if_expired(request)
    return describing.describe(request)


def _approve_request(call: Call) -> Data:
    from social.workflow.action_requests import describing, requesting

    return describing.describe(requesting.approve(call.actor, _named_request(call).pk, call["note"] or ""))


def _reject_request(call: Call) -> Data:
    from social.workflow.action_requests import describing, requesting

    return describing.describe(requesting.reject(call.actor, _named_request(call).pk, call["note"] or ""))


def _list_audit_log(call: Call) -> Data:
    from social.workflow.manage import audit_entries

    entries, last_id = audit_entries.list_entries(
        call.actor,
        call.account_on_record() if call["account"] else None,
        action=call["action"] or "",
        since=call["since"] or "",
        limit=call["limit"],
        before_id=before_id(call),
    )
    return {"entries": entries, "next_cursor": next_cursor(last_id)}


TOOLS = [
    Tool(
        "approve_draft",
        "drafts",
        Profile.ADMIN,
        "Approve a pending draft that you neither wrote nor changed. It then goes out when due.",
        _approve_draft,
        (
            DRAFT_ID,
            _NOTE,
            Argument("review_token", description="From get_draft; refuses if changed."),
            ACCOUNT,
        ),
        (CREATE_POST,),
        Impact.POSTS,
    ),
    Tool(
        "reject_draft",
        "drafts",
        Profile.ADMIN,
        "Turn down a pending draft. The note tells its author why.",
        _reject_draft,
        (DRAFT_ID, _NOTE, ACCOUNT),
        impact=Impact.DESTROYS,
    ),
    Tool(
        "resolve_draft",
        "drafts",
        Profile.ADMIN,
        "Mark an unconfirmed part as published, given its post's id or URL, which is checked on X.",
        _resolve_draft,
        (DRAFT_ID, Argument("tweet_id", Kind.ID, required=True), ACCOUNT),
        (POST_LOOKUP, ME),
        Impact.POSTS,
    ),
    Tool(
        "get_request",
        "drafts",
        Profile.API_READONLY,
        "Follow a change other than a post, such as a delete. With no id, list those waiting for review.",
        _get_request,
        (replace(_REQUEST_ID, required=False), ACCOUNT),
    ),
    Tool(
        "approve_request",
        "drafts",
        Profile.ADMIN,
        "Approve someone else's waiting change, such as a delete. The worker then makes it.",
        _approve_request,
        (_REQUEST_ID, _NOTE, ACCOUNT),
        impact=Impact.DESTROYS,
    ),
    Tool(
        "reject_request",
        "drafts",
        Profile.ADMIN,
        "Turn down a waiting change. The note tells its author why.",
        _reject_request,
        (_REQUEST_ID, _NOTE, ACCOUNT),
        impact=Impact.DESTROYS,
    ),
    Tool(
        "list_audit_log",
        "drafts",
        Profile.ADMIN,
        "See who did what, newest first. `action` is a tool's name or a verb such as approve.",
        _list_audit_log,
        (Argument("action"), Argument("since", description="ISO 8601."), *PAGING, ACCOUNT),
    ),
]
