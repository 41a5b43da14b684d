import getpass
import sys
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from social.contract.actors import system
from social.workflow.install import installation
from social.workflow.manage import bluesky_sign_in, mastodon_sign_in
from social.workflow.manage.connecting import Connected
from social.workflow.manage.connection_terms import Terms

_ACTOR = system("connect_account")
_LONGEST_SECRET = 4096


class Command(BaseCommand):
    help = (
        "Connects a Bluesky or Mastodon account, or reconnects it with its settings as they are. "
        "Reads the app password or the access token from standard input."
    )
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        networks = parser.add_subparsers(dest="network", required=True)
        bluesky = networks.add_parser("bluesky", help="by handle and app password")
        bluesky.add_argument("handle", metavar="HANDLE", help="such as name.bsky.social")
        bluesky.add_argument("--server", default="", metavar="URL", help="found from the handle if left out")
        bluesky.add_argument(
            "--keep-password", action="store_true", help="store it encrypted, to sign in again unattended"
        )
        mastodon = networks.add_parser("mastodon", help="by an access token from Preferences › Development")
        mastodon.add_argument("--server", required=True, metavar="URL", help="such as mastodon.social")
        bluesky.set_defaults(connect=_bluesky)
        mastodon.set_defaults(connect=_mastodon)

    def handle(self, *args: Any, **options: Any) -> None:
        installation.prepare()
        done = options["connect"](options)
        account, terms = done.account, Terms.of(done.account)
        if done.before:
            self.stdout.write(f"Reconnected {account}. {' '.join(terms.changes_since(done.before))}")
        else:
            self.stdout.write(f"Connected {account} on {account.net.label}, with {terms.review}.")
        if done.withheld:
            self.stdout.write(
                f"The token lacks {', '.join(done.withheld)}, so calls that need that will fail."
            )
        if account.paused_at:
            self.stdout.write(f"It is still paused. {account.pause_reason}")


def _bluesky(options: dict[str, Any]) -> Connected:
    chosen = {name: options[name] for name in ("server", "keep_password")}
    return bluesky_sign_in.connect(_ACTOR, options["handle"], _secret("app password"), **chosen)


def _mastodon(options: dict[str, Any]) -> Connected:
    return mastodon_sign_in.with_token(_ACTOR, options["server"], _secret("access token"))


def _secret(name: str) -> str:
    """Never an argument, which other users of the machine and the shell's history would see."""
    try:
        if sys.stdin.isatty():
            secret = getpass.getpass(f"{name.capitalize()}: ")
        else:
            secret = sys.stdin.readline(_LONGEST_SECRET)
    except (EOFError, UnicodeError):
        secret = ""
    if secret := secret.removeprefix("\ufeff").strip():
        return secret
    raise CommandError(f"Give the {name} on standard input, as one line of text.")
