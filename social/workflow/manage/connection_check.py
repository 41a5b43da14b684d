"""“Check connection”: asks a network who an account is. X is also asked for the app's plan and credits."""

import secrets
from decimal import Decimal

from social.contract.actors import Actor, Right
from social.contract.auth import AuthMode
from social.contract.endpoints import ME, SEARCH
from social.contract.faults import Fault, ProviderError
from social.contract.networks import Can
from social.contract.prices import dollars
from social.contract.records import Paging
from social.models import Account
from social.workflow.accounts import identity, server_limits
from social.workflow.core import audit
from social.workflow.gateway import access, calls, credits, spend

_SMALLEST_SEARCH = 10
_TELLING_FAULTS = (Fault.NOT_ENROLLED, Fault.RATE_LIMITED, Fault.USAGE_CAPPED)


def can_check(account: Account) -> bool:
    return not account.archived and account.auth_mode not in (AuthMode.SANDBOX, AuthMode.NONE)


def estimate(account: Account) -> Decimal:
    """The search that reveals the plan is for a word that no post has, and X charges by the post."""
    return Decimal(0) if account.auth_mode == AuthMode.APP_ONLY else spend.prices(account)[ME.price or ""]


def check(actor: Actor, account: Account) -> str:
    """Says what the network answered."""
    actor.require(Right.MANAGE, account.pk)
    found = " ".join((_ask_x if account.net.can(Can.X_API) else _ask_server)(actor, account))
    audit.record(actor, "check_connection", account, note=found)
    return found


def _ask_server(actor: Actor, account: Account) -> list[str]:
    with audit.recording_refusals(actor, "check_connection", account):
        identity.read_user(actor, account)
        server_limits.refresh(actor, account)
    return [
        f"{account.net.host} knows this account as {account}.",
        f"A post may have {account.max_length:,} characters.",
    ]


def _ask_x(actor: Actor, account: Account) -> list[str]:
    with audit.recording_refusals(actor, "check_connection", account):
        if account.auth_mode == AuthMode.APP_ONLY:
            _probe_tier(actor, account)
            found = ["X takes the app-only token."]
        else:
            if not access.has_keys(account):  # the keys may be new
                identity.bind_new_keys(force=True)
            identity.read_user(actor, account)
            found = [f"X knows this account as {account}."]
            if not account.tier and not access.obstacle(account, SEARCH):
                _probe_tier(actor, account)
    if account.auth_mode == AuthMode.OAUTH1:
        found.append(f"Access level: {account.access_level or 'unknown'}.")
    found.append(f"Tier: {account.tier or account.detected_tier or 'unknown'}.")
    if (balance := credits.read(actor, account)) is not None:
        found.append(f"Credit balance: {dollars(balance)}.")
    return found


def _probe_tier(actor: Actor, account: Account) -> None:
    """The gateway notes the tier that any search's answer implies."""
    word, paging = f"postdesk{secrets.token_hex(8)}", Paging(max_results=_SMALLEST_SEARCH)
    try:
        calls.call(
            actor,
            account,
            SEARCH,
            lambda x: x.search(word, paging),
            most=0,
            count=lambda page: len(page.items),
            tries=1,
        )
    except ProviderError as error:
        if error.fault not in _TELLING_FAULTS:
            raise
