from decimal import Decimal
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from social.contract.actors import system
from social.contract.errors import PostdeskError
from social.contract.prices import dollars
from social.models import Account
from social.workflow.accounts import identity
from social.workflow.gateway import access, environment
from social.workflow.install import doctor, installation
from social.workflow.install.doctor import Finding, Level
from social.workflow.manage import connecting, connection_check


class Command(BaseCommand):
    help = "Checks the set-up and names the fix for each fault. Exits 1 if there is one."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--online",
            action="store_true",
            help="Also ask each account's network whose it is. X charges one user read for each of its own.",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        findings = doctor.examine()
        if options["online"]:
            if doctor.database_is_ready():
                answers = self._ask_x()
                findings = doctor.examine()
                said = {finding.text for finding in findings}
                findings += [answer for answer in answers if answer.text not in said]
            else:
                findings.append(Finding("X", Level.WARNING, "Not asked. Mend the database first."))
        styles = {Level.OK: self.style.SUCCESS, Level.WARNING: self.style.WARNING}
        for finding in findings:
            level = styles.get(finding.level, self.style.ERROR)(f"{finding.level:<8}")
            self.stdout.write(f"{level} {finding.topic:<11} {finding.text}")
        if faults := sum(finding.level is Level.FAULT for finding in findings):
            raise CommandError(f"{faults} fault{'' if faults == 1 else 's'} found.")
        self.stdout.write("No faults found.")

    def _ask_x(self) -> list[Finding]:
        installation.prepare()
        cost = sum(map(connection_check.estimate, _checkable()), Decimal(0))
        if environment.keys() and not environment.bound_account_id():
            cost += 2 * connecting.cost()  # whose the new keys are, then that account's own check
        if cost or not _checkable() or any(each.net.priced for each in _checkable()):
            self.stdout.write(f"Asking X, which will charge about {dollars(cost)}.")
            self.stdout.flush()
        found = []
        try:
            identity.bind_new_keys(force=True)
        except PostdeskError as error:
            found.append(Finding("X", Level.FAULT, error.message))
        for account in _checkable():
            label = account.net.label
            try:
                found.append(Finding(label, Level.OK, connection_check.check(system("doctor"), account)))
            except PostdeskError as error:
                found.append(Finding(label, Level.FAULT, f"{account}: {error.message}"))
        return found or [Finding("X", Level.WARNING, "There is no account to ask about. Connect one first.")]


def _checkable() -> list[Account]:
    return [
        each for each in Account.objects.all() if connection_check.can_check(each) and access.has_keys(each)
    ]
