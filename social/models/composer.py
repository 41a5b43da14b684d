from django.conf import settings
from django.db import models
from django.utils import timezone

from social.models.drafts import Draft
from social.models.media import MediaFile


class Autosave(models.Model):
    """One user's private copy of what one page of the composer holds."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, db_index=False, related_name="+")
    token = models.CharField(max_length=64)  # the page's
    revision = models.PositiveIntegerField(default=0)  # counts the changes on that page
    draft = models.ForeignKey(Draft, models.CASCADE, null=True, related_name="+")
    # JSON, as text because jsonb refuses U+0000. A dropped copy has none, and stays to turn late ones away.
    fields = models.TextField(blank=True)
    excerpt = models.CharField(max_length=200, blank=True)
    updated_at = models.DateTimeField(default=timezone.now)

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["user", "token"], name="one_autosave_a_page")]


class AutosavedFile(models.Model):
    autosave = models.ForeignKey(Autosave, models.CASCADE, related_name="files")
    file = models.ForeignKey(MediaFile, models.PROTECT, related_name="+")

    class Meta:
        default_permissions = ()


class SavedForm(models.Model):
    """The draft that a “New post” form has made, and how that form last left it."""

    key = models.CharField(max_length=64, primary_key=True)
    draft = models.ForeignKey(Draft, models.CASCADE, related_name="+")
    request_hash = models.CharField(max_length=64)
    based_on = models.CharField(max_length=64)
    when_was = models.CharField(max_length=32, blank=True)

    class Meta:
        default_permissions = ()
