from django.db import models
from django.utils import timezone

from social.models.accounts import Account
from social.models.fields import money
from social.models.governance import Agent


class Price(models.Model):
    item = models.CharField(max_length=32, unique=True)
    label = models.CharField(max_length=100)
    usd = money("price (USD)")

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.label


class Charge(models.Model):
    """The estimated cost of one call. Written before the call, and corrected after it."""

    at = models.DateTimeField(default=timezone.now)
    account = models.ForeignKey(Account, models.PROTECT, db_index=False, related_name="charges")
    agent = models.ForeignKey(Agent, models.PROTECT, null=True, db_index=False, related_name="charges")
    action = models.CharField(max_length=64)
    usd = money()

    class Meta:
        indexes = [
            models.Index(fields=["account", "at", "usd"], name="charge_by_account"),
            models.Index(fields=["agent", "at"], name="charge_by_agent"),
        ]
