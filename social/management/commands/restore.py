from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandParser

from social.contract.actors import system
from social.workflow.install import backups


class Command(BaseCommand):
    help = "Puts a backup into the data folder, with sending paused. Stop Postdesk first."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="a file that `backup` made")
        parser.add_argument("--replace", action="store_true", help="set aside the installation that is there")

    def handle(self, *args: Any, file: Path, replace: bool, **options: Any) -> None:
        replaced = backups.restore(system("restore"), file, replace=replace)
        self.stdout.write(f"Restored {file}.")
        if replaced:
            self.stdout.write(f"The database and keys that it replaced are in {replaced}.")
        self.stdout.write("Sending is paused. Start Postdesk, look over the drafts, and resume each account.")
