"""Puts alerts in the outbox. The worker delivers them, so none can hold up or repeat a post."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from social.contract.actors import Actor, ActorKind, system
from social.contract.errors import Code
from social.contract.times import times_in_words
from social.models import Account, ActionRequest, Alert, AuditLog, Draft, Part
from social.workflow.core.addresses import admin_path

log = logging.getLogger(__name__)

Kind = Alert.Kind

EXAMPLES = system("examples")
HELD_DRAFTS = "/admin/social/draft/?state__exact=held"
REVIEW_PAGE = "/admin/review/"

_batch: ContextVar[list[Draft] | None] = ContextVar("batch", default=None)
_MOST_QUOTED = 5
_QUIET = timedelta(hours=1)
_GATHERING = timedelta(minutes=1)
_WHY_HELD: dict[str, str] = {
    Draft.HoldCause.LATE: "it missed its time",
    Draft.HoldCause.UNREACHABLE: "Postdesk could not get it to {network}",
    Draft.HoldCause.REFUSED: "a check stopped this occurrence of its series",
    Draft.HoldCause.DELETED: "the post that it follows was deleted",
    Draft.HoldCause.FLAGGED: "{network} took it for automated posting",
}
_WHY_PAUSED: dict[str, str] = {
    Account.PauseCause.STAFF: "a person chose to pause it",
    Account.PauseCause.BILLING: "its credits or its spend cap at X ran out",
    Account.PauseCause.LOCKED: "{network} has locked or restricted it",
    Account.PauseCause.CREDENTIALS: "it is no longer signed in to {network}",
    Account.PauseCause.RESTORED: "the database was restored, copied or moved",
}
_WHY_FAILED: dict[str, str] = {
    Code.RATE_LIMITED: "a limit was reached",
    Code.X_UNAVAILABLE: "Postdesk could not get it to {network}",
    Code.BUDGET_EXCEEDED: "a budget does not cover it",
    Code.NOT_CONFIGURED: "the account's keys are missing or unusable",
    Code.POLICY_ERROR: "a rule forbids it",
    Code.DUPLICATE_TWEET: "it repeats an earlier post",
    Code.PERMISSION_DENIED: "it is not permitted",
    Code.API_ERROR: "{network} refused it",
    Code.NOT_FOUND: "what it refers to was not found",
}


def alert(kind: Kind, *, cause: str, title: str, body: str, path: str) -> None:
    """Does nothing if this cause has had its alert."""
    try:
        with transaction.atomic():
            entry = Alert(kind=kind, cause=f"{kind}:{cause}", title=title, body=body, path=path)
            if kind is Kind.REVIEW:
                _gather(entry)
            Alert.objects.bulk_create([entry], ignore_conflicts=True)
    except Exception:
        log.exception("An alert could not be stored: %s", title)


def _gather(entry: Alert) -> None:
    """The first alert opens a minute, and those that follow in it wait for its end."""
    latest = Alert.objects.filter(kind=entry.kind).order_by("pk").last()
    if latest and latest.gather_until and latest.gather_until > entry.created_at:
        entry.gather_until = entry.wake_at = latest.gather_until
    else:
        entry.gather_until = entry.created_at + _GATHERING


def told_since(kind: Kind, series: str, since: datetime) -> Alert | None:
    """The latest alert since then whose cause starts with `series`."""
    told = Alert.objects.filter(cause__startswith=f"{kind}:{series}", created_at__gte=since)
    return told.order_by("pk").last()


def is_example(work: Draft | ActionRequest) -> bool:
    """One of the first run's, for as long as no one else has changed it."""
    return list(work.editors) == [EXAMPLES.key]


def about_account(kind: Kind, account: Account, *, cause: str, title: str, body: str) -> None:
    body = times_in_words(body, account.zone)
    alert(kind, cause=f"{account.pk}:{cause}", title=title, body=body, path=admin_path("account", account.pk))


def about_pause(account: Account) -> None:
    about_account(
        Kind.PAUSED,
        account,
        cause=str(account.paused_at),
        title=f"{account} is paused: {_WHY_PAUSED[account.pause_cause].format(network=account.net.label)}",
        body=f"{account.pause_reason} Its drafts are held until you resume the account.",
    )


