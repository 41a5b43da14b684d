"""Adds up the stored figures of an account's recent posts. It makes no call to X."""

import heapq
from collections import defaultdict
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Any

from django.db.models import CharField
from django.db.models.functions import Cast
from django.utils import timezone

from social.contract.actors import Actor, Right
from social.contract.errors import invalid
from social.contract.results import CLICKS, DEFAULT_DAYS, MAX_DAYS, METRICS
from social.contract.times import iso_utc
from social.models import Account, Part
from social.workflow.core.addresses import tweet_url
from social.workflow.results.reading import newest_id, published_since

BEST = 10
_FIGURES = (*METRICS, *CLICKS)


@dataclass(frozen=True)
class Tally:
    """Of the posts that have figures."""

    posts: int
    figures: dict[str, int]
    with_clicks: int = 0  # those of them whose clicks X has given

    @classmethod
    def of(cls, rows: list[tuple[Any, ...]]) -> "Tally":
        """Each row begins with the metrics and the clicks."""
        figures = {name: sum([row[at] or 0 for row in rows]) for at, name in enumerate(_FIGURES)}
        return cls(len(rows), figures, sum([row[len(METRICS)] is not None for row in rows]))

    def average(self, metric: str) -> float:
        return self.figures[metric] / self.posts if self.posts else 0

    def as_data(self) -> dict[str, int]:
        """The flags tell a zero that X gave from one that stands for nothing."""
        flags = {"fetched": self.posts > 0, "clicks_fetched": self.with_clicks > 0}
        return {"posts": self.posts, **self.figures, **flags}


@dataclass(frozen=True)
class Summary:
    account: Account
    published: int
    totals: Tally
    by_day: dict[date, Tally]  # every day of the period
    by_hour: dict[int, Tally]  # every hour of the day
    best: list[Part]
    first_fetched_at: datetime | None
    last_fetched_at: datetime | None

    def as_data(self) -> dict[str, Any]:
        return {
            "account": self.account.handle or None,
            "time_zone": self.account.time_zone,
            "since": str(min(self.by_day)),
            "posts_without_figures": self.published - self.totals.posts,
            "posts_without_clicks": self.published - self.totals.with_clicks,
            "oldest_figures_at": self.first_fetched_at and iso_utc(self.first_fetched_at),
            "newest_figures_at": self.last_fetched_at and iso_utc(self.last_fetched_at),
            "totals": self.totals.as_data(),
            "by_day": [
                {"day": str(day), **each.as_data()} for day, each in self.by_day.items() if each.posts
            ],
            "by_hour": [
                {"hour": hour, **each.as_data()} for hour, each in self.by_hour.items() if each.posts
            ],
            "best": [
                {
                    "draft_id": part.draft_id,
                    "tweet_id": part.tweet_id,
                    "url": tweet_url(self.account, part.draft_id, newest_id(part)),
                    "edited_tweet_id": part.result.edited_id or None,
                    "text": part.text,
                    "published_at": part.published_at and iso_utc(part.published_at),
                    "deleted": part.deleted_at is not None,
                    **{name: getattr(part.result, name) or 0 for name in _FIGURES},
                    "clicks_fetched": part.result.link_clicks is not None,
                }
                for part in self.best
            ],
        }


def period_start(account: Account, days: int) -> datetime:
    """Today is the last of the days, in the account's zone."""
    if not 1 <= days <= MAX_DAYS:
        raise invalid(f"Ask for 1 to {MAX_DAYS} days.")
    first = timezone.localdate(timezone=account.zone) - timedelta(days - 1)
    return datetime.combine(first, time.min, account.zone)


def summarise(actor: Actor, account: Account, days: int = DEFAULT_DAYS, metric: str = METRICS[0]) -> Summary:
    """Figures count on the day and hour of posting. `metric` ranks the best posts."""
    actor.require(Right.READ_PRIVATE, account.pk)
    start, zone = period_start(account, days), account.zone
    # Times come as text: Django's own conversion would take most of the page's time.
    times = (Cast(name, CharField()) for name in ("published_at", "result__fetched_at"))
    columns: tuple[Any, ...] = (*(f"result__{name}" for name in _FIGURES), "pk", *times)
    everything = list(published_since(account, start).values_list(*columns))
    rows = [row for row in everything if row[-1]]
    by_day, by_hour = defaultdict(list), defaultdict(list)
    for row in rows:
        local = _moment(row[-2]).astimezone(zone)
        by_day[local.date()].append(row)
        by_hour[local.hour].append(row)
    rank = METRICS.index(metric)
    ranked = heapq.nlargest(BEST, rows, key=lambda row: (row[rank], row[: len(METRICS)], row[-3]))
    best = [row[-3] for row in ranked]
    parts = Part.objects.select_related("result").in_bulk(best)
    fetches = set(map(_moment, {row[-1] for row in rows}))
    return Summary(
        account,
        published=len(everything),
        totals=Tally.of(rows),
        by_day={day: Tally.of(by_day[day]) for day in (start.date() + timedelta(n) for n in range(days))},
        by_hour={hour: Tally.of(by_hour[hour]) for hour in range(24)},
        best=[parts[pk] for pk in best],
        first_fetched_at=min(fetches, default=None),
        last_fetched_at=max(fetches, default=None),
    )


def _moment(stored: str) -> datetime:
    """PostgreSQL writes the offset, and SQLite's times are UTC."""
    return datetime.fromisoformat(stored if "+" in stored else f"{stored}Z")
