"""Makes a data folder and its database ready. Safe to run any number of times, from several processes."""

import secrets

from django.contrib.auth.models import User
from django.db import transaction

from social.contract.actors import system
from social.workflow import audit, database, usage
from social.workflow.accounts.creation import create_accounts_for_environment
from social.workflow.recovery import quarantine
from social.workflow.worker import upkeep

ADMIN_NAME = "admin"


def prepare() -> None:
    """Migrates if need be, and gives the environment's keys their account. Makes no call to X."""
    with database.set_up_lock():
        usage.join()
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
