"""Two-step sign-in. These need no app of django-otp's installed, so its admin pages cannot appear."""

from django.conf import settings
from django.db import models
from django_otp.models import Device, ThrottlingMixin


class Authenticator(ThrottlingMixin, Device):  # type: ignore[misc]
    """A user's authenticator app and recovery codes. Unlike django-otp's own devices, none is in clear."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="authenticator")
    sealed_key = models.TextField()
    last_step = models.BigIntegerField()  # of the last code accepted, so that no code works twice
    recovery_hashes = models.JSONField(default=list)

    class Meta:
        default_permissions = ()

    def get_throttle_factor(self) -> int:
        """Seconds to wait after one wrong code. Each further one doubles it."""
        return 1


class TwoStepRequirement(models.Model):
    """While its one row exists, all staff must use two-step sign-in."""

    class Meta:
        default_permissions = ()
