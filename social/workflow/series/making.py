"""Makes a series' coming occurrences into drafts. It may run any number of times, in any process."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import takewhile

from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from social.contract.content import Content
from social.contract.errors import PostdeskError
from social.contract.states import UNDER_WAY, WAITING_TO_GO, State
from social.contract.times import in_words
from social.kernel.memo import remembering
from social.kernel.recurrence import Date
from social.models import Draft, MediaFile, Series
from social.workflow.core import alerts, audit
from social.workflow.core.addresses import admin_path
from social.workflow.core.locks import after
from social.workflow.drafts import occurrences, review, writing
from social.workflow.drafts.moves import amend, move
from social.workflow.drafts.occurrences import ACTOR, AHEAD, recurrence_of
from social.workflow.series import judging, moves

log = logging.getLogger(__name__)

_LEASE_SECONDS = 120
_GIVE_WAY_SECONDS = 2
_LOOK_AGAIN = timedelta(hours=1)
_AFTER_THE_LAST = timedelta(minutes=5)


def take_due(most: int) -> list[int]:
    """Leases the series that need a look. It waits for no lock, since the sweep calls it."""
    due = Series.objects.filter(wake_at__lte=timezone.now())
    if not due.exists():
        return []
    with transaction.atomic():
        free = due.select_for_update(no_key=True, skip_locked=True).order_by("wake_at")
        ids = list(free.values_list("pk", flat=True)[:most])
        Series.objects.filter(pk__in=ids).update(wake_at=after(_LEASE_SECONDS))
    return ids


def top_up_all(series_ids: Sequence[int]) -> None:
    """The worker's task. While a post is due it takes one step, and leaves the rest for a moment."""
    for index, series_id in enumerate(series_ids):
        try:
            top_up(series_id, giving_way=True)
        except Exception:
            log.exception("Series %s could not be topped up, and is tried again", series_id)
        if _a_post_is_due():
            occurrences.wake(Series.objects.filter(pk__in=series_ids[index + 1 :]), after(_GIVE_WAY_SECONDS))
            return


@remembering()
def top_up(series_id: int, *, giving_way: bool = False) -> None:
    """Call it in no transaction. It takes the lock for one occurrence at a time, so posts pass between."""
    seen = Series.objects.select_related("account").get(pk=series_id)
    if seen.state != Series.State.ACTIVE or (_must_stop(seen) and _stop(seen)):
        return
    while _step(seen):
        if giving_way and _a_post_is_due():
            occurrences.wake(Series.objects.filter(pk=series_id), after(_GIVE_WAY_SECONDS))
            return


def _a_post_is_due() -> bool:
    return Draft.objects.filter(state__in=WAITING_TO_GO, due_at__lte=timezone.now()).exists()


def _must_stop(series: Series) -> str:
    """Why it needs a reviewer now: a writer is gone, or policy would no longer approve it."""
    if why := occurrences.why_stopped(series):
        return f"{why}."
    verdict = None if series.reviewed else judging.asking_for_review(judging.on_texts(ACTOR, series))
    return verdict.reason if verdict else ""


def _stop(seen: Series) -> bool:
    with moves.locked(seen) as series:
        why = _must_stop(series) if series.state == Series.State.ACTIVE else ""
        if why:
            judging.to_pending(ACTOR, series, why, "stop_series")
        return bool(why)


def _step(seen: Series) -> bool:
    """Deals with the next date. False once there is nothing more to do for now."""
    with moves.locked(seen) as series:
        if series.state != Series.State.ACTIVE or series.made_until is None:
            return False
        now, recurrence = timezone.now(), recurrence_of(series)
        if series.excused:  # so that a writer who comes back, and goes again, stops it again
            gone = occurrences.writers_gone(series)
            moves.amend(series, excused=[key for key in series.excused if key in gone])
        # After a restore, too: new drafts would be taken for the posts that the original has made.
        if series.account.paused_at or series.account.archived:
            moves.amend(series, wake_at=now + _LOOK_AGAIN)
            return False
        if missed := list(takewhile(lambda date: date.at <= now, recurrence.after(series.made_until))):
            _skip(series, missed)
        date = next(recurrence.after(series.made_until), None)
        if date is None:
            _finish(series, now)
            return False
        if date.at > now + AHEAD:
            moves.amend(series, wake_at=date.at - AHEAD)
            return False
        turn = series.turn
        if not series.drafts.filter(series_day=date.day).exists():
            _make(series, date)
            turn = (turn + 1) % len(series.posts)
        moves.amend(series, made_until=date.at, turn=turn)
        return True


