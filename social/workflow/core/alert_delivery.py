"""Delivers the outbox by email, webhook and chat. Each channel is retried on its own."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

from django.conf import settings
from django.contrib.auth.models import User
from django.core.mail import send_mail
from django.db import transaction
from django.utils import timezone
from filelock import FileLock, Timeout

from social.contract.actors import system
from social.contract.errors import PostdeskError
from social.kernel.backoff import SCHEDULED_FACTOR, backoff
from social.models import Alert
from social.workflow.core import audit, chat_channels
from social.workflow.core.addresses import public_url
from social.workflow.core.alerts import REVIEW_PAGE
from social.workflow.core.locks import after

log = logging.getLogger(__name__)

MAX_TRIES = 8
LEASE_SECONDS = 120
_WEBHOOK_TIMEOUT = 10
_MOST_LISTED = 10
# Email and the webhook each have a column for when they were sent. Chat channels are listed in `sent_to`.
_COLUMNS = ("emailed_at", "posted_at")


class NotDelivered(Exception):
    pass


@dataclass(frozen=True)
class _Channel:
    key: str
    name: str
    send: Callable[[Alert], None]

    @property
    def is_chat(self) -> bool:
        return self.key not in _COLUMNS

    def has_had(self, alert: Alert) -> bool:
        return self.key in alert.sent_to if self.is_chat else bool(getattr(alert, self.key))

    @transaction.atomic
    def note_sent(self, alert: Alert) -> None:
        change = {"sent_to": [*alert.sent_to, self.key]} if self.is_chat else {self.key: timezone.now()}
        Alert.objects.filter(pk=alert.pk).update(**change)
        audit.record(system("alerts"), "send_alert", alert, note=f"By {self.name}: {alert.title}")


def deliver(alert_ids: Iterable[int]) -> None:
    """One worker at a time, so that a mail server which hangs cannot take every worker from the posts."""
    alerts = Alert.objects.filter(pk__in=alert_ids, wake_at__isnull=False)
    try:
        with FileLock(settings.POSTDESK_DATA_DIR / "alerts.lock", blocking=False):
            _deliver(alerts.order_by("pk"))
    except Timeout:
        alerts.update(wake_at=after(settings.POSTDESK_RETRY_SECONDS))


def _deliver(alerts: Iterable[Alert]) -> None:
    available = _channels()
    down: dict[str, str] = {}  # a channel that has just failed is not waited for again in this batch
    for alert in alerts:
        row = Alert.objects.filter(pk=alert.pk)
        if not row.filter(wake_at=alert.wake_at).update(wake_at=after(LEASE_SECONDS), tries=alert.tries + 1):
            continue
        gathering = alert.gather_until is not None and alert.gather_until > timezone.now()
        ready = [channel for channel in available if not (gathering and channel.is_chat)]
        errors = []
        for channel in ready:
            if channel.has_had(row.get()):
                continue
            try:
                if channel.key in down:
                    raise NotDelivered(down[channel.key])
                _send(channel, row.get())
            except NotDelivered as error:
                down[channel.key] = str(error)
                errors.append(str(error))
                log.warning("Alert %s: %s", alert.pk, error)
        if ready != available:  # the chat channels have all their tries still to come
            row.update(wake_at=alert.gather_until, tries=alert.tries, error=" ".join(errors))
            continue
        again = errors and alert.tries + 1 < MAX_TRIES
        wait = backoff(settings.POSTDESK_RETRY_SECONDS, alert.tries + 1, SCHEDULED_FACTOR)
        row.update(wake_at=after(wait) if again else None, error=" ".join(errors))


def _send(channel: _Channel, alert: Alert) -> None:
    """One message, for it and for the others of its minute that this channel has not had."""
    together = [alert]
    if alert.gather_until:
        gathered = Alert.objects.filter(wake_at__isnull=False, gather_until=alert.gather_until)
        together = [each for each in gathered.order_by("pk") if not channel.has_had(each)]
    channel.send(_digest(together) if together[1:] else alert)
    for each in together:
        channel.note_sent(each)


def _digest(alerts: list[Alert]) -> Alert:
    lines = [alert.title for alert in alerts[:_MOST_LISTED]]
    if more := len(alerts) - len(lines):
        lines.append(f"And {more:,} more.")
    what = "drafts" if all("/draft/" in alert.path for alert in alerts) else "drafts and requests"
    title = f"{len(alerts):,} {what} are waiting for review"
    if any(alert.path == REVIEW_PAGE for alert in alerts):  # one that stands for a batch
        title = "Several drafts are waiting for review"
    return Alert(title=title, body="\n".join(lines), path="/admin/review/")


def recipients() -> list[str]:
    """POSTDESK_ALERT_EMAILS, or else every reviewer who has an address."""
    reviewers = User.objects.with_perm(
        "social.approve_draft", backend="django.contrib.auth.backends.ModelBackend"
    )
    return settings.POSTDESK_ALERT_EMAILS or sorted(
        {user.email for user in reviewers if user.is_staff} - {""}
    )


def lacks_recipient() -> bool:
    return settings.POSTDESK_EMAIL_ENABLED and not recipients()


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


def _chat(channel: chat_channels.ChatChannel, alert: Alert) -> None:
    try:
        channel.send(f"{alert.title}\n{alert.body}", public_url(alert.path))
    except PostdeskError as error:
        raise NotDelivered(f"{channel.name} did not get it. {error.message}") from None


def _channels() -> list[_Channel]:
    found = [_Channel("emailed_at", "email", _email)] if settings.POSTDESK_EMAIL_ENABLED else []
    if settings.POSTDESK_ALERT_WEBHOOK:
        found.append(_Channel("posted_at", "webhook", _post))
    return found + [
        _Channel(each.key, each.name, partial(_chat, each)) for each in chat_channels.configured()
    ]


def channels() -> list[str]:
    return [channel.name for channel in _channels()]
