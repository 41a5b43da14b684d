"""The one function that changes a request's state."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.utils import timezone

from social.contract.actors import Actor, Right
from social.contract.errors import Code, PostdeskError, invalid
from social.contract.states import REQUEST_MOVES, Approval, RequestState
from social.models import Account, ActionRequest
from social.workflow.core import alerts, audit, events
from social.workflow.core.locks import locked_account
from social.workflow.drafts.moves import NOT_APPROVED


def move(request: ActionRequest, to: RequestState, reason: str = "", **changes: Any) -> None:
    """Hold the lock of `locked_request`."""
    changes = {"state": to, "reason": audit.storable(reason), "error_code": "", "wake_at": None} | changes
    changes["updated_at"] = timezone.now()
    row = ActionRequest.objects.filter(pk=request.pk, state=request.state)
    if to not in REQUEST_MOVES[request.state] or not row.update(**changes):
        raise invalid(f"{request} is {request.state}, so it cannot become {to}.")
    left = request.state
    vars(request).update(changes)
    events.note_move(request, left)


def to_pending(actor: Actor, request: ActionRequest, reason: str) -> None:
    """Withdraws its approval. Hold the lock of `locked_request`."""
    move(request, RequestState.PENDING, reason, tries=0, **NOT_APPROVED)
    announce(actor, "recheck", request)


def announce(actor: Actor, verb: str, request: ActionRequest) -> None:
    """That it waits for review."""
    audit.record(
        actor, verb, request, note=request.reason, status=audit.Status.PENDING, approval=Approval.PENDING
    )
    alerts.about_review(actor, request)


def restored_reason(account: Account) -> str:
    label = account.net.label
    return (
        f"The database was restored, and {label} may have made this change already. Check on {label} first."
    )


@contextmanager
def locked_request(account_id: int, request_id: int) -> Iterator[ActionRequest]:
    with locked_account(account_id) as account:
        request = ActionRequest.objects.select_for_update(no_key=True).get(pk=request_id)
        request.account = account
        yield request


def visible_request(actor: Actor, request_id: int) -> ActionRequest:
    actor.require(Right.READ_PRIVATE)
    request = ActionRequest.objects.select_related("account").filter(pk=request_id).first()
    if request is None:
        message = f"There is no request {request_id}. Call get_request without an id to list those waiting."
        raise PostdeskError(Code.NOT_FOUND, message)
    actor.require(Right.READ_PRIVATE, request.account_id)
    return request


@contextmanager
def deciding(actor: Actor, request_id: int, verb: str) -> Iterator[ActionRequest]:
    seen = visible_request(actor, request_id)
    with audit.recording_refusals(actor, verb, seen), locked_request(seen.account_id, seen.pk) as request:
        yield request
