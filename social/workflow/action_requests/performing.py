"""Makes an approved request's call, at most once."""

from typing import Any

from django.conf import settings
from django.utils import timezone

from social.contract.actors import Actor, system
from social.contract.catalogue import endpoint_named
from social.contract.endpoints import DELETE_POST, REPOST, UNDO_REPOST
from social.contract.errors import Code, PostdeskError, forbidden, invalid
from social.contract.faults import Fault, ProviderError
from social.contract.states import RequestState
from social.kernel.backoff import MAX_TRIES, SCHEDULED_FACTOR, backoff
from social.models import ActionRequest, Part
from social.provider.protocols import Provider, Reposter
from social.workflow.accounts import identity
from social.workflow.action_requests import repost_checks
from social.workflow.action_requests.moves import locked_request, move
from social.workflow.core import alerts, audit, cancellation
from social.workflow.core.locks import after, lease_end, retry_save
from social.workflow.core.pauses import refuse_if_paused
from social.workflow.delivery import keyed
from social.workflow.delivery.stopping import WAITING
from social.workflow.drafts import follow_ups
from social.workflow.drafts.moves import mark_deleted
from social.workflow.gateway import access, calls, spend


def perform(actor: Actor, account_id: int, request_id: int) -> None:
    """The outcome is on the request. A task that is delivered twice finds it claimed."""
    with locked_request(account_id, request_id) as request:
        if request.state != RequestState.APPROVED or not access.has_keys(request.account):
            return
        if not repost_checks.may_go(request):
            return
        if request.account.paused_at and not request.immediate:  # resuming the account wakes it
            reason = f"Approved, and waiting until {request.account} is resumed."
            ActionRequest.objects.filter(pk=request.pk).update(wake_at=None, reason=reason)
            return
        move(request, RequestState.SENDING, wake_at=lease_end())
    sender = _Call(request)
    try:
        result = sender.make(actor)
    except PostdeskError as error:
        failure = error
        retry_save(lambda: _stop(actor, request, failure, sender.may_be_done), f"{request} stopped")
    else:
        retry_save(lambda: _finish(actor, request, result), f"{request} was done")
        if request.endpoint == DELETE_POST.name:
            gone = [request.target_post_id]
            retry_save(lambda: follow_ups.hold(actor, request.account, gone), f"{request} was done")


def reap_if_expired(seen: ActionRequest) -> None:
    if seen.state != RequestState.SENDING or not seen.wake_at or seen.wake_at > timezone.now():
        return
    with locked_request(seen.account_id, seen.pk) as request:
        if request.state == RequestState.SENDING and request.wake_at == seen.wake_at:
            _unconfirm(system("worker"), request, "The sender stopped while its request was out.")
    seen.refresh_from_db()


def abandon(seen: ActionRequest) -> None:
    """An immediate change whose caller died before making it is not kept for later."""
    with locked_request(seen.account_id, seen.pk) as request:
        if request.state == RequestState.APPROVED:
            move(request, RequestState.SENDING)
            error = PostdeskError(Code.API_ERROR, "The caller stopped before the change was made. Ask again.")
            _stop(system("worker"), request, error, may_be_done=False)


