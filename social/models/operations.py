"""State that the processes of one installation share."""

from django.db import models
from django.db.models import Q
from django.utils import timezone

from social.contract.ids import MAX_ID
from social.models.accounts import Account


class RateWindow(models.Model):
    """One of X's limits as last seen."""

    account = models.ForeignKey(Account, models.CASCADE, db_index=False, related_name="rate_windows")
    route = models.CharField(max_length=200)
    family = models.CharField(max_length=12)
    limit = models.BigIntegerField()
    remaining = models.BigIntegerField()
    resets_at = models.DateTimeField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["account", "route", "family"], name="one_row_a_window")
        ]


class Circuit(models.Model):
    failures = models.JSONField(default=list)  # epoch seconds
    open_until = models.DateTimeField(null=True)
    trial_until = models.DateTimeField(null=True)

    class Meta:
        abstract = True


class Breaker(Circuit):
    """For creating posts."""

    account = models.OneToOneField(Account, models.CASCADE, primary_key=True, related_name="breaker")


class SideBreaker(Circuit):
    """For one other kind of call, whose failures must not stop posts."""

    account = models.ForeignKey(Account, models.CASCADE, db_index=False, related_name="+")
    kind = models.CharField(max_length=200)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["account", "kind"], name="one_breaker_a_kind")]


class Heartbeat(models.Model):
    """When a cluster last ran a task, and which environment keys it has."""

    worker = models.CharField(max_length=300, primary_key=True)
    seen_at = models.DateTimeField()
    key_fingerprint = models.CharField(max_length=64, blank=True)


class Alert(models.Model):
    """An outbox: written with the change that it tells of, delivered later."""

    class Kind(models.TextChoices):
        REVIEW = "review", "Waiting for review"
        FAILED = "failed"
        UNCONFIRMED = "unconfirmed"
        HELD = "held"
        PAUSED = "paused", "Account paused"
        BUDGET = "budget"
        EXTRA_POST = "extra_post", "Extra post"
        FEED = "feed"
        TEST = "test"

    cause = models.CharField(max_length=200, unique=True)
    kind = models.CharField(max_length=12, choices=Kind.choices)
    title = models.TextField()
    body = models.TextField()
    path = models.CharField(max_length=200)
    created_at = models.DateTimeField(default=timezone.now)
    wake_at = models.DateTimeField(null=True, default=timezone.now)
    tries = models.PositiveSmallIntegerField(default=0)
    emailed_at = models.DateTimeField(null=True)
    posted_at = models.DateTimeField("sent to the webhook at", null=True)
    sent_to = models.JSONField(default=list)  # the keys of the chat channels that have had it
    gather_until = models.DateTimeField(null=True)  # alerts that share this go out as one message
    error = models.TextField(blank=True)

    class Meta:
        indexes = [models.Index(fields=["wake_at"], condition=Q(wake_at__isnull=False), name="alert_to_wake")]

    def __str__(self) -> str:
        return self.title


class Stamp(models.Model):
    """One row: where this database lived when it was last opened."""

    place = models.CharField(max_length=200)


class RestoreCheck(models.Model):
    """While it exists, the account may have posts on X that this database does not know of."""

    account = models.OneToOneField(Account, models.CASCADE, primary_key=True, related_name="restore_check")
    since = models.DateTimeField()
    look_at = models.DateTimeField(null=True, default=timezone.now)
    # False if the files may only have been touched. Then no post is adopted without staff.
    certain = models.BooleanField(default=True)


class FoundPost(models.Model):
    """A post that was on the timeline after a restore, and that the restored database did not know."""

    account = models.ForeignKey(Account, models.CASCADE, db_index=False, related_name="+")
    post_id = models.CharField(max_length=MAX_ID)
    reply_to = models.CharField(max_length=MAX_ID, blank=True)
    likeness = models.CharField(max_length=71)
    posted_at = models.DateTimeField(null=True)
    found_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["account", "post_id"], name="one_row_a_found_post")]
