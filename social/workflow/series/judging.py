"""Policy's word on a series as a whole. Each occurrence meets the whole preflight when it is made."""

from datetime import datetime, timedelta
from typing import Any

from django.utils import timezone

from social.contract.actors import Actor, ActorKind
from social.contract.errors import Code, PostdeskError, invalid, noting
from social.contract.policy import Effect, Verdict
from social.contract.states import Approval
from social.models import AuditLog, Draft, Series
from social.workflow.core import alerts, audit
from social.workflow.core.addresses import admin_path
from social.workflow.drafts import preflight, resolving, verdicts
from social.workflow.drafts.occurrences import recurrence_of
from social.workflow.series import moves

_QUIET = timedelta(hours=1)


def origin(series: Series) -> dict[str, Any]:
    """An occurrence is the work of those who wrote the series, so their rules and budget apply."""
    names = ("author", "author_user_id", "author_agent_id", "editors", "veto")
    return {name: getattr(series, name) for name in names}


def next_time(series: Series) -> datetime | None:
    return next((date.at for date in recurrence_of(series).after(timezone.now())), None)


def require_dates(series: Series) -> None:
    if next_time(series) is None:
        raise invalid("It has no date left in the future. Give a later start or end, or more times.")


def about_text(error: PostdeskError, index: int, count: int) -> PostdeskError:
    return PostdeskError(error.code, f"Text {index + 1}: {error.message}") if count > 1 else error


def refuse_obstacles(actor: Actor, series: Series) -> None:
    """Refuses what would stop every occurrence of a text. A repeat concerns one date, and is left to it."""
    when, contents = next_time(series), series.contents()
    for index, content in enumerate(contents):
        obstacles = preflight.check(actor, series.account, content, when=when, approving=True).obstacles
        with noting(obstacles):  # which the preflight asks only of a saved draft
            resolving.require(series.account, content)
        for error in obstacles:
            if error.code is not Code.DUPLICATE_TWEET:
                raise about_text(error, index, len(contents))


def on_texts(actor: Actor, series: Series) -> list[Verdict]:
    draft, when = Draft(account=series.account, series_id=series.pk, **origin(series)), next_time(series)
    return [verdicts.on_draft(actor, draft, content, when) for content in series.contents()]


def require(actor: Actor, series: Series) -> Verdict:
    """The strictest verdict on a series that may go on. For any other, raises the refusal."""
    require_dates(series)
    found = on_texts(actor, series)
    for index, verdict in enumerate(found):
        try:
            verdicts.refuse_if_denied(verdict)
        except PostdeskError as error:
            raise about_text(error, index, len(found)) from None
    return asking_for_review(found) or found[0]


def asking_for_review(found: list[Verdict]) -> Verdict | None:
    return next((verdict for verdict in found if verdict.effect is Effect.REVIEW), None)


def to_pending(actor: Actor, series: Series, reason: str, verb: str) -> None:
    moves.stop(actor, series, Series.State.PENDING, reason)
    audit.record(actor, verb, series, note=reason, status=audit.Status.PENDING, approval=Approval.PENDING)
    stem = f"waiting:series:{series.pk}:"
    if actor.kind is ActorKind.SYSTEM or not _is_told_already(series, stem):
        text = series.texts[0]
        quote = f"“{text[:200]}{'…' if text[200:] else ''}”"
        alerts.alert(
            alerts.Kind.REVIEW,
            cause=f"{stem}{series.updated_at.timestamp()}",
            title=f"{series} for {series.account} is waiting for review",
            body=f"{reason}\n\n{recurrence_of(series).in_words()}\n\n{quote}",
            path=admin_path("series", series.pk),
        )


def _is_told_already(series: Series, stem: str) -> bool:
    """Its last alert is recent, and no reviewer has answered it."""
    last = alerts.told_since(alerts.Kind.REVIEW, stem, timezone.now() - _QUIET)
    answers = AuditLog.objects.filter(
        object_type="series", object_id=str(series.pk), verb__in=("approve_series", "reject_series")
    )
    return last is not None and not answers.filter(at__gte=last.created_at, error_code="").exists()