def _make(series: Series, date: Date) -> None:
    content = _with_files_that_remain(series.contents()[series.turn])
    place = {"series": series, "series_day": date.day, "scheduled_for": date.at, "due_at": date.at}
    draft, _ = writing.insert(ACTOR, series.account, content, **place)
    amend(draft, series_token=review.review_token(draft), **judging.origin(series))
    parameters = audit.post_parameters(content)
    audit.record(ACTOR, "create", draft, note=f"From {series}.", parameters=parameters)
    found = review.check(ACTOR, draft, None, approving=True)
    approval = review.approval_fields(draft.content_hash, content, ACTOR)
    approval = approval | {"approved_by": series.approved_by} if series.reviewed else {}
    try:
        found.require()
    except PostdeskError as error:
        amend(draft, **approval)
        _hold(series, draft, error)
        return
    if series.reviewed:
        move(draft, State.SCHEDULED, f"{series}: {series.reason}", **approval)
        audit.record(ACTOR, "submit", draft, note=draft.reason, parameters=parameters)
    else:
        review.route(ACTOR, draft, found, "submit")


def _with_files_that_remain(content: Content) -> Content:
    """A card's picture is cleared away if no draft uses it for long. The card then goes without."""
    part = content.parts[0]
    if part.card and part.card.image and not MediaFile.objects.filter(pk=part.card.image).exists():
        return replace(content, parts=(replace(part, card=replace(part.card, image="")),))
    return content


def _hold(series: Series, draft: Draft, error: PostdeskError) -> None:
    """It keeps its day, so it is not made again. Resuming it runs the preflight once more."""
    move(draft, State.SCHEDULED)  # the only way to held
    move(draft, State.HELD, error.message, hold_cause=Draft.HoldCause.REFUSED, error_code=error.code)
    audit.record(ACTOR, "hold", draft, note=error.message, error_code=error.code)
    alerts.about(
        alerts.Kind.HELD,
        draft,
        "is held",
        body=f"{error.message} Others of {series} that are held for this today raise no more alerts.",
        cause=f"series:{series.pk}:{error.code}:{timezone.now():%F}",
    )


def _skip(series: Series, missed: list[Date]) -> None:
    moves.amend(series, made_until=missed[-1].at)
    count = f"{len(missed)} dates" if missed[1:] else "a date"
    note = (
        f"It skipped {count}, up to {in_words(missed[-1].at, series.zone)}: "
        "no worker was running, or the account was paused or archived. It goes on from its next date."
    )
    audit.record(ACTOR, "skip_dates", series, note=note)
    alerts.alert(
        alerts.Kind.HELD,
        cause=f"series:{series.pk}:skipped:{missed[-1].day}",
        title=f"{series} for {series.account} skipped {count}",
        body=note,
        path=admin_path("series", series.pk),
    )


def _finish(series: Series, now: datetime) -> None:
    """It stays active, and so can be changed or stopped, while an occurrence is on its way."""
    if last := series.drafts.filter(state__in=UNDER_WAY).aggregate(at=Max("due_at"))["at"]:
        moves.amend(series, wake_at=last + _AFTER_THE_LAST if last > now else now + _LOOK_AGAIN)
        return
    moves.amend(series, state=Series.State.ENDED, reason="It has no more dates.", wake_at=None)
    audit.record(ACTOR, "end_series", series, note=series.reason)
