from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand

from social.contract.actors import Profile, system
from social.workflow.accounts import agents
from social.workflow.core.addresses import public_url
from social.workflow.install import installation


class Command(BaseCommand):
    help = "Creates or rotates an agent's token for /mcp and /api/v1, and prints it once."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="NAME", help="The agent. A new name creates one.")
        parser.add_argument(
            "--profile", help=f"{', '.join(Profile)}. Default: write for a new agent, else unchanged."
        )

    def handle(self, *args: Any, **options: Any) -> None:
        installation.prepare()
        self.stdout.write(agents.issue_token(system("agent_token"), options["name"], options["profile"]))
        self.stderr.write(
            f"Send it to {public_url('/mcp')} as `Authorization: Bearer TOKEN`. It is not shown again, "
            f"and any earlier token of {options['name']} no longer works.",
            style_func=str,
        )
