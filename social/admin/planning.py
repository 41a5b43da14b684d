"""What the composer and the calendar share."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest, JsonResponse
from django.utils import timezone

from social.contract.errors import PostdeskError
from social.contract.states import STOPPED, WAITING_TO_GO, State
from social.contract.times import in_words, times_in_words
from social.models import Draft

Answer = dict[str, Any]


def as_json(view: Callable[[HttpRequest], Answer]) -> Callable[[HttpRequest], JsonResponse]:
    """For a page's script. A refusal is an ordinary answer, which the script shows."""

    @wraps(view)
    def answer(request: HttpRequest) -> JsonResponse:
        try:
            return JsonResponse(view(request))
        except PostdeskError as error:
            return JsonResponse({"error": times_in_words(error.message)})

    return answer


def whole_number(typed: str) -> int:
    """0 for anything else, which no row has as its id."""
    return int(typed) if typed.isascii() and typed.isdigit() and len(typed) < 10 else 0


def has_stalled(before: Draft, after: Draft) -> bool:
    """Whether a change that went through still leaves the draft short of what was meant."""
    if after.state == State.PENDING:
        return before.state not in (State.DRAFT, State.PENDING)
    if after.state in WAITING_TO_GO:
        return after.account.paused_at is not None
    return after.state in (*STOPPED, State.UNCONFIRMED)


def status_message(draft: Draft) -> str:
    """Where a draft has got to, in a sentence or two."""
    due = draft.due_at if draft.due_at and draft.due_at > timezone.now() else None
    when = f"on {in_words(due, draft.account.zone)}" if due else ""
    if draft.state in WAITING_TO_GO:
        if draft.awaits_parent:
            return f"{draft} is approved. {draft.reason}"
        if draft.account.paused_at:
            return f"{draft} is approved and due {when or 'now'}, but {draft.account} is paused."
        where = "to the sandbox " if draft.account.is_sandbox else ""
        return f"{draft} is approved and goes out {where}{when or 'now'}."
    planned = f" It is planned to go out {when}." if when else ""
    if draft.state == State.PENDING:
        return f"{draft} waits for review. {draft.reason.rstrip('.')}.{planned}"
    if draft.state == State.DRAFT:
        return f"{draft} is saved, and will not go out until it is submitted.{planned}"
    return f"{draft} is {draft.state}."