class _Call:
    def __init__(self, request: ActionRequest) -> None:
        self.request = request
        self.may_be_done = False

    def make(self, actor: Actor) -> dict[str, Any]:
        request = self.request
        refuse_if_paused(request.account)
        if request.call().digest(request.account_id) != request.approved_hash:
            raise invalid("The call is not the one that was approved. Ask for the change again.")
        keyed.refuse_other_writes(request.account)
        identity.identify(actor, request.account, tries=1)
        endpoint = endpoint_named(request.endpoint, request.call())
        return calls.call(actor, request.account, endpoint, self._send, agent_id=request.payer_id)

    def _send(self, provider: Provider) -> dict[str, Any]:
        if not ActionRequest.objects.filter(pk=self.request.pk, state=RequestState.SENDING).update(
            wake_at=lease_end()
        ):
            raise PostdeskError(Code.API_ERROR, "The sender stalled and was given up on, so it made no call.")
        if not self.may_be_done:
            cancellation.check()
        try:
            if self.request.endpoint in (REPOST.name, UNDO_REPOST.name):
                return self._repost(provider)
            if self.request.endpoint != DELETE_POST.name:
                return provider.call(self.request.call())
            provider.delete_post(self.request.target_post_id)
        except ProviderError as error:
            # A delete is repeated after a lost answer, and then “not found” means that it worked.
            deleted = self.request.endpoint == DELETE_POST.name and error.fault is Fault.NOT_FOUND
            if not (self.may_be_done and deleted):
                self.may_be_done |= error.fault is Fault.NO_ANSWER
                raise
        return {"data": {"deleted": True}}

    def _repost(self, provider: Provider) -> dict[str, Any]:
        if not isinstance(provider, Reposter):
            raise forbidden(f"Postdesk cannot repost on {self.request.account.net.label}. Do it there.")
        reposted = self.request.endpoint == REPOST.name
        (provider.repost if reposted else provider.undo_repost)(self.request.target_post_id)
        return {"data": {"retweeted": reposted}}


def _finish(actor: Actor, seen: ActionRequest, result: dict[str, Any]) -> None:
    with locked_request(seen.account_id, seen.pk) as request:
        move(request, RequestState.DONE, result=result)
        item = endpoint_named(request.endpoint, request.call()).price
        cost = spend.prices(request.account)[item or ""]
        audit.record(
            actor, request.action, request, note=request.summary, tweet_id=request.target_post_id, cost=cost
        )
        if request.endpoint == DELETE_POST.name:
            for part in Part.objects.filter(tweet_id=request.target_post_id, draft__account=request.account):
                mark_deleted(
                    actor, part, f"Part {part.index + 1} was deleted from {request.account.net.label}."
                )
            repost_checks.stop_for_deleted(request.account, request.target_post_id)


def _stop(actor: Actor, seen: ActionRequest, error: PostdeskError, may_be_done: bool) -> None:
    with locked_request(seen.account_id, seen.pk) as request:
        can_wait = request.state == RequestState.SENDING and not request.immediate
        if may_be_done:
            if request.state == RequestState.SENDING:
                _unconfirm(actor, request, error.message)
        elif can_wait and request.account.paused_at:
            _wait(actor, request, error, None)
        elif can_wait and error.retry_after_ms is not None:
            _wait(actor, request, error, error.retry_after_ms / 1000)
        elif can_wait and error.code is Code.X_UNAVAILABLE and request.tries + 1 < MAX_TRIES:
            request.tries += 1
            pause = backoff(settings.POSTDESK_RETRY_SECONDS, request.tries, SCHEDULED_FACTOR)
            _wait(actor, request, error, pause)
        else:
            result = {"retry_after_ms": error.retry_after_ms} if error.retry_after_ms is not None else None
            move(request, RequestState.FAILED, error.message, error_code=error.code, result=result)
            audit.record(actor, request.action, request, note=error.message, error_code=error.code)
            if request.author_agent_id or not request.immediate:  # staff see the error on their page
                alerts.about_failure(request)


def _wait(actor: Actor, request: ActionRequest, error: PostdeskError, seconds: float | None) -> None:
    reason = WAITING + error.message
    wake_at = None if seconds is None else after(seconds)
    move(request, RequestState.APPROVED, reason, wake_at=wake_at, tries=request.tries)
    audit.record(actor, "wait", request, note=reason, error_code=error.code)


def _unconfirm(actor: Actor, request: ActionRequest, why: str) -> None:
    label = request.account.net.label
    reason = (
        f"{label} may have made this change, so it is not sent again. "
        f"Check on {label} before asking again. ({why})"
    )
    move(request, RequestState.UNCONFIRMED, reason, error_code=Code.OUTCOME_UNKNOWN)
    audit.record(actor, "unconfirm", request, note=reason, error_code=Code.OUTCOME_UNKNOWN)
    alerts.about(alerts.Kind.UNCONFIRMED, request, "is unconfirmed")
