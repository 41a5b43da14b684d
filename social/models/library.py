"""What agents add to the media library with."""

from django.db import models

from social.models.accounts import Account
from social.models.governance import Agent
from social.models.media import MediaFile


class AltText(models.Model):
    """The alt text that a file was added with. No draft or upload need have it yet."""

    file = models.ForeignKey(MediaFile, models.CASCADE, related_name="+")
    account = models.ForeignKey(Account, models.CASCADE, null=True, related_name="+")
    author = models.CharField(max_length=160)
    alt_text = models.TextField()

    class Meta:
        default_permissions = ()


class UploadLink(models.Model):
    """An agent's leave to send one file. Only the hash of its token is kept."""

    token_hash = models.CharField(max_length=64, unique=True)
    agent = models.ForeignKey(Agent, models.CASCADE, related_name="+")
    account = models.ForeignKey(Account, models.CASCADE, null=True, related_name="+")
    name = models.CharField(max_length=200, blank=True)
    alt_text = models.TextField(blank=True)
    expires_at = models.DateTimeField()

    class Meta:
        default_permissions = ()
