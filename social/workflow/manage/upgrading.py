"""Moves the environment's account from OAuth 1.0a to 2.0 by X's token exchange, with no visit to X."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from django.db.models import Q
from django.utils import timezone

from social.contract.actors import Actor, Right
from social.contract.auth import AuthMode, Grant, OAuth1Keys
from social.contract.endpoints import ME, MEDIA_SCOPES, POST_SCOPES
from social.contract.errors import Code, PostdeskError, invalid
from social.contract.faults import Fault, ProviderError
from social.contract.features import BASE_SCOPES
from social.models import Account
from social.workflow.accounts import identity
from social.workflow.core import audit, pauses
from social.workflow.core.locks import lease_end, locked_account, retry_save
from social.workflow.gateway import access, environment, providers, tokens
from social.workflow.manage import pausing

_POSTING_SCOPES = {*BASE_SCOPES, *POST_SCOPES, *MEDIA_SCOPES}
_POLL_SECONDS = 0.1
_OTHER_WAY = "You can also use “Sign in at X instead”."


def can_upgrade(account: Account) -> bool:
    keyed = account.auth_mode == AuthMode.OAUTH1 and not account.archived
    return keyed and providers.has_oauth_app() and access.has_keys(account)


def upgrade(actor: Actor, account: Account) -> list[str]:
    """Safe to repeat. Returns the scopes that posting needs and X did not grant."""
    actor.require(Right.MANAGE, account.pk)
    with audit.recording_refusals(actor, "upgrade", account):
        with _turn(account):
            account.refresh_from_db()
            if account.auth_mode != AuthMode.OAUTH2:
                grant = _exchange(actor, account)
                retry_save(lambda: _save(actor, account.pk, grant), "X exchanged the keys")
                pausing.resume(actor, account.pk, only=pauses.Cause.CREDENTIALS)
        account.refresh_from_db()
    return sorted(_POSTING_SCOPES - (access.granted_scopes(account) or set()))


@contextmanager
def _turn(account: Account) -> Iterator[None]:
    """An exchange ends the tokens of the one before it, so a second press waits for the first."""
    rows = Account.objects.filter(pk=account.pk)
    while True:
        lease = lease_end()
        free = Q(upgrading_until=None) | Q(upgrading_until__lt=timezone.now())
        if rows.filter(free).update(upgrading_until=lease):
            break
        time.sleep(_POLL_SECONDS)
    try:
        yield
    finally:
        rows.filter(upgrading_until=lease).update(upgrading_until=None)


def _keys_of(actor: Actor, account: Account) -> OAuth1Keys:
    keys = environment.keys()
    if account.auth_mode != AuthMode.OAUTH1:
        raise invalid(f"{account} does not use OAuth 1.0a keys, so there is nothing to exchange.")
    access.require(account, ME)
    assert keys, "`require` has seen them"
    identity.identify(actor, account, tries=1)
    return keys


def _exchange(actor: Actor, account: Account) -> Grant:
    client = providers.oauth_client()
    keys = _keys_of(actor, account)
    try:
        grant = client.exchange_keys(keys)
    except ProviderError as error:
        why = error.message
        if error.fault is Fault.NO_ANSWER:
            why = "X's answer did not arrive. It is safe to press the button again."
        elif error.fault is Fault.GRANT_DEAD:
            why = "X refused the keys. They must be valid, and of the same app as TWITTER_CLIENT_ID."
        raise PostdeskError(error.code, f"{account} still uses OAuth 1.0a. {why} {_OTHER_WAY}") from None
    if not grant.refresh_token:
        why = "X gave a token that cannot be renewed."
        raise PostdeskError(Code.API_ERROR, f"{account} still uses OAuth 1.0a. {why} {_OTHER_WAY}")
    # Unless X names the scopes, they are what the keys allowed.
    allowed = BASE_SCOPES if account.access_level == "read" else _POSTING_SCOPES
    return replace(grant, scopes=tuple({*(grant.scopes or allowed), "offline.access"}))


def _save(actor: Actor, account_id: int, grant: Grant) -> None:
    with locked_account(account_id) as account:
        account.auth_mode = AuthMode.OAUTH2
        account.save(update_fields=["auth_mode"])
        tokens.store(account, grant)
        audit.record(actor, "upgrade", account, note=f"To OAuth 2.0, scopes {' '.join(sorted(grant.scopes))}")
