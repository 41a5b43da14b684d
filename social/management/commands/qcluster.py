from argparse import SUPPRESS
from typing import Any

from django.core.management import BaseCommand, CommandParser

from social.management.serving import cluster
from social.workflow.install import installation


class Command(BaseCommand):
    help = "Runs a worker alone. It sends what is due, and stops on Ctrl-C or SIGTERM."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--until-stdin-closes", action="store_true", help=SUPPRESS)

    def handle(self, *args: Any, until_stdin_closes: bool, **options: Any) -> None:
        installation.prepare()
        if not until_stdin_closes:
            self.stdout.write("The worker is running. Press Ctrl-C to stop.")
            self.stdout.flush()
        cluster.run(until_stdin_closes=until_stdin_closes)
