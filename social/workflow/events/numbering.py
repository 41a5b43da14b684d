"""Gives committed events their positions, so that nobody who reads in that order can pass one by.

On PostgreSQL a lower primary key can commit later. Numbering afterwards spares the writers a common lock.
"""

from django.db import transaction
from django.db.models import F, Max

from social.models import Event, Webhook, WebhookDelivery
from social.workflow.core.locks import lock_until_commit

_BATCH = 500


def catch_up() -> None:
    """Numbers at least every event that was committed before the call. With none, it only reads."""
    if Event.objects.filter(position=None).exists():
        while _number_batch() == _BATCH:
            pass


@transaction.atomic
def _number_batch() -> int:
    lock_until_commit(b"pdevents")
    new = list(Event.objects.filter(position=None).order_by("pk")[:_BATCH])
    if not new:
        return 0
    last = Event.objects.filter(position__gt=0).aggregate(last=Max("position"))["last"] or 0
    # Positions may have gaps, so one statement can keep the order of the keys.
    shift = last + 1 - new[0].pk
    Event.objects.filter(pk__in=[event.pk for event in new]).update(position=F("pk") + shift)
    # The lock keeps a webhook from being removed before its deliveries commit.
    webhooks = Webhook.objects.filter(enabled=True).select_for_update(no_key=True).order_by("pk")
    WebhookDelivery.objects.bulk_create(
        WebhookDelivery(webhook=webhook, event=event)
        for webhook in webhooks
        for event in new
        if _wants(webhook, event)
    )
    return len(new)


def _wants(webhook: Webhook, event: Event) -> bool:
    return (not webhook.types or event.type in webhook.types) and (
        not webhook.account_ids or event.account_id in webhook.account_ids
    )
