"""Keeps a feed's posts apart, however long they waited for review. The `feeds` package makes them."""

from datetime import datetime, timedelta

from django.utils import timezone

from social.contract.states import UNDER_WAY, State
from social.models import Draft

SPACING = timedelta(minutes=10)
_NEAR_ENOUGH = SPACING - timedelta(minutes=1)
_APPROVED = [state for state in (*UNDER_WAY, State.PUBLISHED) if state is not State.PENDING]


def later_time(draft: Draft) -> datetime | None:
    """For a draft that is being approved, if it would go too close to another of its feed. Hold its lock."""
    if not draft.is_from_feed or draft.begun or draft.after_draft_id:
        return None
    now = timezone.now()
    own = at = max(draft.scheduled_for or now, now)
    if draft.in_slot and own > now:  # staff chose how far apart the slots are
        return None
    near = Draft.objects.filter(account=draft.account_id, state__in=_APPROVED, due_at__gt=own - SPACING)
    for taken in sorted(filter(None, near.filter(author=draft.author).values_list("due_at", flat=True))):
        if abs(taken - at) < _NEAR_ENOUGH:
            at = taken + SPACING
    return at if at > own else None
