from typing import Any

from django.apps import AppConfig
from django.conf import settings
from django.db.backends.signals import connection_created
from django.db.models.signals import post_migrate, pre_save


class SocialConfig(AppConfig):
    name = "social"
    verbose_name = "Postdesk"

    def ready(self) -> None:
        # This app is the first, so the seeding runs before Django makes any new permission.
        post_migrate.connect(_seed, sender=self)
        connection_created.connect(_limit_stalls)
        pre_save.connect(_end_sessions, sender=settings.AUTH_USER_MODEL)


def _limit_stalls(**kwargs: Any) -> None:
    from social.workflow.core import database

    database.limit_stalls(kwargs["connection"])


def _end_sessions(**kwargs: Any) -> None:
    from social.workflow.manage import sessions

    sessions.end_if_access_changes(**kwargs)


def _seed(**kwargs: Any) -> None:
    from social.workflow.core import database
    from social.workflow.install import installation

    if not database.pending_migrations():  # as after `migrate auth`, when our tables may be missing
        installation.seed()
