"""For tests of follow-ups and reposts."""

from datetime import timedelta

from django.db.models import Min
from django.utils import timezone

from social.models import ActionRequest, Draft, Series
from social.workflow.feeds import polling
from tests.support.drafts import later, submitted
from tests.support.worker import take_tasks

LIKES = ("GET", "/2/tweets")
REPOST = ("POST", "/2/users/{id}/retweets")


def follow(actor, parent, text="More", minutes=30, **options):
    return submitted(actor, parent.account, text, after_draft_id=parent.pk, delay_minutes=minutes, **options)


def two_workers(clock, minutes=0, until=None):
    """Both sweep, and each runs every task, from one wake-up to the next. Feeds are read only then."""
    end = until or later(minutes=minutes)
    for _ in range(500):
        start = timezone.now()  # the clock ticks on while they work
        polling.poll_due()
        if tasks := take_tasks() + take_tasks():
            for task in tasks * 2:
                task()
            continue
        if start >= end:
            return
        waiting = (model.objects.filter(wake_at__gt=start) for model in (Draft, ActionRequest, Series))
        times = [rows.aggregate(at=Min("wake_at"))["at"] or end for rows in waiting]
        clock.move_to(max(min(*times, end), timezone.now()) + timedelta(milliseconds=1))
    raise AssertionError("The workers never ran out of work.")


def minutes_between(earlier, later):
    return round((later - earlier).total_seconds() / 60)
