"""Asking for a change, and reviewing it."""

from dataclasses import asdict, dataclass

from django.utils import timezone

from social.contract.actors import Actor, Right
from social.contract.catalogue.raw import action_behind
from social.contract.content import Content
from social.contract.endpoints import Endpoint
from social.contract.errors import Code, PostdeskError, forbidden, invalid
from social.contract.policy import Action, Effect, Verdict
from social.contract.records import Call
from social.contract.states import Approval, RequestState
from social.kernel.arguments import words_in
from social.models import Account, ActionRequest
from social.workflow.action_requests import performing
from social.workflow.action_requests.moves import announce, deciding, move
from social.workflow.core import audit
from social.workflow.core.actors import check_hourly_limit
from social.workflow.core.authorship import (
    approval_reason,
    authored_by,
    clean_note,
    is_author,
    rejection_reason,
    require_approver,
    why_not_approve,
)
from social.workflow.core.locks import lease_end, locked_account
from social.workflow.core.pauses import refuse_if_paused
from social.workflow.drafts import verdicts
from social.workflow.drafts.review import POLICY
from social.workflow.gateway import access

_OPEN = (RequestState.PENDING, RequestState.APPROVED, RequestState.SENDING)
_GIVES_WAY = (RequestState.PENDING, RequestState.APPROVED)


@dataclass(frozen=True)
class Change:
    action: Action
    endpoint: Endpoint
    call: Call
    summary: str  # in plain words, for the reviewer
    target_post_id: str = ""
    deletes_own_work: bool = False


def request(actor: Actor, account: Account, change: Change) -> ActionRequest:
    """Returns the request, done or on its way through review. Anything else is an error.

    Asking again for a change that is still open returns that request.
    """
    with audit.recording_refusals(actor, "request", account):
        actor.require(Right.WRITE, account.pk)
        found, ours_to_run = _open(actor, account.pk, change)
    if ours_to_run:
        performing.perform(actor, account.pk, found.pk)
        found.refresh_from_db()
    _raise_unless_on_its_way(found)
    return found


def approve(actor: Actor, request_id: int, note: str = "") -> ActionRequest:
    """The worker then makes exactly the stored call."""
    with deciding(actor, request_id, "approve_request") as found:
        require_approver(actor, found.account, found)
        if found.action == Action.RAW and not actor.is_staff:
            raise forbidden("Only staff may approve a raw request.")
        if found.state != RequestState.PENDING:
            raise invalid(f"{found} is {found.state}, not waiting for review.")
        _judge(verdicts.sources_of(actor, found), found.account, Action(found.action), found.call())
        move(
            found,
            RequestState.APPROVED,
            approval_reason(actor),
            approved_hash=found.call_hash,
            approved_by=actor.label,
            reviewed=True,
            review_note=clean_note(note),
            wake_at=timezone.now(),
            due_at=found.due_at and max(found.due_at, timezone.now()),  # lateness counts from the approval
        )
        audit.record(actor, "approve_request", found, note=found.review_note)
        return found


def reject(actor: Actor, request_id: int, note: str = "") -> ActionRequest:
    with deciding(actor, request_id, "reject_request") as found:
        actor.require(Right.WRITE if is_author(actor, found) else Right.REVIEW)
        note = clean_note(note)
        reason = rejection_reason(actor, note)
        move(found, RequestState.REJECTED, reason, review_note=note)
        audit.record(actor, "reject_request", found, note=note, approval=Approval.REJECTED)
        return found


def denied_by(actor: Actor, found: ActionRequest, rule: str) -> bool:
    sources, call = verdicts.sources_of(actor, found), found.call()
    actions = (Action(found.action), action_behind(call) if found.action == Action.RAW else None)
    each = (verdicts.Facts.of(sources, found.account, None, actions=frozenset({a})) for a in actions if a)
    return any(facts.denied_by(rule, Content.of(*words_in(call))) for facts in each)


def _judge(
    sources: list[verdicts.Source],
    account: Account,
    action: Action,
    call: Call,
    *,
    deletes_own_work: bool = False,
    turned_down: bool = False,
) -> Verdict:
    """Refuses what a rule denies. A rule against likes also stops a raw request that likes."""

    def verdict_on(action: Action) -> Verdict:
        facts = verdicts.Facts.of(
            sources,
            account,
            None,
            actions=frozenset({action}),
            deletes_own_work=deletes_own_work,
            turned_down=turned_down,
        )
        verdict = facts.decide(Content.of(*words_in(call)))
        verdicts.refuse_if_denied(verdict)
        return verdict

    if action is Action.RAW and (behind := action_behind(call)):
        verdict_on(behind)
    return verdict_on(action)


def _open(actor: Actor, account_id: int, change: Change) -> tuple[ActionRequest, bool]:
    digest = change.call.digest(account_id)
    with locked_account(account_id) as account:
        if error := access.obstacle(account, change.endpoint):
            raise error
        earlier = list(ActionRequest.objects.filter(call_hash=digest).order_by("-pk")[:20])
        for twin in earlier:
            performing.reap_if_expired(twin)
        # A draft's own repost is for later. It is dropped if this one has been made by then.
        earlier = [twin for twin in earlier if not twin.draft_id or twin.state not in _GIVES_WAY]
        if twin_open := next((twin for twin in earlier if twin.state in _OPEN), None):
            return twin_open, False
        # A reviewer must decide whether a change that may have been made is made again.
        in_doubt = bool(earlier) and earlier[0].state == RequestState.UNCONFIRMED and not change.endpoint.safe
        verdict = _judge(
            verdicts.sources_of(actor),
            account,
            change.action,
            change.call,
            deletes_own_work=change.deletes_own_work,
            turned_down=any(twin.state == RequestState.REJECTED for twin in earlier),
        )
        if in_doubt:
            verdict = Verdict(
                Effect.REVIEW, "at most once", f"{earlier[0]} may already have made this change"
            )
        check_hourly_limit(actor)
        found = ActionRequest(
            account=account,
            state=RequestState.PENDING,
            reason=verdict.reason,
            action=change.action,
            endpoint=change.endpoint.name,
            summary=audit.storable(change.summary),
            target_post_id=change.target_post_id,
            call_hash=digest,
            **asdict(change.call),
            **authored_by(actor),
        )
        by_reviewer = actor.is_staff and not why_not_approve(actor, account, found)
        if verdict.effect is Effect.REVIEW and not by_reviewer:
            found.save()
            announce(actor, "request", found)
            return found, False
        refuse_if_paused(account)
        access.require(account, change.endpoint)
        found.state, found.immediate, found.wake_at = RequestState.APPROVED, True, lease_end()
        found.approved_hash, found.reviewed = digest, by_reviewer
        found.approved_by = actor.label if by_reviewer else POLICY
        found.save()
        audit.record(actor, "request", found, note=found.summary, step=True)
        return found, True


def _raise_unless_on_its_way(found: ActionRequest) -> None:
    if found.state == RequestState.FAILED:
        code = Code(found.error_code)
        error = PostdeskError(code, found.reason, retryable=code in (Code.RATE_LIMITED, Code.X_UNAVAILABLE))
        error.retry_after_ms = (found.result or {}).get("retry_after_ms")
    elif found.state == RequestState.UNCONFIRMED:
        error = PostdeskError(Code.OUTCOME_UNKNOWN, found.reason)
    elif found.immediate and found.state != RequestState.DONE:
        error = PostdeskError(
            Code.OUTCOME_UNKNOWN, f"{found} is making this change. Follow it with get_request."
        )
    else:
        return
    error.data = {"request_id": found.pk}
    raise error
