"""Stops a restored or copied database from sending, since it cannot know what went out after it was saved."""

from datetime import datetime

from django.db import transaction
from django.db.models import Max, Min
from django.utils import timezone

from social.contract.actors import system
from social.contract.auth import AuthMode
from social.contract.errors import Code
from social.contract.states import RequestState
from social.models import Account, Attempt, AuditLog, RestoreCheck, Stamp
from social.workflow.action_requests.moves import move, restored_reason
from social.workflow.core import audit, database_identity, pauses
from social.workflow.core.database_identity import Change
from social.workflow.core.locks import locked_account
from social.workflow.delivery import holds

ACTOR = system("restore")


def is_restored() -> bool:
    """And not paused for it yet."""
    return _change(Stamp.objects.first()) is not Change.NONE


def pause_if_restored() -> None:
    """The caller holds the set-up lock."""
    stamp, place = Stamp.objects.first(), database_identity.identity()
    change = _change(stamp)
    if stamp and stamp.place == place and change is Change.NONE:
        return
    with transaction.atomic():
        if change is not Change.NONE:
            saved_at = AuditLog.objects.aggregate(last=Max("at"))["last"] or timezone.now()
            for account in Account.objects.exclude(auth_mode=AuthMode.APP_ONLY):
                _quarantine(account.pk, saved_at, certain=change is Change.RESTORED)
        Stamp.objects.update_or_create(pk=1, defaults={"place": place})
    if stamp is None or change is not Change.NONE:
        database_identity.forget_attempts()


def _change(stamp: Stamp | None) -> Change:
    return database_identity.change_since(stamp.place) if stamp else Change.NONE


def _quarantine(account_id: int, saved_at: datetime, *, certain: bool) -> None:
    with locked_account(account_id) as account:
        in_doubt = account.attempts.filter(outcome__in=Attempt.UNSETTLED).aggregate(first=Min("started_at"))
        since = min(saved_at, in_doubt["first"] or saved_at)
        RestoreCheck.objects.get_or_create(account=account, defaults={"since": since, "certain": certain})
        account.feeds.update(restored=True)
        holds.pause(ACTOR, account_id, pauses.Cause.RESTORED, pauses.RESTORED)
        approved = account.requests.filter(state=RequestState.APPROVED)
        for request in approved.exclude(due_at__gt=timezone.now()):
            move(request, RequestState.SENDING)
            move(
                request,
                RequestState.UNCONFIRMED,
                restored_reason(account),
                error_code=Code.OUTCOME_UNKNOWN,
            )
            audit.record(ACTOR, "unconfirm", request, note=request.reason, error_code=request.error_code)
