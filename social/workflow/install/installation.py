"""Makes a data folder and its database ready. Safe to run any number of times, from several processes."""

import secrets

from django.apps import apps
from django.contrib.auth.management import create_permissions
from django.contrib.auth.models import Group, Permission, User
from django.db import transaction
from django.db.models import Q

from social.contract.actors import system
from social.contract.prices import LIST_PRICES
from social.models import Price
from social.workflow.accounts.creation import create_accounts_for_environment
from social.workflow.core import audit, database
from social.workflow.install import folder_lock
from social.workflow.restore import quarantine
from social.workflow.worker import upkeep

ADMIN_NAME = "admin"

_AUTHOR = {"view_draft", "add_draft", "change_draft", "view_actionrequest", "view_account", "view_mediafile"}
_AUTHOR |= {"add_mediafile", "view_mediaupload", "view_result"}
_REVIEWER = _AUTHOR | {"approve_draft", "view_auditlog", "view_policyrule", "view_sensitiveterm"}
_REVIEWER |= {"view_price", "view_agent", "view_alert"}
_GROUPS = {
    "Author": Q(content_type__app_label="social", codename__in=_AUTHOR),
    "Reviewer": Q(content_type__app_label="social", codename__in=_REVIEWER),
    "Administrator": Q(content_type__app_label__in=["social", "auth", "axes"]),
}


def prepare() -> None:
    """Migrates if need be, and gives the environment's keys their account. Makes no call to X."""
    with database.set_up_lock():
        folder_lock.join()
        database.migrate()
        quarantine.pause_if_restored()
        create_accounts_for_environment()
        upkeep.schedule()


@transaction.atomic
def create_first_admin() -> str | None:
    """Its random password, if there was no user yet."""
    if User.objects.exists():
        return None
    password = secrets.token_urlsafe(15)
    user = User.objects.create_superuser(ADMIN_NAME, "", password)
    audit.record(system("set-up"), "create_user", user, note=ADMIN_NAME)
    return password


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
