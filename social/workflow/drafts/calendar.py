"""Drafts and free slots by day, and moving a draft to another day or hour."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from django.db.models import OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce, Left
from django.utils import timezone

from social.contract.actors import Actor, Right
from social.contract.errors import invalid
from social.contract.states import TURNED_DOWN, State
from social.contract.times import in_words, repeated_moments
from social.kernel import times
from social.models import Account, Draft, Part
from social.workflow.core.authorship import may_change
from social.workflow.drafts import review, scheduling, siblings, slots
from social.workflow.drafts.moves import changing

SHOWN_STATES = tuple(state for state in State if state not in TURNED_DOWN)
YEARS = range(times.FIRST_YEAR, times.LAST_YEAR + 1)
# A group's entry is that of the draft which most needs a person.
_URGENCY = (
    State.UNCONFIRMED,
    State.FAILED,
    State.HELD,
    State.PENDING,
    State.DRAFT,
    State.SCHEDULED,
    State.QUEUED,
    State.SENDING,
    State.PUBLISHED,
)
_EXCERPT = 120
_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_INSTANT = timedelta(microseconds=1)


@dataclass(frozen=True)
class Entry:
    draft: Draft
    excerpt: str
    movable: bool
    token: str = ""  # its `review_token`
    members: list[Draft] = field(default_factory=list)  # it, and those of its group that have the same time


@dataclass
class Day:
    date: date
    total: int  # of drafts; `entries` holds only some on a busy day
    entries: list[Entry] = field(default_factory=list)
    free_slots: list[slots.FreeSlot] = field(default_factory=list)


@dataclass(frozen=True)
class Span:
    start: datetime
    end: datetime  # the first moment after it
    total: int  # of drafts; `drafts` holds only the first of very many
    drafts: list[Draft]
    free_slots: list[slots.FreeSlot]


def span(actor: Actor, account: Account, start: str, day_count: int, limit: int) -> Span:
    """Every draft with a time, whatever its state. With no `start`, from the start of the account's day."""
    zone = account.zone
    first = moment_of(start, zone) if start.strip() else _midnight(timezone.localdate(timezone=zone), zone)
    # By the zone's clocks, so that a week across a clock change still ends at midnight.
    end = (first.astimezone(zone) + timedelta(days=day_count)).astimezone(UTC)
    found = _drafts_of(actor, [account], tuple(State)).filter(due_at__gte=first, due_at__lt=end)
    drafts = list(found.defer("approved_content").select_related("account").order_by("due_at", "pk")[:limit])
    total = len(drafts) if len(drafts) < limit else found.count()
    expected = _expected(actor, [account], tuple(State), first, end - _INSTANT).select_related("account")
    if following := [_at_expected_time(draft) for draft in expected.order_by("scheduled_for", "pk")[:limit]]:
        total += expected.count()
        drafts = sorted(drafts + following, key=lambda draft: (draft.due_at, draft.pk))[:limit]
    return Span(first, end, total, drafts, slots.free_between([account], first, end - _INSTANT))


def moment_of(typed: str, zone: ZoneInfo) -> datetime:
    """An ISO 8601 time, or a date for the start of that day."""
    text = typed.strip()
    if not _DATE.fullmatch(text):
        return times.parse_time(text, zone)
    try:
        day = date.fromisoformat(text)
    except ValueError:
        day = date.min
    if day.year not in YEARS:
        raise invalid(f"{text} is not a date from {YEARS[0]} to {YEARS[-1]}. Write one as 2030-01-31.")
    return _midnight(day, zone)


def days(
    actor: Actor, accounts: Sequence[Account], zone: ZoneInfo, dates: Sequence[date], window: slice
) -> list[Day]:
    """Consecutive days, each with that window of its drafts. Counting and choosing read only an index."""
    start, end = _midnight(dates[0], zone), _midnight(dates[-1] + timedelta(days=1), zone) - _INSTANT
    shown = _drafts_of(actor, accounts, SHOWN_STATES).filter(due_at__range=(start, end))
    ids: dict[date, list[int]] = {day: [] for day in dates}
    stands_for = _merged(shown, zone)
    hidden = {pk for members in stands_for.values() for pk in members} - stands_for.keys()
    expected = _expected(actor, accounts, SHOWN_STATES, start, end).values_list("scheduled_for", "pk")
    for due_at, pk in shown.values_list("due_at", "pk").union(expected, all=True).order_by("due_at", "pk"):
        if pk not in hidden:
            ids[(due_at or start).astimezone(zone).date()].append(pk)
    found = {day: Day(day, len(ids[day])) for day in dates}
    chosen = [pk for day in dates for pk in ids[day][window]]
    timed = Draft.objects.filter(pk__in=chosen).alias(at=Coalesce("due_at", "scheduled_for"))
    drafts = timed.filter(at__range=(start, end)).order_by("at", "pk")
    for entry in _entries(actor, drafts, lambda draft, other: other.pk in stands_for.get(draft.pk, ())):
        found[(entry.draft.due_at or start).astimezone(zone).date()].entries.append(entry)
    for slot in slots.free_between(accounts, start, end):
        found[slot.at.astimezone(zone).date()].free_slots.append(slot)
    return list(found.values())


