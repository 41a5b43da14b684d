"""What the rules for drafts must know of a series. The `series` package makes the occurrences."""

from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import Q, QuerySet
from django.utils import timezone

from social.contract.actors import system
from social.contract.policy import Effect
from social.kernel.recurrence import Recurrence, parse_rule
from social.models import Draft, FoundPost, Part, Series
from social.workflow.core.authorship import writer_gone
from social.workflow.drafts import storage, verdicts

AHEAD = timedelta(days=14)
ACTOR = system("series")
_CLOCK_SLACK = timedelta(minutes=1)


def recurrence_of(series: Series) -> Recurrence:
    start = datetime.combine(series.start_day, series.time_of_day)
    return Recurrence(parse_rule(series.rule), start, series.zone, series.until)


def are_siblings(draft: Draft | None, other: Draft) -> bool:
    """One that gave up its day is none: another occurrence may have that day by now."""
    return bool(draft and draft.series_day and other.series_day and draft.series_id == other.series_id)


def wake(series: QuerySet[Series], at: datetime | None = None) -> None:
    """Has the worker look at them again, as something that they depend on has changed."""
    active = series.filter(state=Series.State.ACTIVE)
    for pk in list(active.values_list("pk", flat=True)):  # singly, so that no two locks can cross
        active.filter(pk=pk).update(wake_at=at or timezone.now())


def writers_gone(series: Series) -> dict[str, str]:
    """By key, how each of those who wrote or changed it has lost the right to."""
    found = {
        key: writer_gone(ACTOR, Draft(account_id=series.account_id, editors=[key])) for key in series.editors
    }
    return {key: why for key, why in found.items() if why}


def why_stopped(series: Series) -> str:
    return next((why for key, why in writers_gone(series).items() if key not in series.excused), "")


def why_not_send(draft: Draft) -> str:
    """Asked just before sending. A series' approval, unlike one draft's, yields to what came after it."""
    series = draft.series if draft.series_day and not draft.begun else None
    if series is None or series.state != Series.State.ACTIVE:
        return ""
    if why := why_stopped(series):
        return why
    verdict = verdicts.on_draft(ACTOR, draft, storage.load(draft), draft.due_at)
    return verdict.reason if verdict.effect is Effect.DENY else ""


def may_have_posted(draft: Draft | None, found: QuerySet[FoundPost]) -> QuerySet[FoundPost]:
    """Of the posts that a restore found, those that are not the draft's earlier siblings.

    The original may have made this occurrence and been told to post it early, but only within `AHEAD`.
    """
    if not (draft and draft.series and draft.series_day and draft.scheduled_for):
        return found
    own = Part.objects.filter(draft__series=draft.series, published_at__isnull=False).values("tweet_id")
    found = found.filter(~Q(post_id__in=own), found_at__gt=draft.scheduled_for - AHEAD)
    times = {pk: at for pk, at in found.values_list("pk", "posted_at") if at}
    if not times:
        return found
    late, last = timedelta(minutes=settings.POSTDESK_MAX_LATE_MINUTES), max(times.values())
    for date in recurrence_of(draft.series).after(min(times.values()) - late):
        if date.at - _CLOCK_SLACK > last or date.day >= draft.series_day:
            break
        times = {pk: at for pk, at in times.items() if not -_CLOCK_SLACK <= at - date.at <= late}
    return found.filter(Q(pk__in=times) | Q(posted_at=None))
