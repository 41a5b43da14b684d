from typing import Any

from django.apps import AppConfig, apps
from django.db.models.signals import post_migrate


class SocialConfig(AppConfig):
    name = "social"
    verbose_name = "Postdesk"

    def ready(self) -> None:
        # After the last app, so that every app's permissions exist for the groups.
        post_migrate.connect(_seed, sender=list(apps.get_app_configs())[-1])


def _seed(app_config: AppConfig, **kwargs: Any) -> None:
    from django.contrib.auth.management import create_permissions

    from social.workflow import installation

    create_permissions(app_config, verbosity=0)  # Django's own receiver for the last app runs after this one
    installation.seed()
