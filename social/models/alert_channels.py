from django.db import models


class AlertChannel(models.Model):
    """A chat channel that was added in the admin."""

    name = models.CharField(max_length=60)
    service = models.CharField(max_length=20)
    sealed_address = models.TextField(editable=False)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.service} ({self.name})" if self.name else self.service
