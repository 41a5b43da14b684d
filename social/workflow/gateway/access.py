"""Whether an account can make a call at all, as far as we know without asking its network."""

from django.conf import settings

from social.contract.auth import AuthMode
from social.contract.endpoints import Endpoint
from social.contract.errors import Code, PostdeskError, forbidden
from social.contract.networks import Can
from social.models import Account
from social.workflow.core.glance import read_once
from social.workflow.gateway import environment

_MODE_NAMES = {
    AuthMode.OAUTH1: "OAuth 1.0a keys",
    AuthMode.OAUTH2: "an OAuth 2.0 connection",
    AuthMode.APP_ONLY: "the app-only token",
}


def mode_for(account: Account, endpoint: Endpoint) -> AuthMode:
    """The account's own way of signing in, unless X takes only the app's token for this call."""
    mode = AuthMode(account.auth_mode)
    borrows = mode in _MODE_NAMES and mode not in endpoint.auth and AuthMode.APP_ONLY in endpoint.auth
    return AuthMode.APP_ONLY if borrows and settings.TWITTER_BEARER_TOKEN else mode


def granted_scopes(account: Account) -> set[str] | None:
    """None where there is no such thing as a scope."""
    return _scopes_of(account) if account.auth_mode == AuthMode.OAUTH2 else None


@read_once
def _scopes_of(account: Account) -> set[str]:
    return {row.scope for row in account.scopes.all()}


def obstacle(account: Account, endpoint: Endpoint) -> PostdeskError | None:
    """What stands in the way in every process."""
    mode = mode_for(account, endpoint)
    if account.archived:
        return PostdeskError(Code.NOT_CONFIGURED, f"{account} is archived. Restore it in the admin first.")
    if not (endpoint.everywhere or account.net.can(Can.X_API)):
        return forbidden(
            f"This call is X's alone, and {account} is on {account.net.label}. Use an X account."
        )
    if mode is AuthMode.SANDBOX:
        return None if endpoint.in_sandbox else forbidden("The sandbox lacks this call. Use a real account.")
    if account.is_disconnected:
        message = f"{account.title} is disconnected. Reconnect it, or use “Connect account”, in the admin."
        return PostdeskError(Code.NOT_CONFIGURED, message)
    if mode is AuthMode.NONE:
        return PostdeskError(
            Code.NOT_CONFIGURED, "No X account is connected. Use “Connect account” in the admin."
        )
    if mode is AuthMode.TOKEN:
        return None
    if mode not in endpoint.auth:
        fix = (
            "Use “Connect account” in the admin"
            if AuthMode.OAUTH2 in endpoint.auth
            else "Set TWITTER_BEARER_TOKEN"
        )
        return forbidden(f"X does not take {_MODE_NAMES[mode]} for this call. {fix}.")
    if endpoint.enterprise_only and account.tier not in ("", "Enterprise"):
        return forbidden(
            f"X allows this only on its Enterprise plan, and {account} is on {account.tier}. Do it on x.com."
        )
    if mode is AuthMode.OAUTH1 and endpoint.mutation and account.access_level == "read":
        return forbidden(
            "These X keys can only read. Give the app “Read and write” permission at console.x.com, "
            "then regenerate the access token and secret."
        )
    if mode is AuthMode.OAUTH2 and (missing := set(endpoint.scopes) - (granted_scopes(account) or set())):
        return forbidden(
            f"{account} has not granted {', '.join(sorted(missing))}. "
            "Reconnect it in the admin with that feature."
        )
    return None


def obstacle_here(account: Account, endpoint: Endpoint) -> PostdeskError | None:
    """As `obstacle`, and what this process lacks."""
    mode = mode_for(account, endpoint)
    if mode is AuthMode.OAUTH1 and not has_keys(account):
        fix = environment.partial_keys_problem() or (
            "Connect it with OAuth 2.0 in the admin, or set the four TWITTER_* keys in .env, then restart."
        )
        return PostdeskError(Code.NOT_CONFIGURED, f"This process does not have the keys of {account}. {fix}")
    if not account.pk and (problem := environment.partial_keys_problem()):
        return PostdeskError(Code.NOT_CONFIGURED, problem)
    if mode is AuthMode.APP_ONLY and not settings.TWITTER_BEARER_TOKEN:
        return PostdeskError(Code.NOT_CONFIGURED, "Set TWITTER_BEARER_TOKEN, then restart.")
    return obstacle(account, endpoint)


def has_keys(account: Account) -> bool:
    return account.auth_mode != AuthMode.OAUTH1 or environment.bound_account_id() == account.pk


def require(account: Account, endpoint: Endpoint) -> None:
    if error := obstacle_here(account, endpoint):
        raise error