def about(kind: Kind, subject: Draft | ActionRequest, what: str, *, body: str = "", cause: str = "") -> None:
    """By default, tells of the move that the draft or request has just made."""
    if is_example(subject):
        return
    if kind == subject.state and (why := _why(kind, subject)):
        what += f": {why.format(network=subject.account.net.label)}"
    if isinstance(subject, Draft):
        name, text = "draft", subject.parts.values_list("text", flat=True).first() or ""
    else:
        name, text = "actionrequest", subject.summary
    why = times_in_words(body or subject.reason, subject.account.zone)
    alert(
        kind,
        cause=cause or f"{name}:{subject.pk}:{subject.updated_at.timestamp()}",
        title=f"{subject} for {subject.account} {what}",
        body=f"{why}\n\n“{text[:200]}{'…' if text[200:] else ''}”",
        path=admin_path(name, subject.pk),
    )


def _why(kind: Kind, subject: Draft | ActionRequest) -> str:
    if kind is Kind.UNCONFIRMED:
        return "{network} gave no clear answer"
    if kind is Kind.HELD and isinstance(subject, Draft):
        return _WHY_HELD.get(subject.hold_cause, "")
    return _WHY_FAILED.get(subject.error_code, subject.error_code.replace("_", " ").lower())


def about_failure(work: Draft | ActionRequest) -> None:
    """A caller may retry in a loop, so its failures of one sort on one account share an alert for an hour."""
    if not work.immediate or (isinstance(work, Draft) and work.begun):
        about(Kind.FAILED, work, "failed")
        return
    if work.account.paused_at:  # the pause has had its alert
        return
    series = f"now:{work._meta.model_name}:{work.account_id}:{work.author_agent_id}:{work.error_code}:"
    if not told_since(Kind.FAILED, series, timezone.now() - _QUIET):
        body = f"{work.reason} {work.author} asked for it. Failures like it raise no more alerts for an hour."
        about(Kind.FAILED, work, "failed", body=body, cause=f"{series}{work.updated_at.timestamp()}")


@contextmanager
def about_reviews_together(actor: Actor, account: Account) -> Iterator[None]:
    """One alert for all the drafts that come to wait inside it."""
    waiting: list[Draft] = []
    token = _batch.set(waiting)
    try:
        yield
    finally:
        _batch.reset(token)
    if len(waiting) == 1:
        about_review(actor, waiting[0])
    elif waiting:
        firsts = Part.objects.filter(draft__in=waiting[:_MOST_QUOTED], index=0).order_by("draft")
        quotes = [f"“{part.text[:100]}{'…' if part.text[100:] else ''}”" for part in firsts]
        more = [f"And {len(waiting) - len(quotes)} more."] if waiting[_MOST_QUOTED:] else []
        alert(
            Kind.REVIEW,
            cause=f"waiting:batch:{waiting[0].pk}",
            title=f"{len(waiting)} drafts for {account} are waiting for review",
            body="\n\n".join([f"{actor.name} submitted them together.", *quotes, *more]),
            path=REVIEW_PAGE,
        )


def about_review(actor: Actor, work: Draft | ActionRequest) -> None:
    """Says nothing of work that is resubmitted while its last alert is recent and unanswered."""
    if isinstance(work, Draft) and (batch := _batch.get()) is not None:
        batch.append(work)
        return
    if isinstance(work, Draft):
        series, ids = f"waiting:draft:{work.pk}:", [work.pk]
    else:  # asking again makes a new request for the same call
        twins = ActionRequest.objects.filter(call_hash=work.call_hash).order_by("-pk")
        series, ids = f"waiting:call:{work.call_hash}:", list(twins.values_list("pk", flat=True)[:2])
    last = told_since(Kind.REVIEW, series, timezone.now() - _QUIET)
    if last and actor.kind is not ActorKind.SYSTEM:
        since = AuditLog.objects.filter(
            object_type=work._meta.model_name or "",
            object_id__in=map(str, ids),
            at__gte=last.created_at,
            error_code="",
        )
        # Withdrawing one's own work is no answer.
        refused = Q(verb__in=("reject", "reject_request", "cancel", "request_changes")) & ~Q(
            actor=actor.label
        )
        if not since.filter(Q(verb__in=("approve", "approve_request")) | refused).exists():
            return
    about(Kind.REVIEW, work, "is waiting for review", cause=f"{series}{work.updated_at.timestamp()}")
