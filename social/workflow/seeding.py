"""The rows that every installation starts with: prices, and the three groups of staff."""

from django.apps import apps
from django.contrib.auth.management import create_permissions
from django.contrib.auth.models import Group, Permission
from django.db import transaction
from django.db.models import Q

from social.contract.prices import LIST_PRICES
from social.models import Price

_AUTHOR = {"view_draft", "add_draft", "change_draft", "view_actionrequest", "view_account", "view_mediafile"}
_AUTHOR |= {"add_mediafile", "view_mediaupload", "view_result"}
_REVIEWER = _AUTHOR | {"approve_draft", "view_auditlog", "view_policyrule", "view_sensitiveterm"}
_REVIEWER |= {"view_price", "view_agent", "view_alert"}
_GROUPS = {
    "Author": Q(content_type__app_label="social", codename__in=_AUTHOR),
    "Reviewer": Q(content_type__app_label="social", codename__in=_REVIEWER),
    "Administrator": Q(content_type__app_label__in=["social", "auth", "axes"]),
}


@transaction.atomic
def seed() -> None:
    """Adds what this release brings. What staff have changed stays as it is."""
    Price.objects.bulk_create(
        [Price(item=item, label=label, usd=usd) for item, (label, usd) in LIST_PRICES.items()],
        ignore_conflicts=True,
    )
    # Made here, ahead of Django, to tell a new permission from one that staff took away.
    earlier = list(Permission.objects.values_list("pk", flat=True))
    for app in apps.get_app_configs():
        create_permissions(app, verbosity=0)
    for name, wanted in _GROUPS.items():
        group, created = Group.objects.get_or_create(name=name)
        group.permissions.add(*Permission.objects.filter(wanted).exclude(pk__in=[] if created else earlier))
