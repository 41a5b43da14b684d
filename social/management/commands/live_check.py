import sys
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from social.contract.prices import dollars
from social.workflow.install import installation, live_check


class Command(BaseCommand):
    help = (
        "Posts a test thread on a real account, reads it back and deletes it. Says the cost and asks first."
    )
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--account", default="", metavar="HANDLE")
        parser.add_argument("--yes", action="store_true", help="do not ask")

    def handle(self, *args: Any, account: str, yes: bool, **options: Any) -> None:
        installation.prepare()
        chosen = live_check.account_for(account)
        self.stdout.write(f"Account: {chosen}")
        self.stdout.write("This posts a public thread with a picture, reads it back and deletes it.")
        price = f"X will charge about {dollars(live_check.cost())}. " if chosen.net.priced else ""
        self.stdout.write(f"{price}Use a test account.")
        if not yes:
            self.stdout.write("Type yes to go on: ", ending="")
            self.stdout.flush()
            if sys.stdin.readline().strip().lower() != "yes":
                raise CommandError("Nothing was sent.")
        live_check.run(chosen, self.stdout.write)
        self.stdout.write("The live check passed.")
