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
from social.workflow.action_requests.moves import move
from social.workflow.core import audit, database_identity, pauses
from social.workflow.core.locks import locked_account
from social.workflow.delivery import holds

ACTOR = system("restore")
_REQUEST_REASON = "The database was restored, and X may have made this change already. Check on X first."


def is_restored() -> bool:
    """And not paused for it yet."""
    stamp = Stamp.objects.first()
    return stamp is not None and (
        stamp.place != database_identity.identity() or database_identity.was_set_back()
    )


def pause_if_restored() -> None:
    """The caller holds the set-up lock."""
    restored = is_restored()
    if not restored and Stamp.objects.exists():
        return
    with transaction.atomic():
        if restored:
            saved_at = AuditLog.objects.aggregate(last=Max("at"))["last"] or timezone.now()
            for account in Account.objects.exclude(auth_mode=AuthMode.APP_ONLY):
                _quarantine(account.pk, saved_at)
        Stamp.objects.update_or_create(pk=1, defaults={"place": database_identity.identity()})
    database_identity.forget_attempts()


def _quarantine(account_id: int, saved_at: datetime) -> None:
    with locked_account(account_id) as account:
        in_doubt = account.attempts.filter(outcome__in=Attempt.UNSETTLED).aggregate(first=Min("started_at"))
        since = min(saved_at, in_doubt["first"] or saved_at)
        RestoreCheck.objects.get_or_create(account=account, defaults={"since": since})
        holds.pause(ACTOR, account_id, pauses.Cause.RESTORED, pauses.RESTORED)
        for request in account.requests.filter(state=RequestState.APPROVED):
            move(request, RequestState.SENDING)
            move(request, RequestState.UNCONFIRMED, _REQUEST_REASON, error_code=Code.OUTCOME_UNKNOWN)
            audit.record(ACTOR, "unconfirm", request, note=request.reason, error_code=request.error_code)
