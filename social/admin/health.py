"""/healthz, for monitors. It needs no login, so it tells nothing of accounts or posts."""

from datetime import datetime

from django.db import Error
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from social.workflow.core import database
from social.workflow.core.heartbeat import is_locked_out, worker_health


@never_cache
@require_safe
def healthz(request: HttpRequest) -> JsonResponse:
    try:
        health = worker_health()
    except Error as error:
        return _unusable(locked=database.is_lock_error(error))
    if is_locked_out(health):
        return _unusable(locked=True, last_seen=health.last_seen)
    worker = "ok" if health.alive else "stale"
    report = {"ok": health.alive, "database": "ok", "worker": worker, "worker_last_seen": health.last_seen}
    return JsonResponse(report, status=200 if health.alive else 503)


def _unusable(*, locked: bool, last_seen: datetime | None = None) -> JsonResponse:
    report = {"ok": False, "database": "down", "worker": "unknown", "worker_last_seen": last_seen}
    if locked:
        report |= {"database": "locked", "detail": database.WRITE_LOCKED}
    return JsonResponse(report, status=503)
