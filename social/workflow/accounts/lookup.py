"""Which account a call means."""

from contextlib import suppress

from django.conf import settings

from social.contract.actors import Actor
from social.contract.auth import AuthMode
from social.contract.errors import Code, PostdeskError, forbidden, invalid
from social.contract.networks import Can, X, parse_any_handle
from social.models import Account
from social.workflow.accounts import identity
from social.workflow.accounts.creation import new_account
from social.workflow.core.glance import glance, read_once
from social.workflow.gateway import environment

_NO_ACCOUNT = (
    "No X account is set up. Set TWITTER_CLIENT_ID and use “Connect account” in the admin. An older app may "
    "instead set TWITTER_API_KEY, TWITTER_API_SECRET, TWITTER_ACCESS_TOKEN and TWITTER_ACCESS_SECRET. "
    "Bluesky and Mastodon connect on the same page, with no setting. "
    "To try Postdesk without keys, run `serve` once: it creates a sandbox account."
)
_ELSEWHERE = "For other networks use create_draft, add_media, delete_post, repost and get_mentions."


@read_once
def unarchived() -> list[Account]:
    return list(Account.objects.filter(archived=False))


def usable_by(actor: Actor) -> list[Account]:
    """The accounts that can be posted to."""
    return [account for account in _posting_accounts() if actor.may_use(account.pk)]


def find(actor: Actor, handle: str = "", *, x_only: bool = False) -> Account:
    """The named account, else the only one of `defaults_among`. Makes no call and no write.

    `x_only` is for the tools that only X has.
    """
    everyone = _posting_accounts()
    allowed = [account for account in everyone if actor.may_use(account.pk)]
    if handle:
        return _checked_network(_named(actor, handle, allowed, everyone), x_only)
    if not any(account.uses_x_api for account in allowed) and (problem := environment.partial_keys_problem()):
        raise PostdeskError(
            Code.NOT_CONFIGURED, problem
        )  # neither a sandbox nor another network is a fallback
    candidates = defaults_among([each for each in allowed if not x_only or each.net.can(Can.X_API)])
    if allowed and not candidates:
        raise PostdeskError(
            Code.NOT_CONFIGURED, f"This tool is for X, and there is no X account. {_ELSEWHERE}"
        )
    if len(candidates) > 1:
        raise invalid(f"There are several accounts. Pass `account` with one of: {_names(candidates)}.")
    if candidates:
        return candidates[0]
    if everyone:
        raise forbidden(f"{actor.name} may use no account. Ask an administrator to allow one.")
    raise PostdeskError(Code.NOT_CONFIGURED, _NO_ACCOUNT)


def defaults_among(accounts: list[Account]) -> list[Account]:
    """Those that a call which names none may mean: real ones before sandboxes, and of either X's first."""
    best = min(map(preference, accounts), default=None)
    return [account for account in accounts if preference(account) == best]


def peers_by_network(actor: Actor, handle: str = "") -> dict[str, list[Account]]:
    """The accounts beside the named or default one: real beside a real one, sandboxes beside a sandbox."""
    usable = sorted(usable_by(actor), key=preference)
    first = next((each for each in usable if _is_named(each, handle)), usable[0] if usable else None)
    found: dict[str, list[Account]] = {}
    for account in usable:
        if first and account.is_sandbox == first.is_sandbox:
            found.setdefault(account.net.name, []).append(account)
    return found


def preference(account: Account) -> tuple[bool, bool]:
    """A key to sort by."""
    return account.is_sandbox, not account.net.can(Can.X_API)


def _checked_network(account: Account, x_only: bool) -> Account:
    if x_only and not account.net.can(Can.X_API):
        raise invalid(f"This tool is for X, and {account} is on {account.net.label}. {_ELSEWHERE}")
    return account


def resolve(actor: Actor, handle: str = "", *, x_only: bool = False) -> Account:
    """As `find`, after asking X whose the environment's keys are if that is needed to tell."""
    try:
        identity.bind_new_keys()
    except PostdeskError:
        # Bad keys stop only the calls that would have used them.
        account = find(actor, handle, x_only=x_only)
        if account.auth_mode == AuthMode.OAUTH1 or not (handle or account.uses_x_api):
            raise
        return account
    with glance():
        if not handle or any(_is_named(account, handle) for account in _posting_accounts()):
            return find(actor, handle, x_only=x_only)
    account_id = environment.bound_account_id()
    nameless = Account.objects.filter(pk=account_id or 0, handle="").first()
    if nameless and actor.may_use(nameless.pk):
        identity.identify(actor, nameless)
    return find(actor, handle, x_only=x_only)


@glance()
def find_or_unidentified(actor: Actor, handle: str = "", *, x_only: bool = False) -> Account:
    """As `find`, for what changes nothing: an unknown handle may be that of keys not yet shown to X."""
    if handle:
        everyone = _posting_accounts()
        nameless = [account for account in everyone if not account.handle and actor.may_use(account.pk)]
        if (
            nameless
            and _may_be_theirs(handle)
            and not any(_is_named(account, handle) for account in everyone)
        ):
            return nameless[0]
    return find(actor, handle, x_only=x_only)


def for_dry_run(actor: Actor, handle: str = "", *, x_only: bool = False) -> Account:
    """With no account yet, an unsaved one that has the defaults of a new account."""
    try:
        return find_or_unidentified(actor, handle, x_only=x_only)
    except PostdeskError as error:
        if error.code is not Code.NOT_CONFIGURED:
            raise
        return new_account(AuthMode.NONE)


def for_public_read(actor: Actor, handle: str = "", *, x_only: bool = False) -> Account:
    return app_only_for(actor, handle) or resolve(actor, handle, x_only=x_only)


def app_only_for(actor: Actor, handle: str = "") -> Account | None:
    """With no real X account, the app-only token serves public reads if there is one."""
    if handle or not settings.TWITTER_BEARER_TOKEN or any(each.uses_x_api for each in usable_by(actor)):
        return None
    app = next((each for each in unarchived() if each.auth_mode == AuthMode.APP_ONLY), None)
    return app if app and actor.may_use(app.pk) else None


def _may_be_theirs(handle: str) -> bool:
    """Whether the environment's keys, which are X's, could have this handle."""
    handle = parse_any_handle(handle)
    with suppress(PostdeskError):
        return bool(X.parse_handle(handle))
    return False


def _posting_accounts() -> list[Account]:
    return [account for account in unarchived() if account.auth_mode != AuthMode.APP_ONLY]


def _is_named(account: Account, handle: str) -> bool:
    return account.handle.lower() == handle.strip().lstrip("@").lower() != ""


def _named(actor: Actor, handle: str, allowed: list[Account], everyone: list[Account]) -> Account:
    matches = [account for account in allowed if _is_named(account, handle)]
    if len(matches) > 1:
        raise invalid(f"Several accounts are called {handle!r}. Archive the one that is out of use.")
    if matches:
        return matches[0]
    if not everyone:
        raise PostdeskError(Code.NOT_CONFIGURED, _NO_ACCOUNT)
    if any(_is_named(account, handle) for account in everyone):
        raise forbidden(f"{actor.name} may not use {handle}. Ask an administrator to allow it.")
    raise invalid(f"There is no account {handle[:50]!r}. Pass one of: {_names(allowed)}.")


def _names(accounts: list[Account]) -> str:
    return ", ".join(map(_name, accounts))


def _name(account: Account) -> str:
    """The handle, which is what a caller passes."""
    handle = account.handle or "(one whose handle X has not told us yet)"
    return f"{handle} (disconnected)" if account.is_disconnected else handle
