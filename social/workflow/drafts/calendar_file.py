"""The calendar as an iCalendar file. Import it only to write one, as the library is slow to load."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from django.utils import timezone
from icalendar import Calendar, Event

from social.contract.actors import Actor
from social.contract.states import WAITING_TO_GO, State
from social.models import Account
from social.workflow.core.addresses import public_url, review_url
from social.workflow.drafts import calendar

DAYS_BACK, DAYS_AHEAD = 30, 180
MOST_A_DAY = 50
_LENGTH = timedelta(minutes=15)
_SURE = (*WAITING_TO_GO, State.SENDING, State.PUBLISHED)
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def write(actor: Actor, accounts: Sequence[Account], name: str) -> bytes:
    """A subscriber replaces its copy with each file, so a cancelled draft is simply no longer there."""
    file = Calendar()
    file.add("prodid", "-//Postdesk//Calendar//EN")
    file.add("version", "2.0")
    file.add("x-wr-calname", _text(name))
    file.add("refresh-interval", timedelta(hours=1), parameters={"VALUE": "DURATION"})
    file.add("x-published-ttl", "PT1H")
    today = timezone.now().date()
    dates = [today + timedelta(each) for each in range(-DAYS_BACK, DAYS_AHEAD + 1)]
    names = {account.pk: f"{account} on {account.net.label}" for account in accounts}
    for day in calendar.days(actor, accounts, ZoneInfo("UTC"), dates, slice(MOST_A_DAY)):
        for entry in day.entries:
            file.add_component(_event(entry, names))
        if day.total > len(day.entries):
            file.add_component(_more(day))
    return bytes(file.to_ical())


def _event(entry: calendar.Entry, names: dict[int, str]) -> Event:
    draft = entry.draft
    members = entry.members
    # The draft that stands for a group changes with their states, so the oldest gives the event its identity.
    oldest, changed_at = min(members, key=lambda each: each.pk), max(each.updated_at for each in members)
    url, account = review_url("draft", draft.pk), ", ".join(names[each.account_id] for each in members)
    start = (draft.due_at or draft.created_at).astimezone(UTC)
    words = " ".join(entry.excerpt.split()) or "(no text)"
    state = "" if draft.state in WAITING_TO_GO else f"[{draft.state.capitalize()}] "
    # The time of writing tells it from another installation's draft with that number.
    event = _new(f"draft-{oldest.pk}-{oldest.created_at.timestamp():.0f}", changed_at, url)
    event.add("dtstart", start)
    event.add("dtend", start + _LENGTH)
    event.add("last-modified", changed_at.astimezone(UTC))
    # Some apps take a change only with a higher number.
    event.add("sequence", max(0, int((changed_at - oldest.created_at).total_seconds())))
    event.add("status", "CONFIRMED" if draft.state in _SURE else "TENTATIVE")
    event.add("summary", _text(f"{state}{account}: {words}"))
    event.add("description", _text(f"{draft} is {draft.state}.\n{url}"))
    return event


def _more(day: calendar.Day) -> Event:
    event = _new(f"more-{day.date}", timezone.now(), public_url(f"/admin/calendar/?view=day&date={day.date}"))
    event.add("dtstart", day.date)
    event.add("summary", f"{day.total - len(day.entries):,} more in Postdesk")
    return event


def _new(key: str, stamp: datetime, url: str) -> Event:
    event = Event()
    event.add("uid", f"{key}@postdesk")
    event.add("dtstamp", stamp.astimezone(UTC))
    event.add("url", url)
    event.add("transp", "TRANSPARENT")  # a post makes nobody busy
    return event


def _text(text: str) -> str:
    """The library passes control characters on, and takes a backslash before N for a line break."""
    return _CONTROL.sub("", text).replace("\\N", "\\\N{WORD JOINER}N")
