"""The one function that changes a request's state."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.utils import timezone

from social.contract.actors import Actor, Right
from social.contract.errors import Code, PostdeskError, invalid
from social.contract.states import REQUEST_MOVES, RequestState
from social.models import ActionRequest
from social.workflow.core import audit, events
from social.workflow.core.locks import locked_account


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
