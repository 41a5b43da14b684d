"""An account's line of due drafts: their order, putting them off together, and spacing overdue ones."""

from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import F, Max, Q, QuerySet
from django.utils import timezone

from social.contract.actors import system
from social.contract.states import WAITING_TO_GO, State
from social.models import Attempt, Draft
from social.workflow.core import audit
from social.workflow.delivery import holds
from social.workflow.drafts import review
from social.workflow.drafts.moves import amend, move

OVERDUE_AFTER = timedelta(minutes=2)
_SPACED = "It is overdue, and waits its turn so that overdue posts do not go out in a burst."
# Drafts that wait for one moment are due this far apart, which keeps their order.
_PLACE = timedelta(microseconds=1)


def due(account_id: int, by: datetime) -> QuerySet[Draft]:
    """In the order in which they go out."""
    waiting = Draft.objects.filter(account=account_id, state__in=WAITING_TO_GO, due_at__lte=by)
    return waiting.order_by("due_at", "scheduled_for", "pk")


def punctual(account_id: int, by: datetime) -> QuerySet[Draft]:
    """The drafts that a post asked for at that time must let go first."""
    return due(account_id, by).exclude(_overdue())


def is_overdue(draft: Draft) -> bool:
    if draft.begun or draft.immediate or draft.due_at is None:
        return False
    return draft.catch_up_at == draft.due_at or draft.due_at < timezone.now() - OVERDUE_AFTER


def _overdue() -> Q:
    """`is_overdue`, for a query."""
    in_turn = Q(catch_up_at__isnull=False, catch_up_at=F("due_at"))
    return Q(begun=False) & (in_turn | Q(due_at__lt=timezone.now() - OVERDUE_AFTER))


def not_before(draft: Draft, moment: datetime) -> dict[str, datetime]:
    """The fields of a draft that waits. An overdue one is still spaced afterwards."""
    return {"not_before": moment} | ({"catch_up_at": moment} if is_overdue(draft) else {})


def takes_turn(draft: Draft) -> bool:
    """Whether this overdue draft may go now. The account's other overdue drafts wait. Hold its lock."""
    now, gap = timezone.now(), timedelta(seconds=settings.POSTDESK_CATCH_UP_SECONDS)
    if gap:
        line = due(draft.account_id, now).filter(_overdue())
        last = _last_overdue_post(draft.account_id, now - gap - OVERDUE_AFTER)
        if last and last + gap > now:
            put_off(draft.account_id, line, last + gap, _SPACED)
            return False
        put_off(draft.account_id, line.exclude(pk=draft.pk), now + gap, _SPACED)
    amend(draft, **not_before(draft, now))
    return not review.recheck_delayed(draft)


def _last_overdue_post(account_id: int, since: datetime) -> datetime | None:
    recent = Attempt.objects.filter(
        account=account_id, started_at__gt=since, draft__catch_up_at=F("draft__due_at")
    ).exclude(outcome=Attempt.Outcome.NOT_POSTED)
    times = recent.aggregate(Max("started_at"), Max("draft__published_at"))
    return max(filter(None, times.values()), default=None)


def put_off(account_id: int, line: QuerySet[Draft], until: datetime, reason: str) -> list[Draft]:
    """Puts them behind those that already wait for this reason. It uses no try, and makes none too late."""
    place = max(until, _waiting(account_id, reason).aggregate(last=Max("due_at"))["last"] or until)
    drafts = [draft for draft in line.select_for_update(no_key=True) if not holds.is_late(draft)]
    for draft in drafts:
        place += _PLACE
        if draft.reason != reason:
            audit.record(system("worker"), "wait", draft, note=reason)
        if draft.state == State.QUEUED:
            move(draft, State.SCHEDULED, reason, **not_before(draft, place))
        else:
            amend(draft, reason=reason, **not_before(draft, place))
    return drafts


def end_wait(account_id: int, reason: str) -> None:
    """What they were put off for is over sooner than expected."""
    waiting, now = _waiting(account_id, reason), timezone.now()
    drafts = list(waiting.select_for_update(no_key=True).order_by("due_at"))
    for index, draft in enumerate(drafts):
        amend(draft, **not_before(draft, now + index * _PLACE))
        review.recheck_delayed(draft)


def _waiting(account_id: int, reason: str) -> QuerySet[Draft]:
    scheduled = Draft.objects.filter(account=account_id, state=State.SCHEDULED, reason=reason)
    return scheduled.filter(due_at__gt=timezone.now(), due_at=F("not_before"))
