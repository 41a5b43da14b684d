"""Slow, periodic work, on django-q2's own schedules. They name `hourly` and `daily` by their dotted path."""

import logging
from datetime import timedelta

from django.contrib.sessions.models import Session
from django.utils import timezone
from django.utils.module_loading import import_string
from django_q.models import Failure, Schedule

from social.models import Alert, Heartbeat

log = logging.getLogger(__name__)

HEARTBEAT_DAYS = 7
ALERT_DAYS = 90
FAILURE_DAYS = 30

# Named, not imported: every process loads this module at its start, and few run it.
HOURLY = (
    "social.workflow.results.fetching.refresh_due",
    "social.workflow.accounts.server_limits.refresh_all",
    "social.workflow.reads.seen_posts.forget_old_posts",
    "social.workflow.gateway.billed_items.forget_old",
    "social.workflow.gateway.credits.watch",
    "social.workflow.imports.staging.clear_abandoned",
    "social.workflow.events.numbering.catch_up",  # so that a first reader finds little left to do
)
DAILY = (
    "social.workflow.drafts.autosaves.remove_old",
    "social.workflow.inbox.mentions.forget_old",
    "social.workflow.media.upkeep.remove_unused",
    "social.workflow.events.feed.remove_old",
    "social.workflow.accounts.idle_sessions.renew",
    f"{__name__}.remove_old_rows",
)


def schedule() -> None:
    """The caller holds the set-up lock."""
    wanted = {f"{__name__}.hourly": Schedule.HOURLY, f"{__name__}.daily": Schedule.DAILY}
    for path in wanted.keys() - set(Schedule.objects.values_list("func", flat=True)):
        Schedule.objects.create(name=path, func=path, schedule_type=wanted[path])


def hourly() -> None:
    _run_each(HOURLY)


def daily() -> None:
    _run_each(DAILY)


def remove_old_rows() -> None:
    now = timezone.now()
    Heartbeat.objects.filter(seen_at__lt=now - timedelta(days=HEARTBEAT_DAYS)).delete()
    Alert.objects.filter(wake_at__isnull=True, created_at__lt=now - timedelta(days=ALERT_DAYS)).delete()
    Failure.objects.filter(stopped__lt=now - timedelta(days=FAILURE_DAYS)).delete()
    Session.objects.filter(expire_date__lt=now).delete()


def _run_each(jobs: tuple[str, ...]) -> None:
    for job in jobs:
        try:
            import_string(job)()
        except Exception:
            log.exception("Upkeep failed in %s, and will run again", job)
