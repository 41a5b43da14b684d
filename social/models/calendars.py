from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone

from social.models.accounts import Account


class CalendarAddress(models.Model):
    """A private address at which a calendar app reads the plan as one member of staff."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    account = models.ForeignKey(Account, models.CASCADE, null=True, related_name="+")  # empty: all of them
    token_hash = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(default=timezone.now)
    read_at = models.DateTimeField(null=True)  # to the hour

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["user", "account"], name="one_address_an_account"),
            models.UniqueConstraint(fields=["user"], condition=Q(account=None), name="one_address_for_all"),
        ]

    def __str__(self) -> str:
        return f"the calendar address of {self.user} for {self.account or 'all accounts'}"
