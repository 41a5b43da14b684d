"""Requests as agents see them."""

from typing import Any

from social.contract.actors import Actor, Right
from social.contract.endpoints import DELETE_POST
from social.contract.states import RequestState
from social.models import Account, ActionRequest
from social.workflow.core.addresses import review_url
from social.workflow.drafts import follow_ups
from social.workflow.drafts.describing import times

MAX_LISTED = 100


def waiting_requests(actor: Actor, account: Account | None) -> list[ActionRequest]:
    """Oldest first."""
    actor.require(Right.READ_PRIVATE, account.pk if account else None)
    found = ActionRequest.objects.filter(state=RequestState.PENDING)
    if account:
        found = found.filter(account=account)
    elif actor.account_ids is not None:
        found = found.filter(account__in=actor.account_ids)
    return list(found.select_related("account").order_by("pk")[:MAX_LISTED])


def describe(request: ActionRequest) -> dict[str, Any]:
    return {
        "id": request.pk,
        "account": request.account.handle or None,
        "network": request.account.network,
        "state": str(request.state),
        "action": str(request.action),
        "summary": request.summary,
        "call": {
            "method": request.method,
            "path": request.path,
            "query": request.query,
            "body": request.body,
        },
        "reason": request.reason or None,
        "error_code": str(request.error_code) or None,
        "result": request.result if request.state == RequestState.DONE else None,
        "author": request.author,
        "approved_by": request.approved_by or None,
        "review_note": request.review_note or None,
        **times("created_at", request.created_at, request.account),
        "draft_id": request.draft_id,
        **times("due_at", request.due_at, request.account),
        "review_url": review_url("actionrequest", request.pk),
        "sandbox": request.account.is_sandbox,
        **consequences(request),
    }


def deleted_post(request: ActionRequest) -> str:
    """The id of the post that it deletes, or would. Empty for any other request."""
    live = request.state not in (RequestState.REJECTED, RequestState.FAILED)
    return request.target_post_id if live and request.endpoint == DELETE_POST.name else ""


def consequences(request: ActionRequest) -> dict[str, Any]:
    """Further keys of a result, for a delete whose post has follow-ups."""
    post_id = deleted_post(request)
    drafts = follow_ups.find([post_id])[post_id, request.account.realm] if post_id else set()
    if not drafts:
        return {}
    return {
        "follow_up_draft_ids": sorted(draft.pk for draft in drafts),
        "warnings": follow_ups.warnings(drafts),
    }
