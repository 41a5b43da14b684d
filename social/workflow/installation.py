"""Makes a data folder and its database ready. Safe to run any number of times, from several processes."""

import secrets

from django.contrib.auth.models import Group, Permission, User
from django.db import transaction

from social.contract.actors import system
from social.contract.prices import LIST_PRICES
from social.models import Price
from social.workflow import audit, database, usage
from social.workflow.accounts.creation import create_accounts_for_environment
from social.workflow.recovery import quarantine
from social.workflow.worker import upkeep

ADMIN_NAME = "admin"

_AUTHOR = {"view_draft", "add_draft", "change_draft", "view_actionrequest", "view_account", "view_mediafile"}
_AUTHOR |= {"add_mediafile", "view_mediaupload", "view_result"}
_REVIEWER = _AUTHOR | {
    "approve_draft",
    "view_auditlog",
    "view_policyrule",
    "view_sensitiveterm",
    "view_price",
}
_REVIEWER |= {"view_agent", "view_alert"}


def prepare() -> None:
    """Migrates if need be, and gives the environment's keys their account. Makes no call to X."""
    with database.set_up_lock():
        usage.join()
        database.migrate()
        quarantine.pause_if_restored()
        create_accounts_for_environment()
        upkeep.schedule()


@transaction.atomic
def seed() -> None:
    """Runs after each migration. What staff have changed stays as it is."""
    Price.objects.bulk_create(
        [Price(item=item, label=label, usd=usd) for item, (label, usd) in LIST_PRICES.items()],
        ignore_conflicts=True,
    )
    ours = Permission.objects.filter(content_type__app_label="social")
    groups = {"Author": ours.filter(codename__in=_AUTHOR), "Reviewer": ours.filter(codename__in=_REVIEWER)}
    groups["Administrator"] = Permission.objects.filter(
        content_type__app_label__in=["social", "auth", "axes"]
    )
    for name, permissions in groups.items():
        group, created = Group.objects.get_or_create(name=name)
        if created:
            group.permissions.set(permissions)


@transaction.atomic
def create_first_admin() -> str | None:
    """Its random password, if there was no user yet."""
    if User.objects.exists():
        return None
    password = secrets.token_urlsafe(15)
    user = User.objects.create_superuser(ADMIN_NAME, "", password)
    audit.record(system("set-up"), "create_user", user, note=ADMIN_NAME)
    return password
