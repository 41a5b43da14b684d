"""Series as agents and pages see them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from itertools import islice, takewhile
from typing import Any

from django.db.models import Q, prefetch_related_objects
from django.utils import timezone

from social.contract.actors import Actor, Right
from social.contract.content import Content
from social.contract.networks import Can
from social.contract.prices import dollars
from social.contract.states import STOPPED, TURNED_DOWN, State
from social.contract.times import iso_local, iso_utc
from social.contract.vetoes import VetoCause
from social.kernel.fingerprint import words_hash
from social.kernel.recurrence import Date
from social.models import Account, Draft, Series
from social.workflow.core.addresses import review_url
from social.workflow.drafts.occurrences import recurrence_of
from social.workflow.drafts.warnings import Context
from social.workflow.gateway import spend
from social.workflow.series.moves import LIVE, is_touched

UPCOMING = 10
_YEAR = timedelta(days=365)
_MONTH = _YEAR / 12


@dataclass(frozen=True)
class Occurrence:
    at: datetime
    text: str
    draft: Draft | None = None  # once it is made


@dataclass(frozen=True)
class Outlook:
    series: Series
    in_words: str
    upcoming: list[Occurrence]
    monthly_cost: Decimal
    warnings: list[str]


def list_series(
    actor: Actor, account: Account | None, state: str, limit: int, before_id: int | None
) -> tuple[list[Series], int | None]:
    """Newest first, and the id to go on from if there are more."""
    actor.require(Right.READ_PRIVATE, account.pk if account else None)
    filters = {"account": account, "account__in": actor.account_ids, "pk__lt": before_id}
    found = Series.objects.filter(**{name: value for name, value in filters.items() if value is not None})
    page = list((found.filter(state=state) if state else found).order_by("-pk")[: limit + 1])
    return page[:limit], page[limit - 1].pk if len(page) > limit else None


def outlooks(rows: Sequence[Series], *, brief: bool = False) -> list[Outlook]:
    """The same few queries for any number of series, saved or not.

    A `brief` one, for a list, has no cost and no warnings, which take a year of dates to work out.
    """
    if not rows:
        return []
    prefetch_related_objects([series for series in rows if series.pk], "account")
    now, made = timezone.now(), defaultdict(list)
    # A day that is still to come in some zone may be taken by a draft that was moved to an earlier time.
    current = Q(series_day__gte=now.date() - timedelta(days=1)) | Q(due_at__gt=now)
    drafts = Draft.objects.filter(current, series__in=[each.pk for each in rows], series_day__isnull=False)
    for draft in drafts.prefetch_related("parts"):
        made[draft.series_id].append(draft)
    context = Context.of([content for series in rows for content in series.contents()], spend.prices())
    return [_outlook(series, made[series.pk], context, now, brief) for series in rows]


def describe_all(rows: Sequence[Series]) -> list[dict[str, Any]]:
    return [_described(outlook) for outlook in outlooks(rows)]


def _outlook(series: Series, made: list[Draft], context: Context, now: datetime, brief: bool) -> Outlook:
    words = recurrence_of(series).in_words()
    if series.state == Series.State.ENDED:
        return Outlook(series, words, [], Decimal(0), [])
    active, contents = series.state == Series.State.ACTIVE, series.contents()
    coming = [
        Occurrence(draft.due_at, draft.parts.all()[0].text, draft)
        for draft in made
        if active and draft.due_at and draft.due_at > now and draft.state not in TURNED_DOWN
    ]
    # Of a series that is only tried, the drafts that the change would cancel leave their days free.
    taken = {draft.series_day for draft in made if active or _keeps_its_day(draft)}
    dates = recurrence_of(series).after(max(series.made_until or now, now))
    for turn, date in enumerate(islice((each for each in dates if each.day not in taken), UPCOMING)):
        coming.append(Occurrence(date.at, contents[(series.turn + turn) % len(contents)].parts[0].text))
    upcoming = sorted(coming, key=lambda each: each.at)[:UPCOMING]
    if brief:
        return Outlook(series, words, upcoming, Decimal(0), [])
    prices = [context.cost(series.account, content) for content in contents]
    cost = sum(prices, Decimal(0)) / len(prices) * _posts_a_month(series, now)
    cost = round(cost, 2 if cost >= Decimal("0.1") else 3)
    warnings = list(_warnings(series, contents, context, cost)) if series.state in LIVE else []
    if not upcoming and series.state in (Series.State.DRAFT, Series.State.PENDING):
        warnings.append("All its dates have passed. Change it or end it.")
    if held := sum(each.draft is not None and each.draft.state in STOPPED for each in coming):
        warnings.append(f"{held} of its coming posts will not go out without help. Each draft says why.")
    return Outlook(series, words, upcoming, cost, warnings)


def _keeps_its_day(draft: Draft) -> bool:
    return draft.state in (State.PUBLISHED, State.UNCONFIRMED, *TURNED_DOWN) or is_touched(draft)


def _posts_a_month(series: Series, now: datetime) -> Decimal:
    """The average over its next year, or over all that is left of it."""
    dates = recurrence_of(series).after(now)
    if (first := next(dates, None)) is None:
        return Decimal(0)
    year: list[Date] = [first, *takewhile(lambda date: date.at < first.at + _YEAR, dates)]
    goes_on = next(recurrence_of(series).after(year[-1].at), None) is not None
    if goes_on:
        return Decimal(len(year)) / 12
    months = (year[-1].at - first.at) / _MONTH * len(year) / max(len(year) - 1, 1)
    return len(year) / Decimal(max(months, 1))


def _warnings(series: Series, contents: list[Content], context: Context, cost: Decimal) -> Iterator[str]:
    account, recurrence = series.account, recurrence_of(series)
    for index, content in enumerate(contents):
        for warning in context.warnings(account, content) if content.parts[0].text else ():
            yield f"Text {index + 1}: {warning}" if contents[1:] else warning
    words = [words_hash(content) for content in contents]
    twice_running = any(each == words[index - 1] for index, each in enumerate(words))
    if twice_running and contents[0].parts[0].text and account.net.can(Can.REFUSES_DUPLICATES):
        yield f"{account.net.label} may refuse the same text twice running. Give several that differ."
    if recurrence.skips_short_months:
        yield "A month that lacks that day is skipped. BYMONTHDAY=-1 is the last day of every month."
    if account.monthly_budget and cost > account.monthly_budget:
        budget = dollars(account.monthly_budget)
        yield f"It costs more than the account's monthly budget of {budget}. Posts past that are held."
    if series.time_zone != account.time_zone:
        yield (
            f"It keeps to {series.time_zone}, although the account is now in {account.time_zone}. "
            "To move it there, give it its start again."
        )
    if account.paused_at or account.archived:
        state = "archived" if account.archived else "paused"
        yield f"{account} is {state}. The series makes no drafts meanwhile, and skips the dates that pass."


def _described(outlook: Outlook) -> dict[str, Any]:
    series = outlook.series
    return {
        "id": series.pk,
        "account": series.account.handle or None,
        "state": str(series.state),
        "reason": series.reason or None,
        "texts": series.texts,
        "rule": series.rule,
        "rule_in_words": outlook.in_words,
        "start": recurrence_of(series).start.isoformat(),
        "time_zone": series.time_zone,
        "until": series.until and iso_utc(series.until),
        "author": series.author,
        "approved_by": series.approved_by or None,
        "review": series.veto == VetoCause.REVIEW_ASKED,
        "upcoming": [
            {
                "at": iso_utc(each.at),
                "at_local": iso_local(each.at, series.time_zone),
                "text": each.text,
                "draft_id": each.draft and each.draft.pk,
                "state": each.draft and str(each.draft.state),
            }
            for each in outlook.upcoming
        ],
        "estimated_monthly_cost_usd": float(outlook.monthly_cost),
        "warnings": outlook.warnings,
        "review_url": review_url("series", series.pk),
        "sandbox": series.account.is_sandbox,
    }
