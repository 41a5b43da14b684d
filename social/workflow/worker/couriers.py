"""Sends webhooks from threads beside the sweep, so that a slow receiver takes no worker from the posts."""

import logging
from threading import Thread

from django.db import connection

from social.workflow.events import sending

log = logging.getLogger(__name__)


class Couriers:
    """At most one thread a webhook, while it has something due. A lease covers one that is cut off."""

    def __init__(self) -> None:
        self._threads: dict[int, Thread] = {}

    def start_due(self) -> None:
        self._threads = {pk: thread for pk, thread in self._threads.items() if thread.is_alive()}
        for webhook_id in sending.webhooks_due() - self._threads.keys():
            self._threads[webhook_id] = Thread(target=_send, args=[webhook_id], name="webhook", daemon=True)
            self._threads[webhook_id].start()


def _send(webhook_id: int) -> None:
    try:
        sending.send_due(webhook_id)
    except Exception:
        log.exception("Sending to webhook %s failed, and will be tried again", webhook_id)
    finally:
        connection.close()
