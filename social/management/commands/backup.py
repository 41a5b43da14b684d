from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandParser

from social.contract.actors import system
from social.contract.errors import invalid
from social.workflow.core import database
from social.workflow.install import backups


class Command(BaseCommand):
    help = "Saves the database, media, keys and journal in one file. Postdesk may be running."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "file",
            nargs="?",
            type=Path,
            default=Path(),
            help="a new .zip file, or a folder (default: this one)",
        )

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        if file.is_dir():
            file /= f"postdesk-backup-{database.time_for_name()}.zip"
        elif not file.suffix:  # a folder that is not mounted or not made yet must not become a file
            raise invalid(f"There is no folder {file}. Create it, or name a file that ends in .zip.")
        backups.back_up(system("backup"), file)
        self.stdout.write(f"Saved {file}. It holds this installation's secret keys, so keep it private.")
