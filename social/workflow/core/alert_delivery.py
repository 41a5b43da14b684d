"""Delivers the outbox by email and webhook. Each channel is retried on its own."""

import logging
from collections.abc import Iterable

from django.conf import settings
from django.contrib.auth.models import User
from django.core.mail import send_mail
from django.utils import timezone
from filelock import FileLock, Timeout

from social.kernel.backoff import SCHEDULED_FACTOR, backoff
from social.models import Alert
from social.workflow.core.addresses import public_url
from social.workflow.core.locks import after

log = logging.getLogger(__name__)

MAX_TRIES = 8
LEASE_SECONDS = 120
_WEBHOOK_TIMEOUT = 10


class NotDelivered(Exception):
    pass


def deliver(alert_ids: Iterable[int]) -> None:
    """One worker at a time, so that a mail server which hangs cannot take every worker from the posts."""
    alerts = Alert.objects.filter(pk__in=alert_ids, wake_at__isnull=False)
    try:
        with FileLock(settings.POSTDESK_DATA_DIR / "alerts.lock", blocking=False):
            _deliver(alerts.order_by("pk"))
    except Timeout:
        alerts.update(wake_at=after(settings.POSTDESK_RETRY_SECONDS))


def _deliver(alerts: Iterable[Alert]) -> None:
    down: dict[str, str] = {}  # a channel that has just failed is not waited for again in this batch
    for alert in alerts:
        row = Alert.objects.filter(pk=alert.pk)
        if not row.filter(wake_at=alert.wake_at).update(wake_at=after(LEASE_SECONDS), tries=alert.tries + 1):
            continue
        errors = []
        channels = (
            ("emailed_at", settings.POSTDESK_EMAIL_ENABLED, _email),
            ("posted_at", settings.POSTDESK_ALERT_WEBHOOK, _post),
        )
        for sent_at, enabled, send in channels:
            if not enabled or getattr(alert, sent_at):
                continue
            try:
                if sent_at in down:
                    raise NotDelivered(down[sent_at])
                send(alert)
                row.update(**{sent_at: timezone.now()})
            except NotDelivered as error:
                down[sent_at] = str(error)
                errors.append(str(error))
                log.warning("Alert %s: %s", alert.pk, error)
        again = errors and alert.tries + 1 < MAX_TRIES
        wait = backoff(settings.POSTDESK_RETRY_SECONDS, alert.tries + 1, SCHEDULED_FACTOR)
        row.update(wake_at=after(wait) if again else None, error=" ".join(errors))


def recipients() -> list[str]:
    """POSTDESK_ALERT_EMAILS, or else every reviewer who has an address."""
    reviewers = User.objects.with_perm(
        "social.approve_draft", backend="django.contrib.auth.backends.ModelBackend"
    )
    return settings.POSTDESK_ALERT_EMAILS or sorted(
        {user.email for user in reviewers if user.is_staff} - {""}
    )


def defuse(text: str) -> str:
    """Makes text inert in Slack and in services that take its format: no mention, link or markup."""
    escaped = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return escaped.replace("@", "@\N{ZERO WIDTH SPACE}")


def _email(alert: Alert) -> None:
    to = recipients()
    if not to:
        raise NotDelivered("No one to email. Set POSTDESK_ALERT_EMAILS, or give a reviewer an address.")
    subject = " ".join(f"[Postdesk] {alert.title}".split())
    try:
        send_mail(subject, f"{alert.body}\n\n{public_url(alert.path)}\n", None, to)
    except (OSError, ValueError) as error:
        raise NotDelivered(f"The email was not sent ({type(error).__name__}). Check EMAIL_URL.") from None


def _post(alert: Alert) -> None:
    import requests

    # The address is a secret: urllib3 would log it, and its errors quote it.
    logging.getLogger("urllib3").setLevel(logging.ERROR)
    text = f"{defuse(alert.title)}\n{defuse(alert.body)}\n{public_url(alert.path)}"
    message = {"text": text, "mrkdwn": False, "unfurl_links": False, "unfurl_media": False}
    try:
        with requests.post(
            settings.POSTDESK_ALERT_WEBHOOK,
            json=message,
            timeout=_WEBHOOK_TIMEOUT,
            allow_redirects=False,
            stream=True,
        ) as answer:
            problem = "" if 200 <= answer.status_code < 300 else f"it answered {answer.status_code}"
    except requests.RequestException as error:
        problem = type(error).__name__
    if problem:
        raise NotDelivered(f"The webhook was not delivered ({problem}). Check POSTDESK_ALERT_WEBHOOK.")


def channels() -> list[str]:
    enabled = {"email": settings.POSTDESK_EMAIL_ENABLED, "webhook": settings.POSTDESK_ALERT_WEBHOOK}
    return [name for name, on in enabled.items() if on]
