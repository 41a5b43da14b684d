"""Hands out an account's access token, and renews it.

X spends a refresh token when it is used, so one process at a time holds a lease to renew,
and the new pair is saved before anyone uses it.
"""

import time
from datetime import datetime

from django.conf import settings
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from social.contract.actors import system
from social.contract.auth import Grant
from social.contract.errors import Code, PostdeskError
from social.contract.faults import OUTAGE_FAULTS, WAITING_FAULTS, Fault, ProviderError
from social.models import Account, Credential, TokenScope
from social.workflow.core import audit, pauses
from social.workflow.core.locks import after, lease_end, locked_account, retry_save
from social.workflow.gateway import vault
from social.workflow.gateway.networks import connector

_POLL_SECONDS = 0.05
_MOST_EARLY_SECONDS = 120
_RECONNECT = "Please reconnect the account in the admin: its drafts are kept."


def access_token(account: Account, *, refused: str = "") -> str:
    """A live token other than `refused`, which was just answered with 401. Call it in no transaction."""
    give_up_at = time.monotonic() + settings.POSTDESK_X_TIMEOUT
    first_generation = None
    while True:
        credential = Credential.objects.filter(account=account).first()
        if credential is None:
            raise PostdeskError(Code.NOT_CONFIGURED, f"{account.title} is disconnected. {_RECONNECT}")
        token = vault.unseal(credential.access_token)
        just_renewed = first_generation not in (None, credential.generation)
        if just_renewed or (token != refused and credential.expires_at > timezone.now()):
            return token
        first_generation = credential.generation
        if _renew(account, credential):
            continue
        if time.monotonic() + _POLL_SECONDS >= give_up_at:
            message = f"Another process is renewing the token of {account}. Try again shortly."
            raise ProviderError(Fault.NOT_CONNECTED, message, retry_at=after(settings.POSTDESK_RETRY_SECONDS))
        time.sleep(_POLL_SECONDS)


def store(account: Account, grant: Grant, secret: str | None = None) -> None:
    """Saves a new pair over any other, and ends any lease. The caller holds the account's lock.

    Without `secret`, the stored one is kept.
    """
    early = min(_MOST_EARLY_SECONDS, grant.expires_in / 10)  # so that no token expires on its way to X
    pair = {
        "access_token": vault.seal(grant.access_token),
        "refresh_token": vault.seal(grant.refresh_token),
        "expires_at": after(grant.expires_in - early),
        "refreshing_until": None,
    }
    if secret is not None:
        pair["secret"] = vault.seal(secret)
    if not Credential.objects.filter(account=account).update(generation=F("generation") + 1, **pair):
        Credential.objects.create(account=account, **pair)
    if scopes := {scope[:64] for scope in grant.scopes}:
        account.scopes.exclude(scope__in=scopes).delete()
        rows = [TokenScope(account=account, scope=scope) for scope in sorted(scopes)]
        TokenScope.objects.bulk_create(rows, ignore_conflicts=True)


def _renew(account: Account, seen: Credential) -> bool:
    """False if another process is at it. Otherwise `seen` is out of date afterwards."""
    label, secret = account.net.label, vault.unseal(seen.secret)
    renew = connector(account).renewal(account, vault.unseal(seen.refresh_token), secret)
    if renew is None:
        why = f"The token has run out or was revoked, and {label} gave none to renew it."
        _give_up(seen, ProviderError(Fault.GRANT_DEAD, why))
        return True
    lease = lease_end()
    free = Q(refreshing_until=None) | Q(refreshing_until__lt=timezone.now())
    if not _unchanged(seen).filter(free).update(refreshing_until=lease):
        return False
    try:
        grant = renew()
    except ProviderError as error:
        try:
            _stop(seen, error)
        finally:
            _unchanged(seen).filter(refreshing_until=lease).update(refreshing_until=None)
        return True
    saved = retry_save(lambda: _save(seen, grant, lease), f"{label} renewed a token")
    if not saved and not Credential.objects.filter(account_id=seen.account_id).exists():
        # The disconnect could only revoke the pair before this one.
        connector(account).revoke(account, grant.refresh_token, secret=secret)
    return True


def _unchanged(seen: Credential) -> QuerySet[Credential]:
    return Credential.objects.filter(pk=seen.pk, generation=seen.generation)


def _save(seen: Credential, grant: Grant, lease: datetime) -> bool:
    """False if a reconnect or a disconnect came first."""
    with locked_account(seen.account_id) as account:
        current = _unchanged(seen).first()
        if current is None:
            return False
        store(account, grant)
        audit.record(system(seen.account.network), "refresh_token", account)
        if current.refreshing_until != lease:  # we were so slow that another process found the token spent
            pauses.clear_flag(system(seen.account.network), account.pk, only=pauses.Cause.CREDENTIALS)
        return True


def _stop(seen: Credential, error: ProviderError) -> None:
    if error.fault in OUTAGE_FAULTS:
        # Whatever became of the renewal, the call that needed the token was not made.
        what = "did not answer" if error.fault is Fault.NO_ANSWER else "could not be reached"
        message = (
            f"{seen.account.net.label} {what} to renew the account's token, so nothing was sent. Try again."
        )
        raise ProviderError(Fault.NOT_CONNECTED, message) from None
    if error.fault in WAITING_FAULTS:
        retry_at = max(error.retry_at or timezone.now(), after(30 * settings.POSTDESK_RETRY_SECONDS))
        raise ProviderError(error.fault, error.message, retry_at=retry_at) from None
    _give_up(seen, error)


def _give_up(seen: Credential, error: ProviderError) -> None:
    """Pauses the account and raises, unless it has been given a new pair meanwhile."""
    fix = "Then resume the account, or reconnect it." if error.fault is Fault.BAD_CLIENT else _RECONNECT
    message = f"The connection to {seen.account.net.label} could not be renewed. {error.message} {fix}"
    with locked_account(seen.account_id):
        if not _unchanged(seen).exists():
            return
        pauses.set_flag(system(seen.account.network), seen.account_id, pauses.Cause.CREDENTIALS, message)
    raise ProviderError(Fault.GRANT_DEAD, message) from None
