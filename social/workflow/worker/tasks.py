"""The functions that django-q2 calls. Each takes ids and is safe to run again."""

from contextlib import suppress

from social.contract.actors import system
from social.contract.errors import PostdeskError
from social.workflow.accounts import identity
from social.workflow.changes import performing
from social.workflow.delivery import sending, settling
from social.workflow.media import uploads
from social.workflow.recovery import checking
from social.workflow.worker import alert_delivery, health


def beat() -> None:
    health.beat()
    with suppress(PostdeskError):  # the admin and `doctor` show why new keys could not be checked
        identity.bind_new_keys()
    checking.check_due()


def send(account_id: int, draft_id: int) -> None:
    sending.send_if_due(system("worker"), account_id, draft_id)


def settle(draft_id: int, looks_so_far: int) -> None:
    settling.look(draft_id, looks_so_far)


def prepare_media(draft_id: int) -> None:
    uploads.prepare(draft_id)


def perform_request(account_id: int, request_id: int) -> None:
    performing.perform(system("worker"), account_id, request_id)


def deliver_alerts(*alert_ids: int) -> None:
    alert_delivery.deliver(alert_ids)
