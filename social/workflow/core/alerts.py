"""Puts alerts in the outbox. The worker delivers them, so none can hold up or repeat a post."""

import logging
from datetime import timedelta

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from social.contract.actors import Actor, ActorKind
from social.models import Account, ActionRequest, Alert, AuditLog, Draft
from social.workflow.core.addresses import admin_path

log = logging.getLogger(__name__)

Kind = Alert.Kind

_REVIEW_QUIET = timedelta(hours=1)


def alert(kind: Kind, *, cause: str, title: str, body: str, path: str) -> None:
    """Does nothing if this cause has had its alert."""
    try:
        with transaction.atomic():
            entry = Alert(kind=kind, cause=f"{kind}:{cause}", title=title, body=body, path=path)
            Alert.objects.bulk_create([entry], ignore_conflicts=True)
    except Exception:
        log.exception("An alert could not be stored: %s", title)


def about_account(kind: Kind, account: Account, *, cause: str, title: str, body: str) -> None:
    alert(kind, cause=f"{account.pk}:{cause}", title=title, body=body, path=admin_path("account", account.pk))


def about(kind: Kind, subject: Draft | ActionRequest, what: str, *, body: str = "", cause: str = "") -> None:
    """By default, tells of the move that the draft or request has just made."""
    if isinstance(subject, Draft):
        name, text = "draft", subject.parts.values_list("text", flat=True).first() or ""
    else:
        name, text = "actionrequest", subject.summary
    alert(
        kind,
        cause=cause or f"{name}:{subject.pk}:{subject.updated_at.timestamp()}",
        title=f"{subject} for {subject.account} {what}",
        body=f"{body or subject.reason}\n\n“{text[:200]}{'…' if text[200:] else ''}”",
        path=admin_path(name, subject.pk),
    )


def about_review(actor: Actor, work: Draft | ActionRequest) -> None:
    """Says nothing of work that is resubmitted while its last alert is recent and unanswered."""
    if isinstance(work, Draft):
        series, ids = f"waiting:draft:{work.pk}:", [work.pk]
    else:  # asking again makes a new request for the same call
        twins = ActionRequest.objects.filter(call_hash=work.call_hash).order_by("-pk")
        series, ids = f"waiting:call:{work.call_hash}:", list(twins.values_list("pk", flat=True)[:2])
    told = Alert.objects.filter(
        cause__startswith=f"{Kind.REVIEW}:{series}", created_at__gt=timezone.now() - _REVIEW_QUIET
    )
    if actor.kind is not ActorKind.SYSTEM and (last := told.order_by("pk").last()):
        since = AuditLog.objects.filter(
            object_type=work._meta.model_name or "",
            object_id__in=map(str, ids),
            at__gte=last.created_at,
            error_code="",
        )
        # Withdrawing one's own work is no answer.
        refused = Q(verb__in=("reject", "reject_request", "cancel")) & ~Q(actor=actor.label)
        if not since.filter(Q(verb__in=("approve", "approve_request")) | refused).exists():
            return
    about(Kind.REVIEW, work, "is waiting for review", cause=f"{series}{work.updated_at.timestamp()}")
