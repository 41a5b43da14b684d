"""Accounts that have lost their grant. X ends a user's earlier grant at each consent, even one that fails."""

from social.contract.actors import Actor
from social.contract.auth import AuthMode
from social.contract.errors import PostdeskError
from social.contract.faults import Fault, ProviderError
from social.contract.networks import X
from social.models import Account, Credential
from social.workflow.core import audit, pauses
from social.workflow.core.locks import locked_account
from social.workflow.delivery import holds
from social.workflow.gateway import environment, tokens, vault
from social.workflow.manage import pausing

_CAUSE = pauses.Cause.CREDENTIALS


def forget(actor: Actor, account: Account, why: str) -> None:
    """Back on the environment's keys, or else disconnected. The caller holds the account's lock."""
    Credential.objects.filter(account=account).delete()
    has_keys = environment.bound_account_id() == account.pk
    account.auth_mode = AuthMode.OAUTH1 if has_keys else AuthMode.NONE
    account.save(update_fields=["auth_mode"])
    note = f"{why} Back on the environment's keys." if has_keys else why
    audit.record(actor, "disconnect", account, note=note)
    if has_keys:
        pausing.resume(actor, account.pk, only=_CAUSE)
    else:
        _pause(actor, account, f"{why} Reconnect it, or archive it.")


def ended(actor: Actor, seen: Credential) -> str:
    """Notes that a consent has ended these tokens, and says so. Tokens that came since then stand."""
    with locked_account(seen.account_id) as account:
        if not Credential.objects.filter(pk=seen.pk, generation=seen.generation).exists():
            return ""
        forget(actor, account, f"X ended its tokens, and {actor.name}'s try at connecting did not finish.")
    outcome = "is disconnected until you reconnect it" if account.is_disconnected else "is back on its keys"
    return f"X has ended the earlier tokens of {account.title}, so it {outcome}."


def find(actor: Actor, meant: Account | None, *, can_ask: bool) -> str:
    """After a consent by an unknown user, sees which account it has cost its grant, and says so.

    Renewing a token is the one test that X does not charge for.
    """
    connected = Credential.objects.filter(account__network=X.name).select_related("account").order_by("pk")
    waiting = [each for each in connected if each.account == meant]
    others = connected.filter(account__archived=False).exclude(account__pause_cause=_CAUSE)
    waiting += [each for each in others if each.account != meant]
    said = []
    while waiting and can_ask and (works := _works(waiting[0])) is not None:
        seen = waiting.pop(0)
        if works and seen.account == meant:
            said.append(f"The earlier connection of {meant} still works.")
        elif not works:
            said.append(ended(actor, seen))
            if seen.account.pause_cause != _CAUSE:  # it worked until now, so the consent was its user's
                waiting = []
    if meant and waiting and waiting[0].account == meant:
        doubt = "A reconnect did not finish, and X may have ended the earlier tokens."
        fix = "Reconnect it, or resume it if “Check connection” passes."
        _pause(actor, meant, f"{doubt} {fix}")
        said.append(
            f"X may have ended the earlier tokens of {waiting.pop(0).account}, so it is paused. {fix}"
        )
    if waiting:
        names = " or ".join(str(each.account) for each in waiting)
        said.append(f"If you were signed in to X as {names}, its tokens may have ended: reconnect it.")
    return " ".join(said)


def _works(seen: Credential) -> bool | None:
    """None if X does not say."""
    if not seen.refresh_token:
        return None
    try:
        tokens.access_token(seen.account, refused=vault.unseal(seen.access_token))
    except PostdeskError as error:
        return False if isinstance(error, ProviderError) and error.fault is Fault.GRANT_DEAD else None
    return True


def _pause(actor: Actor, account: Account, reason: str) -> None:
    holds.pause(actor, account.pk, _CAUSE, reason)
    # A refused renewal may have paused it already, without knowing why.
    Account.objects.filter(pk=account.pk, pause_cause=_CAUSE).update(pause_reason=reason)
