"""What happened, and the webhooks that are told of it."""

from django.db import models
from django.db.models import Q
from django.utils import timezone

from social.models.accounts import Account


class Event(models.Model):
    """Written with the change that it tells of."""

    # Its place in the feed, given after the commit: primary keys do not commit in their order.
    position = models.BigIntegerField(null=True, unique=True)
    type = models.CharField(max_length=40)
    at = models.DateTimeField()
    account = models.ForeignKey(Account, models.CASCADE, db_index=False, related_name="+")
    # Plain values, so that an event outlives what it tells of.
    draft_id = models.BigIntegerField(null=True)
    request_id = models.BigIntegerField(null=True)
    actor = models.CharField(max_length=160)

    class Meta:
        default_permissions = ()


class Webhook(models.Model):
    name = models.CharField(max_length=60, blank=True)
    host = models.CharField(max_length=255)  # all that is shown of the address
    sealed_url = models.TextField(editable=False)
    sealed_secret = models.TextField(editable=False)
    # Empty stands for all, later ones too.
    types = models.JSONField(default=list)
    account_ids = models.JSONField(default=list)
    enabled = models.BooleanField(default=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.name} ({self.host})" if self.name else self.host


class WebhookDelivery(models.Model):
    """One message to one webhook: the outbox, and then the log."""

    webhook = models.ForeignKey(Webhook, models.CASCADE, related_name="deliveries")
    event = models.ForeignKey(Event, models.CASCADE, null=True, related_name="+")  # none for a test
    created_at = models.DateTimeField(default=timezone.now)
    wake_at = models.DateTimeField(null=True, default=timezone.now)
    tries = models.PositiveSmallIntegerField(default=0)
    delivered_at = models.DateTimeField(null=True)
    outcome = models.CharField(max_length=300, blank=True)  # of the latest try

    class Meta:
        default_permissions = ()
        indexes = [
            models.Index(fields=["wake_at"], condition=Q(wake_at__isnull=False), name="delivery_to_wake")
        ]
