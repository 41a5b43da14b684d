"""Holding drafts that must not go out now, and releasing them."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from social.contract.actors import Actor, system
from social.contract.errors import Code
from social.contract.states import WAITING_TO_GO, State
from social.models import Account, Draft
from social.workflow.core import alerts, audit, pauses
from social.workflow.core.locks import Busy, account_if_free, locked_account
from social.workflow.drafts import repeats, review
from social.workflow.drafts.moves import amend, move

Cause = Draft.HoldCause
_CODES = {
    Cause.LATE: Code.POLICY_ERROR,
    Cause.PAUSED: Code.POLICY_ERROR,
    Cause.BUDGET: Code.BUDGET_EXCEEDED,
    Cause.UNREACHABLE: Code.X_UNAVAILABLE,
    Cause.FLAGGED: Code.PERMISSION_DENIED,
}


def late_before() -> datetime:
    return timezone.now() - timedelta(minutes=settings.POSTDESK_MAX_LATE_MINUTES)


def is_late(draft: Draft) -> bool:
    """A thread that has begun is never too late."""
    return not draft.begun and draft.due_at is not None and draft.due_at < late_before()


def late_reason() -> str:
    return (
        f"It was not sent within {settings.POSTDESK_MAX_LATE_MINUTES:g} minutes of its time. "
        "If it still makes sense, resume it or give it a new time."
    )


def hold(draft: Draft, cause: Cause, reason: str) -> None:
    move(draft, State.HELD, reason, hold_cause=cause, error_code=_CODES[cause])
    audit.record(system("worker"), "hold", draft, note=reason, error_code=draft.error_code)


def hold_due(account: Account) -> None:
    """For a paused account, whose lock the caller holds. The pause has had its alert."""
    for draft in _waiting(account).filter(due_at__lte=timezone.now()):
        hold(draft, Cause.PAUSED, pauses.paused_reason(account))


def hold_late(account_ids: Sequence[int]) -> None:
    """Holds all that is too late, with one alert for the lot, which commits with the first of them."""
    too_late = Q(state__in=WAITING_TO_GO, due_at__lt=late_before(), begun=False)
    alerted = False
    for account_id in account_ids:
        with suppress(Busy), account_if_free(account_id) as account:
            for draft in _waiting(account).filter(too_late):
                hold(draft, Cause.LATE, late_reason())
                if not alerted and not alerts.is_example(draft):
                    others = Draft.objects.filter(too_late, account__in=account_ids).only("editors")
                    _alert_late(draft, sum(not alerts.is_example(other) for other in others))
                    alerted = True


def _alert_late(first: Draft, others: int) -> None:
    if not others:
        alerts.about(alerts.Kind.HELD, first, "is held")
        return
    alerts.alert(
        alerts.Kind.HELD,
        cause=f"late:{first.pk}:{first.updated_at.timestamp()}",
        title=f"{others + 1} drafts are held because they are late",
        body="They could not be sent in time, as when no worker is running. Resume or reschedule each one.",
        path=alerts.HELD_DRAFTS,
    )


def release(actor: Actor, account_id: int) -> int:
    """After a pause: back on their way, except those that are too late or were posted anew meanwhile."""
    released = 0
    with locked_account(account_id) as account:
        held = account.drafts.filter(state=State.HELD, hold_cause=Cause.PAUSED)
        if account.paused_at:
            held.update(wake_at=None)
            return 0
        for draft in held.select_for_update(no_key=True).order_by("due_at", "pk"):
            repeat = repeats.obstacle(draft)
            if repeat or is_late(draft):
                reason = repeat.message if repeat else late_reason()
                amend(draft, hold_cause=Cause.LATE, reason=reason, wake_at=None)
                audit.record(actor, "hold", draft, note=reason, error_code=draft.error_code, step=True)
            else:
                move(draft, State.SCHEDULED, "The account was resumed.", tries=0)
                audit.record(actor, "release", draft, note=draft.reason, step=True)
                released += not review.recheck_delayed(draft)
    return released


def _waiting(account: Account) -> QuerySet[Draft]:
    return account.drafts.filter(state__in=WAITING_TO_GO).select_for_update(no_key=True).order_by("pk")


def pause(actor: Actor, account_id: int, cause: pauses.Cause = pauses.Cause.STAFF, reason: str = "") -> None:
    """Holds the drafts that are due. The sweep holds later ones as their time comes."""
    with transaction.atomic():
        hold_due(pauses.set_flag(actor, account_id, cause, reason))
