"""Posts of one account that go out within five minutes of each other."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Q, QuerySet
from django.db.models.functions import Coalesce
from django.utils import timezone

from social.contract.states import UNDER_WAY, State
from social.contract.times import in_words
from social.models import Account, Draft

_NEAR = timedelta(minutes=5)
# Times this close are read as one range, which keeps the query short for a long list.
_ONE_RANGE = timedelta(days=1)
_UNAPPROVED = (State.DRAFT, State.PENDING)
_TO_GO = (State.DRAFT, *UNDER_WAY)


def warnings(account: Account, when: datetime | None, draft: Draft | None = None) -> list[str]:
    """For a post that is to go out `when`. With no time, or a past one, that is now."""
    return _warnings([(account, when, draft.pk if draft else None)])[0] if account.pk else []


def warnings_by_draft(drafts: Sequence[Draft]) -> dict[int, list[str]]:
    """One query for any number of drafts."""
    to_go = [draft for draft in drafts if draft.state in _TO_GO and draft.state != State.UNCONFIRMED]
    to_go = [draft for draft in to_go if not draft.after_draft_id]  # meant to come close to their parents
    found = _warnings([(draft.account, draft.due_at, draft.pk) for draft in to_go])
    return defaultdict(list, zip((draft.pk for draft in to_go), found, strict=True))


def _warnings(posts: Sequence[tuple[Account, datetime | None, int | None]]) -> list[list[str]]:
    if not posts:
        return []
    now = timezone.now()
    moments = [max(when or now, now) for _, when, _ in posts]
    around = _posts_around(moments, now)
    if len(posts) == 1:  # the usual case needs two rows, however busy the account is
        around = around.filter(account=posts[0][0], at__gte=moments[0] - _NEAR)[:2]
    others = defaultdict(list)
    for at, pk, account_id in around:
        others[account_id].append((at, pk))
    return [
        _warning(account, at, draft_id, others[account.pk])
        for (account, _, draft_id), at in zip(posts, moments, strict=True)
    ]


def _warning(
    account: Account, at: datetime, draft_id: int | None, others: list[tuple[datetime, int]]
) -> list[str]:
    first = bisect_left(others, (at - _NEAR, 0))
    for moment, pk in others[first : first + 2]:  # one of the two may be the draft itself
        if pk != draft_id and moment <= at + _NEAR:
            when = in_words(moment, account.zone)
            return [f"Another post of this account is within five minutes of this one: draft {pk}, {when}."]
    return []


def _posts_around(moments: Iterable[datetime], now: datetime) -> QuerySet[Any, tuple[datetime, int, int]]:
    """In order: the time, id and account of what has just gone out, or is to go."""
    near = Q(published_at__range=(now - _NEAR, now + _NEAR))
    for start, end in _ranges(moments):
        near |= Q(state__in=_TO_GO, due_at__range=(start - _NEAR, end + _NEAR))
    # Put as an exclusion, which keeps SQLite from starting with every draft that is no follow-up.
    drafts = Draft.objects.filter(near).exclude(after_draft__isnull=False)
    drafts = drafts.exclude(state__in=_UNAPPROVED, due_at__lt=now)
    drafts = drafts.annotate(at=Coalesce("published_at", "due_at"))
    return drafts.order_by("at", "pk").values_list("at", "pk", "account")


def _ranges(moments: Iterable[datetime]) -> list[tuple[datetime, datetime]]:
    ranges: list[tuple[datetime, datetime]] = []
    for moment in sorted(moments):
        start = ranges.pop()[0] if ranges and moment - ranges[-1][1] < _ONE_RANGE else moment
        ranges.append((start, moment))
    return ranges
