"""Puts alerts in the outbox. The worker delivers them, so none can hold up or repeat a post."""

import logging

from django.db import transaction

from social.models import Account, ActionRequest, Alert, Draft
from social.workflow.core.addresses import admin_path

log = logging.getLogger(__name__)

Kind = Alert.Kind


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
