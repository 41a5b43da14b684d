from django.db import models
from django.db.models import Q
from django.utils import timezone

from social.contract.content import MediaKind
from social.contract.ids import MAX_ID
from social.models.accounts import Account
from social.models.fields import choices


class MediaFile(models.Model):
    """Our copy of the very bytes that are sent."""

    sha256 = models.CharField("SHA-256", max_length=64, primary_key=True)
    stored_as = models.CharField(max_length=200)
    name = models.CharField(max_length=200, blank=True)
    mime = models.CharField("type", max_length=32)
    kind = models.CharField(max_length=8, choices=choices(MediaKind))
    size = models.BigIntegerField()
    width = models.PositiveIntegerField(default=0)
    height = models.PositiveIntegerField(default=0)
    duration_seconds = models.FloatField(null=True)
    notes = models.JSONField(default=list)
    last_added_at = models.DateTimeField(default=timezone.now, db_index=True)
    # What a refusal goes by, so that it removes no file that somebody else wants.
    times_added = models.PositiveIntegerField(default=1)
    picked = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.name or self.sha256[:12]


class MediaSource(models.Model):
    """A name and the original bytes that a file was added with."""

    file = models.ForeignKey(MediaFile, models.CASCADE, related_name="sources")
    name = models.CharField(max_length=200, blank=True)
    sha256 = models.CharField("SHA-256", max_length=64)

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["sha256", "file", "name"], name="one_row_a_source")]

    def __str__(self) -> str:
        return self.name


class MediaUpload(models.Model):
    """One upload of a file to X, with its alt text, for one account."""

    class Status(models.TextChoices):
        PENDING = "pending"
        UPLOADING = "uploading"
        READY = "ready"
        FAILED = "failed"

    account = models.ForeignKey(Account, models.PROTECT, related_name="uploads")
    # Empty once the upload has failed and its file was not kept.
    file = models.ForeignKey(MediaFile, models.PROTECT, related_name="uploads", null=True)
    alt_text = models.TextField(blank=True)
    alt_hash = models.CharField(max_length=64)
    sensitive = models.BooleanField(default=False)
    status = models.CharField(max_length=10, choices=Status.choices, default=Status.PENDING)
    media_id = models.CharField(max_length=MAX_ID, blank=True, db_index=True)
    strategy = models.CharField(max_length=8)
    segments = models.PositiveIntegerField(default=1)
    segments_sent = models.PositiveIntegerField(default=0)
    sent_at = models.DateTimeField(null=True)
    processing_required = models.BooleanField(default=False)
    progress_percent = models.PositiveSmallIntegerField(default=0)
    # Set while X has all the bytes and is processing them.
    check_at = models.DateTimeField(null=True)
    lease_until = models.DateTimeField(null=True)
    expires_at = models.DateTimeField(null=True)
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["account", "file", "alt_hash", "sensitive"],
                condition=Q(status__in=["pending", "uploading"]),
                name="one_upload_at_a_time",
            )
        ]

    def __str__(self) -> str:
        return f"Upload {self.pk}"
