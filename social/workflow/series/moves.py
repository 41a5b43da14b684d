"""Finding and locking a series, and changing its state. The account's lock covers its series."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.utils import timezone

from social.contract.actors import Actor, Right
from social.contract.errors import Code, PostdeskError, forbidden, invalid
from social.contract.states import MOVES, State
from social.models import Attempt, Draft, Series
from social.workflow.core import audit
from social.workflow.core.authorship import may_change
from social.workflow.core.locks import locked_account
from social.workflow.drafts import moves as drafts
from social.workflow.drafts.review import review_token

LIVE = (Series.State.DRAFT, Series.State.PENDING, Series.State.ACTIVE)
_UNSENT = [state for state in State if State.CANCELLED in MOVES[state] and state is not State.UNCONFIRMED]


def visible(actor: Actor, series_id: int) -> Series:
    actor.require(Right.READ_PRIVATE)
    series = Series.objects.select_related("account").filter(pk=series_id).first()
    if series is None:
        raise PostdeskError(Code.NOT_FOUND, f"There is no series {series_id}. List them to find its id.")
    actor.require(Right.READ_PRIVATE, series.account_id)
    return series


def require_own(actor: Actor, series: Series) -> None:
    actor.require(Right.WRITE)
    if not may_change(actor, series):
        raise forbidden(f"{series} is {series.author}'s. Ask its author or a reviewer to change it.")


@contextmanager
def locked(seen: Series) -> Iterator[Series]:
    """As it now stands, with a fresh `account`."""
    with locked_account(seen.account_id) as account:
        series = Series.objects.get(pk=seen.pk)
        series.account = account
        yield series


def require_unchanged(series: Series, seen: str) -> None:
    """`seen` is the `content_hash` of what was on screen."""
    if seen and seen != series.content_hash:
        raise invalid(f"{series} was changed after you opened it, so nothing was done. Read it again.")


def amend(series: Series, **changes: Any) -> None:
    changes["updated_at"] = timezone.now()
    Series.objects.filter(pk=series.pk).update(**changes)
    for name, value in changes.items():
        setattr(series, name, value)


def activate(series: Series, reason: str, approved_by: str, *, reviewed: bool) -> None:
    """Dates that passed while it waited are gone."""
    now = timezone.now()
    approval = {"approved_hash": series.content_hash, "approved_by": approved_by, "reviewed": reviewed}
    amend(series, state=Series.State.ACTIVE, reason=reason, made_until=now, wake_at=now, **approval)


def stop(actor: Actor, series: Series, state: Series.State, reason: str) -> None:
    """Withdraws its approval, and cancels the occurrences not yet sent. The caller writes its audit row."""
    unsent = series.drafts.filter(state__in=_UNSENT, begun=False, series_day__isnull=False)
    # One at a time, since cancelling one also changes any that was made its follow-up.
    while draft := unsent.select_for_update(no_key=True).order_by("pk").first():
        _cancel(actor, draft, f"Cancelled with {series}. {reason}")
    cleared: dict[str, Any] = drafts.NOT_APPROVED | {"made_until": None, "wake_at": None, "excused": []}
    amend(series, state=state, reason=audit.storable(reason), turn=next_turn(series), **cleared)


def next_turn(series: Series) -> int:
    """The text after the one that went out last, so that a change does not post one twice running."""
    sent = series.drafts.filter(state=State.PUBLISHED).order_by("-published_at")
    last = sent.values_list("parts__text", flat=True).first()
    texts = series.texts
    return (texts.index(last) + 1) % len(texts) if last in texts else 0


def is_touched(draft: Draft) -> bool:
    """Whether someone has edited or moved the occurrence."""
    return draft.series_token != review_token(draft)


def _cancel(actor: Actor, draft: Draft, reason: str) -> None:
    """It gives up its day to a new occurrence, unless someone edited or moved it, or it may be live."""
    free = not is_touched(draft) and not draft.attempts.exclude(outcome=Attempt.Outcome.NOT_POSTED).exists()
    day = None if free else draft.series_day
    drafts.move(draft, State.CANCELLED, reason, series_day=day, **drafts.NOT_APPROVED)
    audit.record(actor, "cancel", draft, note=reason, step=True)
