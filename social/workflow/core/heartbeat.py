"""Whether a worker is alive. A real task writes the heartbeat, so a stuck worker shows as one."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.conf import settings
from django.utils import timezone

from social.contract.auth import AuthMode
from social.models import Account, Heartbeat, KeyBinding
from social.workflow.core import database
from social.workflow.core.glance import read_once

_MISSED_BEATS = 3


@dataclass(frozen=True)
class WorkerHealth:
    last_seen: datetime | None
    alive: bool
    key_fingerprints: frozenset[str]


def stale_after() -> timedelta:
    """A beat may have to wait for one slow call to X when every worker is busy."""
    return timedelta(
        seconds=_MISSED_BEATS * settings.POSTDESK_HEARTBEAT_SECONDS + settings.POSTDESK_X_TIMEOUT
    )


@read_once
def worker_health() -> WorkerHealth:
    beats = list(Heartbeat.objects.order_by("-seen_at")[:100])
    live = [row for row in beats if row.seen_at > timezone.now() - stale_after()]
    fingerprints = frozenset(row.key_fingerprint for row in live)
    return WorkerHealth(beats[0].seen_at if beats else None, bool(live), fingerprints)


def is_locked_out(health: WorkerHealth) -> bool:
    """Whether SQLite's write lock is stuck. A recent beat was a write, and spares us the test."""
    overdue = timezone.now() - timedelta(seconds=1.5 * settings.POSTDESK_HEARTBEAT_SECONDS)
    return (health.last_seen is None or health.last_seen < overdue) and database.is_write_locked()


def accounts_without_keys(health: WorkerHealth) -> list[Account]:
    """Accounts that sign with environment keys which no live worker has."""
    if not health.alive:
        return []
    covered = KeyBinding.objects.filter(fingerprint__in=health.key_fingerprints, account__isnull=False)
    keyed = Account.objects.filter(auth_mode=AuthMode.OAUTH1, archived=False)
    return list(keyed.exclude(pk__in=covered.values("account_id")))
