import secrets
from argparse import ArgumentParser
from typing import Any

from django.contrib.auth.models import User
from django.core.management.base import BaseCommand, CommandError

from social.contract.actors import system
from social.workflow.install import installation
from social.workflow.manage import two_step


class Command(BaseCommand):
    help = (
        "Lets a locked-out user in again: turns off their two-step sign-in, forgets their failed sign-ins, "
        "makes them active staff, ends their sessions and prints a new password."
    )
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")
        parser.add_argument("--keep-password", action="store_true", help="Leave the password as it is.")

    def handle(self, *args: Any, username: str, keep_password: bool, **options: Any) -> None:
        installation.prepare()
        user = User.objects.filter(username=username).first()
        if user is None:
            names = ", ".join(User.objects.order_by("pk").values_list("username", flat=True)[:20])
            advice = f"The users include: {names}." if names else "Run serve to make the first one."
            raise CommandError(f"There is no user named {username}. {advice}")
        password = None if keep_password else secrets.token_urlsafe(15)
        done = two_step.recover(system("recover_user"), user, password)
        self.stdout.write(f"{user}: {'; '.join(done)}.")
        if password:
            self.stdout.write(f"New password: {password}")
        if two_step.is_required():
            self.stdout.write("Two-step sign-in is required here, so signing in leads to setting it up.")
