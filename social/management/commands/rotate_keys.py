from typing import Any

from django.core.management.base import BaseCommand, CommandError

from social.contract.actors import system
from social.contract.errors import PostdeskError
from social.workflow.gateway import vault
from social.workflow.install import installation


class Command(BaseCommand):
    help = (
        "Encrypts every stored X token and alert address with the first of POSTDESK_ENCRYPTION_KEYS. "
        "Put the new key first and restart every process before you run it."
    )
    requires_system_checks = []

    def handle(self, *args: Any, **options: Any) -> None:
        installation.prepare()
        try:
            count = vault.rotate(system("rotate_keys"))
        except PostdeskError as error:
            raise CommandError(error.message) from None
        self.stdout.write(
            f"The tokens of {count} account{'' if count == 1 else 's'} now use the first key. "
            "The other keys can be removed; keep them for as long as you keep older backups."
        )
