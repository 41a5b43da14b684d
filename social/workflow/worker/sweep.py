"""Finds due work. The rows are the only schedule: a lost task costs a lease, and a repeated one nothing."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django.db.models import Count, Min
from django.utils import timezone
from django_q.tasks import async_task

from social.contract.actors import system
from social.contract.auth import AuthMode
from social.contract.states import RequestState, State
from social.models import Account, ActionRequest, Alert, Draft, Series
from social.workflow.action_requests import performing, planned_reposts
from social.workflow.core import alert_delivery, heartbeat
from social.workflow.core.locks import DATABASE_FAULTS, Busy, account_if_free, after, lease_end
from social.workflow.delivery import claims, holds, lanes, settling
from social.workflow.drafts.moves import Moved, move
from social.workflow.gateway import environment
from social.workflow.series import making
from social.workflow.worker import tasks
from social.workflow.worker.upload_slots import UploadSlots, must_upload

log = logging.getLogger(__name__)

_BATCH = 100
# Short, so that another cluster soon takes over what a frozen or busy one has queued.
_QUEUE_LEASE_SECONDS = 5
_PREPARE_LEASE_SECONDS = 300


def task_name(task: Callable[..., None]) -> str:
    return f"{task.__module__}.{task.__name__}"


def anything_due(within_seconds: float = 0) -> bool:
    """Runs several times a second, so it is one statement over indexes."""
    by = after(within_seconds)
    drafts = Draft.objects.filter(wake_at__lte=by).values("pk")
    others = (
        Draft.objects.filter(prepare_at__lte=by),
        ActionRequest.objects.filter(wake_at__lte=by),
        Alert.objects.filter(wake_at__lte=by),
        Series.objects.filter(wake_at__lte=by),
    )
    return drafts.union(*(rows.values("pk") for rows in others), all=True).exists()


def sweep(broker: Any = None, most_sends: int = _BATCH, uploads: UploadSlots | None = None) -> None:
    """A cluster queues no more sends than it can start soon, and leaves the rest to others."""
    _Sweep(broker, uploads).run(most_sends)


@contextmanager
def _alone(what: object) -> Iterator[None]:
    """A row that raises, or is locked, must not keep the rows behind it waiting."""
    try:
        yield
    except (Moved, Busy):
        pass
    except DATABASE_FAULTS:
        raise
    except Exception:
        log.exception("The sweep could not handle %s", what)


class _Sweep:
    def __init__(self, broker: Any, uploads: UploadSlots | None) -> None:
        self.broker, self.uploads = broker, uploads
        self.now = timezone.now()
        self.keyed_account = environment.bound_account_id()

    def run(self, most_sends: int) -> None:
        expired = Draft.objects.filter(wake_at__lte=self.now).exclude(state=State.SCHEDULED)
        for draft in expired.select_related("account")[:_BATCH]:
            with _alone(draft), account_if_free(draft.account_id):
                self._wake(draft)
        self._dispatch(most_sends)
        self._prepare_media()
        for request in ActionRequest.objects.filter(wake_at__lte=self.now).select_related("account")[:_BATCH]:
            with _alone(request), account_if_free(request.account_id):
                self._wake_request(request)
        self._alerts()
        if series_ids := making.take_due(_BATCH):  # last, and as one task, so that posts go first
            self._enqueue(tasks.top_up_series, *series_ids)

    def _enqueue(self, task: Callable[..., None], *ids: int) -> None:
        async_task(task_name(task), *ids, broker=self.broker)

    def _enqueue_upload(self, task: Callable[..., None], *ids: int) -> None:
        async_task(task_name(task), *ids, broker=self.uploads or self.broker)

    def _may_upload(self, *, for_due_post: bool) -> bool:
        return self.uploads is None or self.uploads.is_free(for_due_post=for_due_post)

    def _can_sign_for(self, account: Account) -> bool:
        return account.auth_mode != AuthMode.OAUTH1 or account.pk == self.keyed_account

    def _wake(self, draft: Draft) -> None:
        if draft.state == State.SENDING:
            claims.reap_if_expired(draft)
        elif draft.state == State.HELD:  # the pause that held it has been lifted
            holds.release(system("worker"), draft.account_id)
        elif draft.state == State.PUBLISHED:
            planned_reposts.plan(draft)
        elif draft.state == State.QUEUED:  # its task was lost, or is far back in the queue
            move(draft, State.SCHEDULED, draft.reason)
        elif not self._can_sign_for(draft.account):
            if draft.wake_at and draft.wake_at < self.now - heartbeat.stale_after():
                settling.put_off(draft)
        elif settling.take_turn(draft):
            self._enqueue(tasks.settle, draft.pk, draft.looks)

    def _dispatch(self, most: int) -> None:
        """Queues the first due draft of each account that has none queued or in flight."""
        # Through a subquery, or SQLite would read every draft in the order that suits the grouping.
        ids = Draft.objects.filter(wake_at__lte=self.now).values("pk")
        due = Draft.objects.filter(pk__in=ids).values_list("account_id", "state")
        groups = [row for row in due.annotate(Min("wake_at"), Count("pk")) if row[1] == State.SCHEDULED]
        # Of accounts that are equally late, the longest line goes first, or it would be left to the end.
        groups.sort(key=lambda row: (row[2], -row[3]))
        oldest = {account_id: first for account_id, _, first, _ in groups}
        if not oldest:
            return
        for account_id in Account.objects.filter(paused_at__isnull=False).values_list("pk", flat=True):
            if oldest.pop(account_id, None):
                with _alone(f"account {account_id}"), account_if_free(account_id) as account:
                    if account.paused_at:
                        holds.hold_due(account)
        cutoff = holds.late_before()
        with _alone("late drafts"):
            holds.hold_late([account_id for account_id, first in oldest.items() if first < cutoff])
        in_hand = Draft.objects.filter(state__in=(State.QUEUED, State.SENDING))
        keyless = Account.objects.filter(auth_mode=AuthMode.OAUTH1).exclude(pk=self.keyed_account or 0)
        free = oldest.keys() - set(in_hand.values_list("account_id", flat=True))
        free -= set(keyless.values_list("pk", flat=True))
        for account_id in [pk for pk in oldest if pk in free]:
            with _alone(f"account {account_id}"), account_if_free(account_id):
                most -= self._queue_first(account_id)
            if not most:
                return

    def _queue_first(self, account_id: int) -> bool:
        draft = lanes.due(account_id, self.now).first()
        if draft is None or draft.state != State.SCHEDULED:
            return False
        uploading = must_upload(draft)
        if uploading and not self._may_upload(for_due_post=True):
            return False
        move(draft, State.QUEUED, draft.reason, wake_at=min(lease_end(), after(_QUEUE_LEASE_SECONDS)))
        (self._enqueue_upload if uploading else self._enqueue)(tasks.send, account_id, draft.pk)
        return True

    def _prepare_media(self) -> None:
        waiting = Draft.objects.filter(prepare_at__lte=self.now).select_related("account")
        for draft in waiting.order_by("prepare_at")[:_BATCH]:
            if not self._can_sign_for(draft.account):
                continue
            if not self._may_upload(for_due_post=False):
                return
            with _alone(draft), account_if_free(draft.account_id):
                turn = Draft.objects.filter(pk=draft.pk, prepare_at=draft.prepare_at)
                if turn.update(prepare_at=after(_PREPARE_LEASE_SECONDS)):
                    self._enqueue_upload(tasks.prepare_media, draft.pk)

    def _wake_request(self, request: ActionRequest) -> None:
        if request.state != RequestState.APPROVED:
            performing.reap_if_expired(request)
        elif request.immediate:
            performing.abandon(request)
        elif self._can_sign_for(request.account):
            turn = ActionRequest.objects.filter(pk=request.pk, wake_at=request.wake_at)
            if turn.update(wake_at=lease_end()):
                self._enqueue(tasks.perform_request, request.account_id, request.pk)

    def _alerts(self) -> None:
        due = Alert.objects.filter(wake_at__lte=self.now)
        ids = list(due.values_list("pk", flat=True)[:_BATCH])
        if ids and due.filter(pk__in=ids).update(wake_at=after(alert_delivery.LEASE_SECONDS)):
            self._enqueue(tasks.deliver_alerts, *ids)
