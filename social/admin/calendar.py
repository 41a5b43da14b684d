"""The calendar: a month, a week or a day, and moving a draft on it."""

from calendar import Calendar
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Any
from urllib.parse import urlencode
from zoneinfo import ZoneInfo

from django.conf import settings
from django.http import HttpRequest, HttpResponse, QueryDict
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_POST

from social.admin.acting import actor_of
from social.admin.editorial.actions import about_group
from social.admin.planning import Answer, as_json, has_stalled, status_message, whole_number
from social.admin.site import site
from social.contract.actors import Actor
from social.contract.errors import invalid
from social.contract.states import STOPPED, State
from social.contract.times import as_typed, time_of_day
from social.models import Account, Draft
from social.workflow.accounts import lookup
from social.workflow.core.addresses import admin_path
from social.workflow.drafts import calendar, composing, crowding, review, scheduling, siblings, slots, timing

# How many drafts, and how many free slots, one day shows in each view.
MOST_PER_DAY = {"month": 4, "week": 24, "day": 100}
MOST_WITHOUT_A_TIME = 12
STATE_SYMBOLS = {
    State.DRAFT: "✎",
    State.PENDING: "◐",
    State.SCHEDULED: "◷",
    State.QUEUED: "◷",
    State.SENDING: "↑",
    State.PUBLISHED: "✓",
    State.UNCONFIRMED: "?",
    State.HELD: "‖",
    State.FAILED: "✕",
}


@dataclass(frozen=True)
class View:
    """What the address asks for. Whatever in it makes no sense gets its default."""

    name: str
    around: date
    page: int
    choices: list[Account]
    account: Account | None
    zone: ZoneInfo

    @classmethod
    def of(cls, actor: Actor, asked: QueryDict) -> "View":
        choices = lookup.usable_by(actor)
        account = next((each for each in choices if str(each.pk) == asked.get("account")), None)
        # A sandbox left over from the first start has no say in the zone.
        real = [each for each in choices if not each.is_sandbox]
        zones = {each.time_zone for each in ([account] if account else real or choices)}
        zone = ZoneInfo(zones.pop() if len(zones) == 1 else settings.POSTDESK_TIME_ZONE)
        day = _date(asked.get("date", "")) or timezone.localdate(timezone=zone)
        name = asked.get("view", "")
        page = whole_number(asked.get("page", "")) if name == "day" else 1
        return cls(name if name in MOST_PER_DAY else "month", day, max(page, 1), choices, account, zone)

    @property
    def accounts(self) -> list[Account]:
        return [self.account] if self.account else self.choices

    def dates(self) -> list[date]:
        if self.name == "month":
            return list(Calendar().itermonthdates(self.around.year, self.around.month))
        if self.name == "week":
            return [self.around + timedelta(days=each - self.around.weekday()) for each in range(7)]
        return [self.around]

    def neighbours(self) -> tuple[date, date]:
        if self.name == "month":
            first = self.around.replace(day=1)
            return (first - timedelta(days=1)).replace(day=1), (first + timedelta(days=31)).replace(day=1)
        step = timedelta(days=len(self.dates()))
        return self.around - step, self.around + step

    def link(self, **changes: object) -> str:
        account = {"account": self.account.pk} if self.account else {}
        return "?" + urlencode({"view": self.name, "date": self.around, **account, **changes})


def page(request: HttpRequest) -> HttpResponse:
    actor = actor_of(request)
    view = View.of(actor, request.GET)
    most, today = MOST_PER_DAY[view.name], timezone.localdate(timezone=view.zone)
    window = slice((view.page - 1) * most, view.page * most)
    days = calendar.days(actor, view.accounts, view.zone, view.dates(), window)
    timeless, timeless_total = calendar.without_a_time(actor, view.accounts, MOST_WITHOUT_A_TIME)
    before, after = view.neighbours()
    compose = reverse("admin:social_draft_add") if request.user.has_perm("social.add_draft") else ""
    return site.render(
        request,
        "desk/calendar/page.html",
        "Calendar",
        view=view,
        days=[_day(view, day, window, today, compose) for day in days],
        earlier_days=days[-1].date >= today and any(day.total for day in days if day.date < today),
        is_empty=not any(day.total or day.free_slots for day in days),
        timeless=[_entry(view, entry) for entry in timeless],
        more_timeless=timeless_total - len(timeless),
        links={name: view.link(view=name) for name in MOST_PER_DAY},
        before=view.link(date=before),
        after=view.link(date=after),
        today=view.link(date=today),
        legend={state: sign for state, sign in STATE_SYMBOLS.items() if state != State.QUEUED},
        mixed_zones=any(each.time_zone != view.zone.key for each in view.accounts),
        has_slots=any(each.slots.all() for each in view.accounts),
        slots_page=admin_path("account", view.accounts[0].pk) if view.accounts else "",
    )


