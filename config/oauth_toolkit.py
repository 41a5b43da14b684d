"""How django-oauth-toolkit is installed."""

from django.apps import AppConfig, apps
from django.contrib.auth.hashers import PBKDF2PasswordHasher


class ToolkitConfig(AppConfig):
    """Every process migrates the toolkit's tables, but only one that serves pages pays for loading it."""

    name = "oauth2_provider"

    def import_models(self) -> None:
        """Its models join the registry when the URLconf or a migration imports them."""
        self.models = apps.all_models[self.label]


class ClientSecretHasher(PBKDF2PasswordHasher):
    """A client's secret is long and random. A slow hash would only let strangers use up the processor."""

    algorithm = "client_secret"
    iterations = 1
