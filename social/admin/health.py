"""/healthz, for monitors. It needs no login, so it tells nothing of accounts or posts."""

from django.db import Error
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from social.workflow.core.heartbeat import worker_health


@never_cache
@require_safe
def healthz(request: HttpRequest) -> JsonResponse:
    try:
        health = worker_health()
    except Error:
        down = {"ok": False, "database": "down", "worker": "unknown", "worker_last_seen": None}
        return JsonResponse(down, status=503)
    worker = "ok" if health.alive else "stale"
    report = {"ok": health.alive, "database": "ok", "worker": worker, "worker_last_seen": health.last_seen}
    return JsonResponse(report, status=200 if health.alive else 503)
