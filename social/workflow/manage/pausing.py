"""Resuming an account, and pausing or resuming them all."""

from django.db import transaction

from social.contract.actors import Actor, Right
from social.contract.auth import AuthMode
from social.contract.errors import PostdeskError
from social.models import Account
from social.workflow.core import pauses
from social.workflow.delivery import holds
from social.workflow.restore import timeline_check


def resume(actor: Actor, account_id: int, *, only: pauses.Cause | None = None) -> int:
    """Returns how many drafts it released. With `only`, a pause for any other cause stands."""
    actor.require(Right.REVIEW, account_id)
    if not only:
        timeline_check.finish(account_id)
    with transaction.atomic():
        pauses.clear_flag(actor, account_id, only)
        return holds.release(actor, account_id)


def pause_all(actor: Actor) -> None:
    for account_id in _sending_accounts():
        holds.pause(actor, account_id)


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


def _sending_accounts() -> list[int]:
    return list(Account.for_posting().exclude(auth_mode=AuthMode.NONE).values_list("pk", flat=True))
