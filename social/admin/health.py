"""/healthz and /metrics, for monitors."""

from datetime import datetime

from django.conf import settings
from django.db import Error
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from social.workflow.core import database
from social.workflow.core.heartbeat import is_locked_out, worker_health


@never_cache
@require_safe
def healthz(request: HttpRequest) -> JsonResponse:
    """It needs no login, so it tells nothing of accounts or posts."""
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


@never_cache
@require_safe
def metrics(request: HttpRequest) -> HttpResponse:
    if not settings.POSTDESK_METRICS_TOKEN:
        return _text("Metrics are off. Set POSTDESK_METRICS_TOKEN, and restart Postdesk.\n", 404)
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not constant_time_compare(token, settings.POSTDESK_METRICS_TOKEN):
        refusal = _text("Send POSTDESK_METRICS_TOKEN as `Authorization: Bearer TOKEN`.\n", 401)
        refusal["WWW-Authenticate"] = "Bearer"
        return refusal
    from social.workflow.results.metrics import exposition  # few installations need its library

    try:
        return HttpResponse(exposition(), content_type="text/plain; version=0.0.4; charset=utf-8")
    except Error:
        return _text("The database cannot be read.\n", 503)


def _text(message: str, status: int) -> HttpResponse:
    return HttpResponse(message, content_type="text/plain", status=status)