@require_POST
@as_json
def move(request: HttpRequest) -> Answer:
    """To a `day` (with a `time`, or keeping its own), to an exact moment `at`, or to the next free slot."""
    actor, asked = actor_of(request), request.POST
    seen = asked.get("seen", "")
    with review.as_seen(actor, whole_number(asked.get("draft", "")), "schedule", seen) as was:
        if seen and was.state in STOPPED and not asked.get("resume"):
            raise invalid(f"{was} has stopped since you opened this page. Moving it again resumes it.")
        draft = _place(actor, was, asked)
    undoable = was.state not in STOPPED and was.due_at is not None and was.due_at > timezone.now()
    back = {"at": str(was.due_at), "slot_of": was.account_id if was.in_slot else ""}
    crowded = crowding.warnings(draft.account, draft.due_at, draft)
    return {
        "message": " ".join([status_message(draft) + about_group(draft), *crowded]),
        "warning": bool(crowded) or has_stalled(was, draft),
        "undo": back if undoable else None,
        "seen": review.review_token(draft),
    }


def _place(actor: Actor, draft: Draft, asked: QueryDict) -> Draft:
    if asked.get("next_slot"):
        return scheduling.schedule(actor, draft.pk, timing.NEXT_SLOT)
    if at := asked.get("at"):
        slot_account = asked.get("slot_of")
        moving = siblings.covered(draft, siblings.of(draft), scheduling.SCHEDULABLE)
        taker = next((each for each in moving if str(each.account_id) == slot_account), None)
        if slot_account and not taker:
            raise invalid(f"That slot is another account's. {draft} belongs to {draft.account}.")
        moment = composing.typed_moment(draft.account, at)
        return slots.take(actor, taker.pk, moment) if taker else scheduling.schedule(actor, draft.pk, moment)
    return calendar.move(actor, draft.pk, View.of(actor, asked).zone, *_day_and_time(asked))


def _date(typed: str) -> date | None:
    with suppress(ValueError):
        day = date.fromisoformat(typed)
        return day if day.year in calendar.YEARS else None
    return None


def _day_and_time(asked: QueryDict) -> tuple[date, time | None]:
    day, clock = _date(asked.get("day", "")), asked.get("time", "")
    with suppress(ValueError):
        if day:
            return day, time.fromisoformat(clock).replace(tzinfo=None) if clock else None
    raise invalid("Give the day as 2030-01-31 and the time as 09:00.")


def _day(view: View, day: calendar.Day, window: slice, today: date, compose: str) -> dict[str, Any]:
    room = MOST_PER_DAY[view.name] - len(day.entries) if view.name == "month" else MOST_PER_DAY[view.name]
    free = day.free_slots[:room] if compose and view.page == 1 else []
    items = [*(_entry(view, entry) for entry in day.entries), *(_slot(view, slot, compose) for slot in free)]
    items.sort(key=lambda item: item["at"])
    hours: list[list[dict[str, Any]]] = [[] for _ in range(24)]
    for item in items:
        hours[item["at"].astimezone(view.zone).hour].append(item)
    account = f"&account={view.account.pk}" if view.account else ""
    return {
        "date": day.date,
        "iso": day.date.isoformat(),
        "items": items,
        "hours": [(f"{hour:02}:00", found) for hour, found in enumerate(hours)],
        "more": max(day.total - window.stop, 0),
        "more_slots": len(day.free_slots) - len(free) if compose and view.name == "month" else 0,
        "link": view.link(view="day", date=day.date, page=view.page + 1 if view.name == "day" else 1),
        "write": compose and day.date >= today and f"{compose}?when={_first_hour(view, day.date)}{account}",
        "is_today": day.date == today,
        "is_past": day.date < today,
        "is_outside": view.name == "month" and day.date.month != view.around.month,
    }


def _first_hour(view: View, day: date) -> str:
    """A time to start from when writing for a day: nine o'clock, or the next full hour once that is past."""
    soon = (timezone.now() + timedelta(hours=1)).astimezone(view.zone).replace(minute=0, tzinfo=None)
    return f"{max(datetime.combine(day, time(9)), soon):%Y-%m-%dT%H:%M}"


def _entry(view: View, entry: calendar.Entry) -> dict[str, Any]:
    draft, is_group = entry.draft, len(entry.members) > 1
    return {
        "id": draft.pk,
        "at": draft.due_at,
        "time": time_of_day(draft.due_at, view.zone) if draft.due_at else "",
        "state": draft.state,
        "sign": STATE_SYMBOLS[State(draft.state)],
        "text": entry.excerpt,
        "account": f"{len(entry.members)} accounts" if is_group else _label(view, draft.account_id),
        "members": [(each, STATE_SYMBOLS.get(State(each.state))) for each in entry.members if is_group],
        "states_differ": len({each.state for each in entry.members}) > 1,
        "url": admin_path("draft", draft.pk),
        "seen": entry.token,
        "after": draft.after_draft_id,
        "movable": entry.movable,
        "resumes": draft.state in STOPPED,
    }


def _slot(view: View, slot: slots.FreeSlot, compose: str) -> dict[str, Any]:
    when = as_typed(slot.at, slot.account.zone)
    return {
        "at": slot.at,
        "iso": slot.at.isoformat(),
        "time": time_of_day(slot.at, view.zone),
        "slot_of": slot.account.pk,
        "account": _label(view, slot.account.pk),
        "url": f"{compose}?{urlencode({'account': slot.account.pk, 'when': when, 'slot': 1})}",
    }


def _label(view: View, account_id: int) -> str:
    """Needed only where several accounts are mixed."""
    return next(str(each) for each in view.accounts if each.pk == account_id) if view.accounts[1:] else ""
