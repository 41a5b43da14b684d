"""Lets staff try the alert channels before a real alert needs them."""

import secrets

from django.conf import settings
from django.db import transaction

from social.contract.actors import Actor, Right
from social.contract.errors import Code, PostdeskError
from social.models import Alert
from social.workflow import audit
from social.workflow.worker.alert_delivery import deliver


def channels() -> list[str]:
    enabled = {"email": settings.POSTDESK_EMAIL_ENABLED, "webhook": settings.POSTDESK_ALERT_WEBHOOK}
    return [name for name, on in enabled.items() if on]


def send(actor: Actor) -> Alert:
    """Delivers it at once, so that the outcome is on the alert that comes back."""
    actor.require(Right.MANAGE)
    if not channels():
        message = "Alerts have nowhere to go. Set EMAIL_URL or POSTDESK_ALERT_WEBHOOK, then restart."
        raise PostdeskError(Code.NOT_CONFIGURED, message)
    with transaction.atomic():
        alert = Alert.objects.create(
            kind=Alert.Kind.TEST,
            cause=f"test:{secrets.token_hex(8)}",
            title="Test alert",
            body=f"{actor.name} sent this to check that alerts arrive.",
            path="/admin/social/alert/",
        )
        audit.record(actor, "test_alert", alert)
    deliver([alert.pk])
    alert.refresh_from_db()
    return alert