def without_a_time(actor: Actor, accounts: Sequence[Account], limit: int) -> tuple[list[Entry], int]:
    """The newest, with those that wait for review first, and how many there are in all."""
    timeless = _drafts_of(actor, accounts, (State.PENDING, State.DRAFT)).filter(due_at=None)
    timeless = timeless.exclude(awaits_parent=True, scheduled_for__isnull=False)
    leads, order = siblings.one_each(timeless), ("-state", "-pk")
    newest = Draft.objects.filter(pk__in=leads.order_by(*order).values("pk")[:limit]).order_by(*order)

    def joins(_: Draft, other: Draft) -> bool:
        return other.due_at is None and other.state in siblings.UNDECIDED and other.account in accounts

    return _entries(actor, newest, joins), leads.count()


def _merged(drafts: QuerySet[Draft], zone: ZoneInfo) -> dict[int, list[int]]:
    """The ids of the drafts of one group, time and day, by the id of the one that stands for them."""
    found = defaultdict(list)
    rows = drafts.filter(group__gt="").values_list("group", "scheduled_for", "due_at", "state", "pk")
    for group, planned, due_at, state, pk in rows:
        found[group, planned, due_at and due_at.astimezone(zone).date()].append((_URGENCY.index(state), pk))
    return {min(members)[1]: [pk for _, pk in members] for members in found.values()}


def move(actor: Actor, draft_id: int, zone: ZoneInfo, day: date, clock: time | None = None) -> Draft:
    """With no `clock` it keeps the time that the zone's clocks show for it, across a clock change too."""
    with changing(actor, draft_id, "schedule") as draft:
        if clock is None:
            if draft.due_at is None:
                raise invalid(f"{draft} has no time of day yet. Give one, or drop it on an hour or a slot.")
            clock = draft.due_at.astimezone(zone).time()
        naive = datetime.combine(day, clock)
        if repeated_moments(naive.isoformat(), zone):
            raise invalid(
                f"{naive:%H:%M on %Y-%m-%d} happens twice in {zone.key}: the clocks go back. "
                "Choose another time, or edit the draft to say which of the two you mean."
            )
        moment = times.localise(naive, zone)
        if moment < timezone.now():
            raise invalid(f"{in_words(moment, zone)} is in the past. Choose a later time.")
        return scheduling.schedule(actor, draft_id, moment)


def _midnight(day: date, zone: ZoneInfo) -> datetime:
    return datetime.combine(day, time(), zone).astimezone(UTC)


def _drafts_of(actor: Actor, accounts: Sequence[Account], states: Sequence[State]) -> QuerySet[Draft]:
    for account in accounts:
        actor.require(Right.READ_PRIVATE, account.pk)
    return Draft.objects.filter(account__in=[account.pk for account in accounts], state__in=states)


def _expected(
    actor: Actor, accounts: Sequence[Account], states: Sequence[State], start: datetime, end: datetime
) -> QuerySet[Draft]:
    """The follow-ups that are not due at any time yet, since their parents are not published."""
    waiting = _drafts_of(actor, accounts, states).filter(due_at=None, awaits_parent=True)
    return waiting.filter(scheduled_for__range=(start, end))


def _at_expected_time(draft: Draft) -> Draft:
    """Only to be shown."""
    draft.due_at = draft.due_at or draft.scheduled_for
    return draft


def _entries(actor: Actor, drafts: QuerySet[Draft], joins: Callable[[Draft, Draft], bool]) -> list[Entry]:
    """`joins` says whether a draft's entry stands for that member of its group."""
    opening = Part.objects.filter(draft=OuterRef("pk"), index=0).values_list(Left("text", _EXCERPT))
    found = list(drafts.defer("approved_content").annotate(excerpt=Subquery(opening)))
    groups, entries = siblings.by_group(found), []
    for draft in found:
        _at_expected_time(draft)
        group = groups.get(draft.group, [])
        movable = (
            draft.state in scheduling.SCHEDULABLE and may_change(actor, draft) and not draft.awaits_parent
        )
        members = [each for each in group if joins(draft, each)] or [draft]
        entries.append(Entry(draft, draft.excerpt or "", movable, review.token_among(draft, group), members))
    return entries
