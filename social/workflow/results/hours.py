"""The hours at which an account's posts do best, as weekly slots that it does not have yet."""

from dataclasses import dataclass
from datetime import datetime, time, timedelta
from typing import Any

from django.db.models import F

from social.contract.actors import Actor, Right
from social.contract.results import MAX_DAYS
from social.kernel import best_hours
from social.kernel.best_hours import LEAST_AT_THE_HOUR, LEAST_ELSEWHERE, LEAST_POSTS, Finding
from social.models import Account, Slot
from social.workflow.results.reading import published_since
from social.workflow.results.summary import period_start
from social.workflow.results.tally import VIEWS, Seconds, metrics_of

MOST_POSTS = 1000  # the newest
# Figures fetched sooner would make an hour look bad only because its posts were read early.
_GROWN = timedelta(days=1)


@dataclass(frozen=True)
class Suggestion:
    account: Account
    measure: str
    finding: Finding
    slots: list[Slot]  # unsaved

    @property
    def why_none(self) -> str:
        if self.finding.hours:
            return ""
        if self.finding.comparable:
            return f"No hour does clearly better than the others, over {self.finding.posts:,} posts."
        if self.finding.posts < LEAST_POSTS:
            return (
                f"Too few posts to say: {self.finding.posts} of the {LEAST_POSTS} needed. "
                "A post counts once its figures have been fetched a day or more after it went out."
            )
        return (
            f"Too few posts to compare: one hour needs {LEAST_AT_THE_HOUR} on different days, "
            f"and the other hours {LEAST_ELSEWHERE} between them."
        )

    def as_data(self) -> dict[str, Any]:
        return {
            "time_zone": self.account.time_zone,
            "measure": self.measure,
            "posts": self.finding.posts,
            "hours": [
                {
                    "hour": each.hour,
                    "posts": each.posts,
                    "median": each.median,
                    "median_elsewhere": each.median_elsewhere,
                }
                for each in self.finding.hours
            ],
            "slots": [str(slot) for slot in self.slots],
            "why_none": self.why_none or None,
        }


def suggest(actor: Actor, account: Account) -> Suggestion:
    """Always from the longest period and one measure, so that trying others cannot turn up a lucky hour."""
    actor.require(Right.READ_PRIVATE, account.pk)
    measure, figure = (
        "likes, reposts and replies",
        F("result__likes") + F("result__reposts") + F("result__replies"),
    )
    if VIEWS in metrics_of(account):
        measure, figure = VIEWS, F("result__impressions") + 0
    # Replies and the later parts of a thread get less attention at any hour.
    # Put as an exclusion, which keeps SQLite from starting with every draft that is no reply.
    recent = published_since(account, period_start(account, MAX_DAYS))
    posts = recent.filter(index=0, deleted_at=None).exclude(draft__reply_to__gt="")
    posts = posts.exclude(draft__after_draft__isnull=False)
    grown = posts.alias(age=Seconds("result__fetched_at") - Seconds("published_at")).filter(
        age__gte=_GROWN.total_seconds()
    )
    rows, zone = grown.order_by("-published_at").values_list(Seconds("published_at"), figure), account.zone
    finding = best_hours.judge((datetime.fromtimestamp(at, zone), each) for at, each in rows[:MOST_POSTS])
    taken = {(slot.weekday, slot.time.hour) for slot in account.slots.all()} if finding.hours else set()
    slots = [
        Slot(account=account, weekday=weekday, time=time(good.hour))
        for good in finding.hours
        for weekday in good.weekdays
        if (weekday, good.hour) not in taken
    ]
    return Suggestion(account, measure, finding, slots)
