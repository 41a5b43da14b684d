"""The functions that django-q2 calls. Each takes ids and is safe to run again."""

from contextlib import suppress

from django.conf import settings
from django.utils import timezone

from social.contract.actors import system
from social.contract.errors import PostdeskError
from social.models import Heartbeat
from social.workflow.accounts import identity
from social.workflow.action_requests import performing
from social.workflow.core import alert_delivery
from social.workflow.delivery import sending, settling, upload_ahead
from social.workflow.gateway import environment
from social.workflow.restore import timeline_check
from social.workflow.series import making
from social.workflow.worker import reminders


def beat() -> None:
    write_heartbeat()
    reminders.remind()
    with suppress(PostdeskError):  # the admin and `doctor` show why new keys could not be checked
        identity.bind_new_keys()
    timeline_check.check_due()


def send(account_id: int, draft_id: int) -> None:
    sending.send_if_due(system("worker"), account_id, draft_id)


def settle(draft_id: int, looks_so_far: int) -> None:
    settling.look(draft_id, looks_so_far)


def prepare_media(draft_id: int) -> None:
    upload_ahead.prepare(draft_id)


def perform_request(account_id: int, request_id: int) -> None:
    performing.perform(system("worker"), account_id, request_id)


def deliver_alerts(*alert_ids: int) -> None:
    alert_delivery.deliver(alert_ids)


def top_up_series(*series_ids: int) -> None:
    making.top_up_all(series_ids)


def write_heartbeat() -> None:
    row = Heartbeat(settings.POSTDESK_PROCESS_NAME, timezone.now(), environment.fingerprint())
    Heartbeat.objects.bulk_create(
        [row], update_conflicts=True, unique_fields=["worker"], update_fields=["seen_at", "key_fingerprint"]
    )
