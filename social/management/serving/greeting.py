"""What `serve` prints as it starts."""

import os
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path

from django.conf import settings

from social.management.serving.listening import EVERY_ADDRESS
from social.models import Account
from social.workflow.capabilities import problems
from social.workflow.core import addresses
from social.workflow.install import installation

_REVIEW_MODES = {
    "standard": "original posts go out unreviewed; replies to others, quotes and sensitive posts wait",
    "all": "everything waits for a reviewer",
}
_ACCOUNTS_SHOWN = 10


def lines(*, host: str, password: str | None, worker: bool) -> Iterator[str]:
    yield f"Postdesk is at {addresses.public_url('/admin/')}"
    yield f"Data folder: {settings.POSTDESK_DATA_DIR}"
    accounts = list(Account.for_posting())
    yield from _accounts(accounts)
    for text in (*settings.POSTDESK_MISSPELLINGS, *(each.text for each in problems.key_problems(accounts))):
        yield f"Warning: {text}"
    if host in EVERY_ADDRESS and not settings.POSTDESK_PUBLIC_URL:
        yield "Warning: other machines are refused until POSTDESK_PUBLIC_URL is the address that they use."
    if not worker:
        yield "No worker runs here. Scheduled posts go out only while `qcluster` runs."
    if password:
        yield ""
        yield "Sign in with these. They are shown only once."
        yield f"  Username: {installation.ADMIN_NAME}"
        yield f"  Password: {password}"
        yield f"If you lose it: {_program()} changepassword {installation.ADMIN_NAME}"
        yield ""
    yield "Press Ctrl-C to stop."


def _program() -> str:
    """As it can be typed here: `make run` leaves its virtual environment off the PATH."""
    if not sys.argv[0].endswith(".py"):
        return "postdesk"
    return shlex.join([sys.executable.removeprefix(f"{Path.cwd()}{os.sep}"), sys.argv[0]])


def _accounts(accounts: list[Account]) -> Iterator[str]:
    for account in accounts[:_ACCOUNTS_SHOWN]:
        yield str(account)
        yield f"  Review mode: {_explained(account.review_mode)}."
        if account.is_sandbox:
            yield "  This is a sandbox account: nothing that it posts reaches X."
        if account.paused_at:
            yield f"  Sending is paused. {account.pause_reason}"
    if more := accounts[_ACCOUNTS_SHOWN:]:
        yield f"The admin shows {len(more)} more accounts."
    if not accounts:
        yield "There is no account yet. “Connect account” in the admin adds one, and asks its review mode."
        yield f"  Review mode of other new accounts: {_explained(settings.POSTDESK_REVIEW_MODE)}."


def _explained(mode: str) -> str:
    return f"{mode} ({_REVIEW_MODES[mode]})"
