"""Stopping and restarting an account's sending."""

from django.utils import timezone

from social.contract.actors import Actor, Right
from social.contract.auth import AuthMode
from social.contract.errors import Code, PostdeskError, invalid
from social.contract.states import RequestState
from social.models import Account, Breaker
from social.workflow import alerts, audit
from social.workflow.delivery import holds
from social.workflow.locks import locked_account

Cause = Account.PauseCause
_FIELDS = ["paused_at", "pause_cause", "pause_reason"]


def pause(actor: Actor, account_id: int, cause: Cause = Cause.STAFF, reason: str = "") -> None:
    """Holds the drafts that are due; later ones are held as their time comes. An earlier pause stands."""
    actor.require(Right.REVIEW, account_id)
    with locked_account(account_id) as account:
        if account.paused_at:
            if cause is Cause.STAFF and account.pause_cause == Cause.CREDENTIALS:
                # Mended credentials lift their own pause, and must not lift a person's.
                account.pause_cause = cause
                account.pause_reason += f" {actor.name} has also paused it."
                account.save(update_fields=_FIELDS)
                audit.record(actor, "pause", account, note=account.pause_reason)
            return
        account.paused_at, account.pause_cause = timezone.now(), cause
        account.pause_reason = reason or f"That was {actor.name}'s choice."
        account.save(update_fields=_FIELDS)
        audit.record(actor, "pause", account, note=account.pause_reason)
        holds.hold_due(account)
        alerts.about_account(
            alerts.Kind.PAUSED,
            account,
            cause=account.paused_at.isoformat(),
            title=f"{account} is paused",
            body=f"{account.pause_reason} Its drafts are held until you resume the account.",
        )


def resume(actor: Actor, account_id: int, *, only: Cause | None = None) -> int:
    """Returns how many drafts it released. With `only`, a pause for any other cause stands."""
    from social.workflow.recovery import checking  # it builds on this module

    actor.require(Right.REVIEW, account_id)
    if not checking.clear_for_resuming(account_id, only):
        return 0
    with locked_account(account_id) as account:
        if not account.paused_at or only not in (None, account.pause_cause):
            return 0
        if account.auth_mode == AuthMode.NONE:
            raise invalid(f"{account} is disconnected, so its drafts stay held. Reconnect it first.")
        account.paused_at, account.pause_cause, account.pause_reason = None, "", ""
        account.save(update_fields=_FIELDS)
        Breaker.objects.filter(account=account).delete()
        audit.record(actor, "resume_account", account)
        account.requests.filter(state=RequestState.APPROVED).update(wake_at=timezone.now())
        return holds.release(actor, account)


def pause_all(actor: Actor) -> None:
    for account_id in _sending_accounts():
        pause(actor, account_id)


def resume_all(actor: Actor) -> int:
    """An account that must stay paused does not keep the others so. Its refusal is raised last."""
    released, refusals = 0, []
    for account_id in _sending_accounts():
        try:
            released += resume(actor, account_id)
        except PostdeskError as error:
            refusals.append(error)
    if refusals:
        raise refusals[0]
    return released


def refuse_if_paused(account: Account) -> None:
    if account.paused_at:
        raise PostdeskError(Code.POLICY_ERROR, holds.paused_reason(account))


def _sending_accounts() -> list[int]:
    accounts = Account.objects.filter(archived=False).exclude(
        auth_mode__in=[AuthMode.APP_ONLY, AuthMode.NONE]
    )
    return list(accounts.values_list("pk", flat=True))
