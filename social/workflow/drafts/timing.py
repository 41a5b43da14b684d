"""Turns what a caller said about time into a draft's time fields."""

from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from typing import Any

from django.utils import timezone

from social.contract.content import Content
from social.contract.errors import PostdeskError, invalid
from social.contract.states import TURNED_DOWN
from social.contract.times import in_words, iso_local
from social.kernel.times import next_slot, parse_time
from social.models import Account, Draft
from social.workflow.drafts.moves import NOTHING_RESERVED

NOW = "now"
NEXT_SLOT = "next_slot"
UPLOAD_AHEAD = timedelta(minutes=30)

# An aware time, ISO 8601 text, NOW or NEXT_SLOT.
When = datetime | str


def resolve(account: Account, when: When, draft_id: int | None = None) -> dict[str, Any]:
    """Hold the account's lock, so that two drafts cannot take one slot."""
    word = when.strip().lower() if isinstance(when, str) else ""
    if word == NOW:
        return {"scheduled_for": timezone.now(), "in_slot": False}
    if word == NEXT_SLOT:
        return {"scheduled_for": next_free_slot(account, draft_id), "in_slot": True}
    moment = parse_time(when, account.zone) if isinstance(when, str) else when
    if moment < timezone.now():
        raise invalid(
            f"{iso_local(moment, account.time_zone)} is in the past ({account.time_zone}). "
            "Give a later time, or “now”."
        )
    return {"scheduled_for": moment, "in_slot": False}


def resolve_for_all(
    accounts: Sequence[Account], when: When, draft_ids: Collection[int] = ()
) -> list[dict[str, Any]]:
    """One moment for a group: in the first account's zone, or a slot of the first that has slots."""
    if len(accounts) > 1 and str(when).strip().lower() == NEXT_SLOT:
        lead = next((each for each in accounts if each.slots.exists()), accounts[0])
        others = Draft.objects.filter(account__in=accounts, scheduled_for__gt=timezone.now())
        others = others.exclude(state__in=TURNED_DOWN).exclude(pk__in=draft_ids)
        moment = _first_slot(lead, {at for at in others.values_list("scheduled_for", flat=True) if at})
        return [{"scheduled_for": moment, "in_slot": each == lead} for each in accounts]
    fields = resolve(accounts[0], when, next(iter(draft_ids), None))
    return [dict(fields) for _ in accounts]


def in_the_past(account: Account, moment: datetime) -> PostdeskError:
    return invalid(f"{in_words(moment, account.zone)} is in the past. Give a later time, or remove the time.")


def next_free_slot(account: Account, draft_id: int | None = None) -> datetime:
    return _first_slot(account, taken_times(account, draft_id))


def _first_slot(account: Account, taken: set[datetime]) -> datetime:
    slots = [(slot.weekday, slot.time) for slot in account.slots.all()]
    if not slots:
        raise invalid(f"{account} has no weekly slots. Add some on its page in the admin, or give a time.")
    moment = next_slot(slots, account.zone, timezone.now(), taken)
    if moment is None:
        raise invalid(f"Every slot of {account} is taken for two years. Add slots, or give a time.")
    return moment


def taken_times(account: Account, except_id: int | None) -> set[datetime]:
    others = account.drafts.filter(scheduled_for__gt=timezone.now()).exclude(state__in=TURNED_DOWN)
    return {at for pk, at in others.values_list("pk", "scheduled_for") if at and pk != except_id}


def on_reopening(draft: Draft) -> dict[str, Any]:
    """A rejected or cancelled draft gave up its slot, and another may have it by now."""
    if draft.state in TURNED_DOWN and draft.in_slot and draft.account.slots.exists():
        passed = draft.scheduled_for is None or draft.scheduled_for <= timezone.now()
        if passed or draft.scheduled_for in taken_times(draft.account, draft.pk):
            return resolve(draft.account, NEXT_SLOT, draft.pk)
    return {}


def on_approval(draft: Draft, content: Content) -> dict[str, Any]:
    """Lateness counts from now for a draft whose time has passed, or that has none."""
    now = timezone.now()
    ahead = draft.scheduled_for if draft.scheduled_for and draft.scheduled_for > now else None
    has_media = any(part.media for part in content.parts)
    return {
        "not_before": None if ahead else now,
        "prepare_at": ahead - UPLOAD_AHEAD if ahead and has_media else None,
        "tries": 0,
        "immediate": False,
        **NOTHING_RESERVED,
    }
