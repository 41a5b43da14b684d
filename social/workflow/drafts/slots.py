"""The weekly slots that are still free, and taking a chosen one."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import prefetch_related_objects
from django.utils import timezone

from social.contract.actors import Actor
from social.contract.errors import invalid
from social.contract.states import TURNED_DOWN
from social.contract.times import in_words
from social.kernel.memo import remembering
from social.kernel.times import slots_between
from social.models import Account, Draft
from social.workflow.drafts import review, scheduling, timing
from social.workflow.drafts.moves import amend, changing


@dataclass(frozen=True)
class FreeSlot:
    account: Account
    at: datetime


def free_between(accounts: Sequence[Account], start: datetime, end: datetime) -> list[FreeSlot]:
    """Those still to come, in order. Two queries at most."""
    prefetch_related_objects(list(accounts), "slots")
    start = max(start, timezone.now())
    slots = [
        FreeSlot(account, at)
        for account in accounts
        for at in slots_between(
            [(slot.weekday, slot.time) for slot in account.slots.all()], account.zone, start, end
        )
    ]
    holders = Draft.objects.filter(scheduled_for__in={slot.at for slot in slots})
    taken = set(holders.exclude(state__in=TURNED_DOWN).values_list("account_id", "scheduled_for").distinct())
    return sorted(
        (slot for slot in slots if (slot.account.pk, slot.at) not in taken), key=lambda slot: slot.at
    )


def time_for(account: Account, when: timing.When | None) -> tuple[datetime | None, bool]:
    """The time that a new draft would get, and whether it is a slot. The account may be unsaved."""
    if not when:
        return None, False
    if not account.pk and str(when).strip().lower() == timing.NEXT_SLOT:
        raise invalid("No account is set up, so there are no weekly slots. Give a time.")
    fields = timing.resolve(account, when)
    return fields["scheduled_for"], fields["in_slot"]


@remembering()
def take(actor: Actor, draft_id: int, at: datetime, *, allow_repeat: bool = False) -> Draft:
    """Schedules it for a slot that was shown as free, unless another draft has got there first."""
    review.check_ahead(actor, draft_id)
    with changing(actor, draft_id, "schedule") as draft:
        account = draft.account
        if draft.scheduled_for != at and not free_between([account], at, at + timedelta(seconds=1)):
            raise invalid(
                f"{in_words(at, account.zone)} is not a free slot of {account} any more. "
                "Choose another time, or the next free slot."
            )
        draft = scheduling.schedule(actor, draft_id, at, allow_repeat=allow_repeat)
        amend(draft, in_slot=True)
        return draft
