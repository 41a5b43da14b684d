"""The flag that stops an account's sending. The drafts follow it: see `delivery.holds`."""

from django.utils import timezone

from social.contract.actors import Actor, Right
from social.contract.auth import AuthMode
from social.contract.errors import Code, PostdeskError, invalid
from social.contract.states import RequestState, State
from social.models import Account, Breaker, Draft, RestoreCheck, SideBreaker
from social.workflow.core import alerts, audit
from social.workflow.core.locks import locked_account

Cause = Account.PauseCause
RESTORED = (
    "This database was restored, copied or moved, so posts may have gone out that it does not know of. "
    "Make sure that the original no longer runs. Resuming first checks the drafts against the timeline."
)
_FIELDS = ["paused_at", "pause_cause", "pause_reason"]


def set_flag(actor: Actor, account_id: int, cause: Cause, reason: str = "") -> Account:
    """An earlier pause stands."""
    actor.require(Right.REVIEW, account_id)
    with locked_account(account_id) as account:
        if not account.paused_at:
            account.paused_at, account.pause_cause = timezone.now(), cause
            account.pause_reason = reason or f"That was {actor.name}'s choice."
            alerts.about_pause(account)
        elif cause is Cause.STAFF and account.pause_cause == Cause.CREDENTIALS:
            # Mended credentials lift their own pause, and must not lift a person's.
            account.pause_cause = cause
            account.pause_reason += f" {actor.name} has also paused it."
        else:
            return account
        account.save(update_fields=_FIELDS)
        audit.record(actor, "pause", account, note=account.pause_reason)
        return account


def clear_flag(actor: Actor, account_id: int, only: Cause | None = None) -> None:
    """Wakes what waited for it. With `only`, a pause for any other cause stands."""
    with locked_account(account_id) as account:
        if not account.paused_at or only not in (None, account.pause_cause):
            return
        if RestoreCheck.objects.filter(pk=account_id).exists():  # only a person's own Resume ends that
            account.pause_cause, account.pause_reason = Cause.RESTORED, RESTORED
            account.save(update_fields=_FIELDS)
            return
        if account.auth_mode == AuthMode.NONE:
            raise invalid(f"{account.title} is disconnected, so its drafts stay held. Reconnect it first.")
        account.paused_at, account.pause_cause, account.pause_reason = None, "", ""
        account.save(update_fields=_FIELDS)
        Breaker.objects.filter(account=account).delete()
        SideBreaker.objects.filter(account=account).delete()
        audit.record(actor, "resume_account", account)
        account.requests.filter(state=RequestState.APPROVED).update(wake_at=timezone.now())
        account.series.filter(wake_at__isnull=False).update(wake_at=timezone.now())
        account.drafts.filter(state=State.HELD, hold_cause=Draft.HoldCause.PAUSED).update(
            wake_at=timezone.now()
        )


def paused_reason(account: Account) -> str:
    return f"{account} is paused. {account.pause_reason} Staff can resume it in the admin."


def refuse_if_paused(account: Account) -> None:
    if account.paused_at:
        raise PostdeskError(Code.POLICY_ERROR, paused_reason(account))
