from typing import Any

from django.apps import AppConfig, apps
from django.db.models.signals import post_migrate


class SocialConfig(AppConfig):
    name = "social"
    verbose_name = "Postdesk"

    def ready(self) -> None:
        # After the last app, so that every app's permissions exist for the groups.
        post_migrate.connect(_seed, sender=list(apps.get_app_configs())[-1])


def _seed(**kwargs: Any) -> None:
    from social.workflow import installation

    installation.seed()
