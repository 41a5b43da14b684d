"""Adds up the stored figures of an account's recent posts. It makes no call to a network."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from heapq import nlargest
from operator import itemgetter
from typing import Any

from django.utils import timezone

from social.contract.actors import Actor, Right
from social.contract.errors import invalid
from social.contract.results import DEFAULT_DAYS, MAX_DAYS, METRICS
from social.contract.times import iso_utc
from social.models import Account, Part
from social.workflow.core.addresses import tweet_url
from social.workflow.results.reading import newest_id, published_since
from social.workflow.results.tally import FIGURES, VIEWS, Seconds, Tally, metrics_of

BEST = 10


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
        lacking = {} if VIEWS in metrics_of(self.account) else {VIEWS: None}
        return {
            "account": self.account.handle or None,
            "time_zone": self.account.time_zone,
            "since": str(min(self.by_day)),
            "posts_without_figures": self.published - self.totals.posts,
            "posts_without_clicks": self.published - self.totals.with_clicks,
            "oldest_figures_at": self.first_fetched_at and iso_utc(self.first_fetched_at),
            "newest_figures_at": self.last_fetched_at and iso_utc(self.last_fetched_at),
            "totals": self.totals.as_data() | lacking,
            "by_day": [
                {"day": str(day), **each.as_data(), **lacking}
                for day, each in self.by_day.items()
                if each.posts
            ],
            "by_hour": [
                {"hour": hour, **each.as_data(), **lacking}
                for hour, each in self.by_hour.items()
                if each.posts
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
                    **{name: getattr(part.result, name) or 0 for name in FIGURES},
                    **lacking,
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
    start, zone, metrics = period_start(account, days), account.zone, metrics_of(account)
    views, columns = VIEWS in metrics, [f"result__{name}" for name in FIGURES]
    ranking = itemgetter(*(FIGURES.index(name) for name in (metric, *metrics) if name in metrics))
    # One pass over plain numbers. Grouping and ranking in the database took two, and saved few rows.
    rows = published_since(account, start).values_list(
        "pk", Seconds("published_at"), Seconds("result__fetched_at"), "result__link_clicks", *columns
    )
    by_day, by_hour, fetched, ranks = defaultdict(list), defaultdict(list), [], []
    for pk, published_at, fetched_at, clicks, *figures in rows:
        local = datetime.fromtimestamp(published_at, zone)
        counted = (1, fetched_at is not None, clicks is not None, *figures)
        by_day[local.date()].append(counted)
        by_hour[local.hour].append(counted)
        if fetched_at is not None:
            fetched.append(fetched_at)
            ranks.append((ranking(figures), pk))
    hours = {hour: Tally.of(by_hour[hour], views=views) for hour in range(24)}
    totals, dates = Tally.together(hours.values()), [start.date() + timedelta(n) for n in range(days)]
    best = [pk for _, pk in nlargest(BEST, ranks)]
    parts = Part.objects.select_related("result").in_bulk(best)
    return Summary(
        account,
        published=totals.published,
        totals=totals,
        by_day={day: Tally.of(by_day[day], views=views) for day in dates},
        by_hour=hours,
        best=[parts[pk] for pk in best],
        first_fetched_at=datetime.fromtimestamp(min(fetched), UTC) if fetched else None,
        last_fetched_at=datetime.fromtimestamp(max(fetched), UTC) if fetched else None,
    )
