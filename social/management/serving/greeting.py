"""What `serve` prints as it starts."""

from collections.abc import Iterator

from django.conf import settings

from social.contract.auth import AuthMode
from social.management.serving.listening import EVERY_ADDRESS
from social.models import Account
from social.workflow import addresses, installation
from social.workflow.accounts import environment

_REVIEW_MODES = {
    "standard": "original posts go out unreviewed; replies to others, quotes and sensitive posts wait",
    "all": "everything waits for a reviewer",
}
_ACCOUNTS_SHOWN = 10


def lines(*, host: str, password: str | None, worker: bool) -> Iterator[str]:
    yield f"Postdesk is at {addresses.public_url('/admin/')}"
    yield f"Data folder: {settings.POSTDESK_DATA_DIR}"
    yield from _accounts()
    if problem := environment.partial_keys_problem():
        yield f"Warning: {problem}"
    if host in EVERY_ADDRESS and not settings.POSTDESK_PUBLIC_URL:
        yield "Warning: other machines are refused until POSTDESK_PUBLIC_URL is the address that they use."
    if not worker:
        yield "No worker runs here. Scheduled posts go out only while `qcluster` runs."
    if password:
        yield ""
        yield "Sign in with these. They are shown only once; `changepassword admin` sets new ones."
        yield f"  Username: {installation.ADMIN_NAME}"
        yield f"  Password: {password}"
        yield ""
    yield "Press Ctrl-C to stop."


def _accounts() -> Iterator[str]:
    accounts = list(Account.objects.filter(archived=False).exclude(auth_mode=AuthMode.APP_ONLY))
    for account in accounts[:_ACCOUNTS_SHOWN]:
        yield _review_mode(str(account), account.review_mode)
        if account.is_sandbox:
            yield "  This is a sandbox account: nothing that it posts reaches X."
        if account.paused_at:
            yield f"  Sending is paused. {account.pause_reason}"
    if more := accounts[_ACCOUNTS_SHOWN:]:
        yield f"The admin shows {len(more)} more accounts."
    if not accounts:
        yield _review_mode("new accounts", settings.POSTDESK_REVIEW_MODE)


def _review_mode(whose: str, mode: str) -> str:
    return f"Review mode of {whose}: {mode} ({_REVIEW_MODES[mode]})."
