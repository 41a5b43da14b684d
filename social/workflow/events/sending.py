"""Sends a webhook its messages, at least once each."""

import json
from http import HTTPStatus
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from social.contract.actors import system
from social.contract.errors import PostdeskError
from social.contract.events import EventType
from social.contract.times import iso_utc
from social.kernel.backoff import SCHEDULED_FACTOR, backoff
from social.models import Event, Part, Webhook, WebhookDelivery
from social.workflow.core import audit
from social.workflow.core.addresses import tweet_url
from social.workflow.core.locks import after
from social.workflow.events import feed, numbering
from social.workflow.gateway import vault

TEST_TYPE = "webhook.test"
MAX_TRIES = 10

_LEASE_SECONDS = 60
_LONGEST_GAP_SECONDS = 24 * 3600
_UNREADABLE = (
    "Its address or secret cannot be decrypted. Put the key that encrypted it back in "
    "POSTDESK_ENCRYPTION_KEYS, or remove the webhook and add it again."
)


def webhooks_due() -> set[int]:
    """Runs a few times a second. With no webhook, it is one statement on an empty table."""
    if not Webhook.objects.filter(enabled=True).exists():
        return set()
    numbering.catch_up()
    due = WebhookDelivery.objects.filter(wake_at__lte=timezone.now())
    return set(Webhook.objects.filter(pk__in=due.values("webhook_id")).values_list("pk", flat=True))


def send_due(webhook_id: int) -> None:
    """In the order in which they fell due. Several processes may run it at once."""
    its_own = WebhookDelivery.objects.filter(webhook=webhook_id).select_related("webhook", "event__account")
    while delivery := its_own.filter(wake_at__lte=timezone.now()).order_by("wake_at", "pk").first():
        turn = WebhookDelivery.objects.filter(pk=delivery.pk, wake_at=delivery.wake_at)
        if turn.update(wake_at=after(_LEASE_SECONDS)):
            attempt(delivery)


def attempt(delivery: WebhookDelivery) -> None:
    """One request, outside any transaction. The outcome is saved, and left on `delivery`."""
    status, delivery.outcome = _post(delivery)
    delivery.tries += 1
    delivery.delivered_at = timezone.now() if 200 <= status < 300 else None
    row = WebhookDelivery.objects.filter(pk=delivery.pk)
    with transaction.atomic():
        if status == HTTPStatus.GONE and delivery.event:
            _turn_off(delivery.webhook)
        row.update(tries=delivery.tries, outcome=delivery.outcome, delivered_at=delivery.delivered_at)
        again = not delivery.delivered_at and delivery.tries < MAX_TRIES
        gap = backoff(settings.POSTDESK_RETRY_SECONDS, delivery.tries, SCHEDULED_FACTOR)
        # A test has no lease, and nor has one that was given up on meanwhile.
        row.exclude(wake_at=None).update(wake_at=after(min(gap, _LONGEST_GAP_SECONDS)) if again else None)


def undelivered(webhook: Webhook) -> QuerySet[WebhookDelivery]:
    return webhook.deliveries.filter(event__isnull=False, delivered_at=None)


def give_up(webhook: Webhook) -> None:
    undelivered(webhook).exclude(wake_at=None).update(wake_at=None)


def _turn_off(webhook: Webhook) -> None:
    if Webhook.objects.filter(pk=webhook.pk, enabled=True).update(enabled=False):
        give_up(webhook)
        note = f"{webhook} answered 410 Gone, so it was turned off."
        audit.record(system("webhooks"), "change_webhook", webhook, note=note)


def _post(delivery: WebhookDelivery) -> tuple[int, str]:
    """The answer's status, or 0 if there was none, and what to put in the log."""
    from social.provider import webhook as provider

    try:
        url, secret = vault.unseal(delivery.webhook.sealed_url), vault.unseal(delivery.webhook.sealed_secret)
    except PostdeskError:
        return 0, _UNREADABLE
    if event := delivery.event:
        message_id = f"evt_{event.pk}_{feed.mark_of(event.at)}"
        message = {"type": event.type, "timestamp": iso_utc(event.at), "data": _data(event)}
    else:
        message_id = f"test_{delivery.pk}_{feed.mark_of(delivery.created_at)}"
        message = {"type": TEST_TYPE, "timestamp": iso_utc(delivery.created_at), "data": {"test": True}}
    body = json.dumps(message, separators=(",", ":"))
    try:
        status = provider.send(
            url, secret, message_id, body, allow_private=settings.POSTDESK_ALLOW_PRIVATE_URLS
        )
    except PostdeskError as error:
        return 0, error.message
    advice = " Redirects are not followed: use the final address." if 300 <= status < 400 else ""
    return status, f"It answered {status}.{advice}"


def _data(event: Event) -> dict[str, Any]:
    data = feed.describe(event) | ({"sandbox": True} if event.account.is_sandbox else {})
    if event.type == EventType.DRAFT_PUBLISHED and event.draft_id:
        parts = Part.objects.filter(draft=event.draft_id).order_by("index")  # published parts never change
        data["posts"] = [
            {"id": post_id, "url": tweet_url(event.account, event.draft_id, post_id), "text": text}
            for post_id, text in parts.values_list("tweet_id", "text")
        ]
    return data
