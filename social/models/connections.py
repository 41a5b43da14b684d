"""MCP clients that were let in through OAuth. No key leads to the toolkit's tables, so it need not load."""

from django.conf import settings
from django.db import models

from social.models.governance import Agent


class Connection(models.Model):
    """One consent: it ties one code, and all the tokens that follow from it, to one agent."""

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="connections")
    allowed_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    client_id = models.CharField(max_length=255)
    client_name = models.CharField(max_length=100)
    returns_to = models.TextField()
    resource = models.TextField()
    code_hash = models.CharField(max_length=64, unique=True)
    code_challenge = models.CharField(max_length=43)
    token_family = models.UUIDField(null=True, unique=True)  # empty until the code is used
    created_at = models.DateTimeField(auto_now_add=True)
    renewed_at = models.DateTimeField(null=True)  # when it last got tokens
    expires_at = models.DateTimeField()
    ended = models.BooleanField(default=False)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.client_name} ({self.returns_to})"


class RecentRefresh(models.Model):
    """What a refresh replaced and answered, for the calls that were under way at the same time."""

    connection = models.ForeignKey(Connection, models.CASCADE, related_name="recent_refreshes")
    at = models.DateTimeField()
    request_hash = models.CharField(max_length=64)
    sealed_answer = models.TextField()
    replaced_hash = models.CharField(max_length=64, db_index=True)  # of the access token
    replaced_expires_at = models.DateTimeField()

    class Meta:
        default_permissions = ()


class RecentRegistration(models.Model):
    """Counts against its address's limit."""

    address = models.CharField(max_length=64)
    at = models.DateTimeField()

    class Meta:
        default_permissions = ()
