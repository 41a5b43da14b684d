"""Staff's open sessions."""

from collections.abc import Collection
from typing import Any

from django.contrib.auth import SESSION_KEY
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.utils import timezone

from social.workflow.accounts import connections
from social.workflow.manage import calendar_addresses


def end_if_access_changes(instance: User, update_fields: Collection[str] | None, **kwargs: Any) -> None:
    """Before any save of a user. Giving access back counts too: a bulk update may have taken it away."""
    saved = [name for name in ("is_active", "is_staff") if update_fields is None or name in update_fields]
    values = {name: getattr(instance, name) for name in saved}
    if instance.pk and values and User.objects.filter(pk=instance.pk).exclude(**values).exists():
        end_all(instance)
        connections.end_allowed_by(instance)
        calendar_addresses.revoke_all_of(instance)


def end_all(user: User, *, keep: str | None = None) -> None:
    """Signs the user out everywhere, except in the session whose key is `keep`."""
    live = Session.objects.filter(expire_date__gt=timezone.now()).exclude(pk=keep)
    theirs = [row.pk for row in live.iterator() if row.get_decoded().get(SESSION_KEY) == str(user.pk)]
    Session.objects.filter(pk__in=theirs).delete()
