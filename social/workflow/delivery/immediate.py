"""Posts that a caller wants now. They are sent in the caller's process, so they need no worker."""

import logging
import time
from datetime import datetime
from typing import Any

from django.conf import settings
from django.db import Error
from django.utils import timezone

from social.contract.actors import Actor, Right, system
from social.contract.content import Content
from social.contract.errors import Code, PostdeskError, invalid
from social.contract.policy import Effect
from social.contract.states import STOPPED, WAITING_TO_GO, State
from social.kernel.fingerprint import approval_hash
from social.kernel.memo import remembering
from social.models import Account, Attempt, Draft
from social.workflow.accounts import agents
from social.workflow.core import audit, cancellation, database, heartbeat
from social.workflow.core.locks import locked_account
from social.workflow.delivery import callers, claims, holds, keyed, lanes, sending, settling
from social.workflow.drafts import preflight, resolving, review, writing
from social.workflow.drafts.idempotency import Key
from social.workflow.drafts.moves import visible_draft
from social.workflow.gateway import access

log = logging.getLogger(__name__)

# A line that no worker has moved for this long is not waited for.
_IDLE_LINE_SECONDS = 5


@remembering()
def post_now(actor: Actor, account: Account, content: Content, *, idempotency_key: str = "") -> Draft:
    """Returns the draft, published or left to review. Anything else is an error that names the draft."""
    started = None
    try:
        started = _start_in_turn(actor, account, content, idempotency_key)
        return _finish(actor, started)
    except Error:
        log.exception("The database stopped an immediate post")
        if started is None or (isinstance(started, claims.Claim) and not started.attempted):
            raise database.nothing_sent() from None
        pk = started.draft.pk if isinstance(started, claims.Claim) else started.pk
        message = (
            "Postdesk's database was locked or out of reach, and the post may be live. "
            f"Do not post it again: follow it with get_draft (draft_id {pk})."
        )
        raise PostdeskError(Code.OUTCOME_UNKNOWN, message, data={"draft_id": pk}) from None


def _start_in_turn(
    actor: Actor, account: Account, content: Content, idempotency_key: str
) -> claims.Claim | Draft:
    with audit.recording_refusals(actor, "submit", account, content):
        actor.require(Right.WRITE, account.pk)
        if content.after_draft_id:
            raise invalid("A follow-up is not posted at once. Create it as a draft, and submit that.")
        found = preflight.read_ahead(actor, account, content)
        if found.verdict is None:  # any other refusal waits until the key has been looked up
            found.require()
        key = Key.of(idempotency_key, account.pk, found.content, "now")
        if (content := resolving.resolved(actor, account, found.content)) != found.content:
            found = preflight.read_ahead(actor, account, content)
        patience = time.monotonic() + 3 * settings.POSTDESK_X_TIMEOUT
        with callers.in_line(account.pk) as caller:
            while (started := _start(actor, found, key, caller)) is None:
                _wait_for_lane(account, caller, patience)
                actor = agents.after_a_wait(actor, account.pk)
        return started


def _finish(actor: Actor, started: claims.Claim | Draft) -> Draft:
    if isinstance(started, claims.Claim):
        sending.send(started)
        callers.wake_first(started.draft.account_id)
        draft = started.published or visible_draft(actor, started.draft.pk)
    else:
        draft = catch_up(actor, started.pk)
    _raise_unless_sent(draft)
    return draft


def catch_up(actor: Actor, draft_id: int) -> Draft:
    """The draft, after doing what the worker would have done for one that is in doubt or half sent."""
    draft = visible_draft(actor, draft_id)
    if draft.wake_at is None or draft.wake_at > timezone.now():
        return draft
    if draft.state == State.HELD:  # the pause that held it has been lifted
        holds.release(system("worker"), draft.account_id)
        draft.refresh_from_db()
    if draft.state == State.SENDING:
        claims.reap_if_expired(draft)
        draft.refresh_from_db()
    if access.has_keys(draft.account) and settling.take_turn(draft):
        settling.look(draft.pk, draft.looks)
        draft.refresh_from_db()
    is_under_way = draft.begun or keyed.is_to_be_repeated(draft)
    if is_under_way and draft.state in WAITING_TO_GO and actor.may(Right.WRITE):
        sending.send_if_due(system("worker"), draft.account_id, draft.pk)
    return visible_draft(actor, draft_id)


def _start(
    actor: Actor, earlier: preflight.Findings, key: Key, caller: callers.Caller
) -> claims.Claim | Draft | None:
    """A claim, a draft that this call need not send, or None while it is another draft's turn."""
    content = earlier.content
    with locked_account(earlier.account.pk) as account:
        if first_call := key.earlier_draft(actor, account.pk):
            return first_call
        cancellation.check()
        found = preflight.check(actor, account, content, locked=True, earlier=earlier)
        verdict = found.require()
        if verdict.effect is Effect.REVIEW:
            draft, _ = writing.insert(actor, account, content, **key.fields())
            review.route(actor, draft, found, "submit")
            return draft
        if found.unreachable:
            raise found.unreachable
        if not caller.is_up.is_set():
            return None
        if claims.in_flight(account).exists() or _is_behind(account, caller.asked_at):
            return None
        if found.room.shortages:
            raise found.room.shortages[0]
        fields = review.approval_fields(approval_hash(account.pk, content), content, None)
        fields |= claims.new_claim(found.room) | key.fields()
        draft, parts = writing.insert(
            actor, account, content, state=State.SENDING, immediate=True, due_at=timezone.now(), **fields
        )
        audit.record(
            actor, "submit", draft, note=verdict.reason, parameters=audit.post_parameters(content), step=True
        )
        return claims.Claim(actor, draft, parts, content, found.room)


def _is_behind(account: Account, asked_at: datetime | None) -> bool:
    """Whether drafts were due first, and a worker is there to send them."""
    if asked_at is None or account.paused_at or not lanes.punctual(account.pk, asked_at).exists():
        return False
    workers = heartbeat.worker_health()
    return workers.alive and account not in heartbeat.accounts_without_keys(workers)


def _wait_for_lane(account: Account, caller: callers.Caller, patience: float) -> None:
    """Waits, without the lock, until the callers and drafts ahead have gone, or have stopped moving."""
    caller.wait_until_first()
    moved_at = time.monotonic()
    while True:
        cancellation.check()
        other = claims.in_flight(account).only("account", "wake_at").first()
        if other:
            moved_at = time.monotonic()
        elif not _is_behind(account, caller.asked_at):
            return
        elif time.monotonic() > moved_at + _IDLE_LINE_SECONDS:
            caller.note_stall()
            return
        if other and other.wake_at and other.wake_at <= timezone.now():
            claims.reap_if_expired(other)
        elif other and time.monotonic() > patience:
            message = f"{account} is still sending {str(other).lower()}. Nothing was sent; try again shortly."
            raise PostdeskError(Code.RATE_LIMITED, message, retryable=True, retry_after_ms=1000)
        else:
            caller.wait_for_change()


def _raise_unless_sent(draft: Draft) -> None:
    """Passes a draft that is published, or that went to review and is on its way from there.

    The error is read off the draft, so a repeated key gets the same.
    """
    with_reviewers = draft.state == State.PENDING or (draft.reviewed and draft.state in WAITING_TO_GO)
    if draft.state == State.PUBLISHED or (with_reviewers and not draft.begun):
        return
    ids = list(draft.parts.values_list("tweet_id", flat=True))
    posted = [tweet_id for tweet_id in ids if tweet_id]
    data: dict[str, Any] = {"draft_id": draft.pk, "state": draft.state}
    if len(ids) > 1:
        data |= {"posted_tweet_ids": posted, "failed_at_index": len(posted)}
    error = _error(draft, len(posted), len(ids))
    error.data = data
    error.tweet_index = len(posted) if len(ids) > 1 else None
    raise error


def _error(draft: Draft, posted: int, total: int) -> PostdeskError:
    if draft.state in (State.SENDING, State.UNCONFIRMED, *WAITING_TO_GO):
        rest = " The rest of the thread will follow once that is settled." if total - posted > 1 else ""
        status = draft.reason if draft.state == State.UNCONFIRMED else "It is being sent."
        message = f"{status}{rest} Do not post it again: follow it with get_draft (draft_id {draft.pk})."
        return PostdeskError(Code.OUTCOME_UNKNOWN, message)
    wait = None
    if draft.state in STOPPED and draft.not_before and draft.immediate:
        wait = max(0, round((draft.not_before - timezone.now()).total_seconds() * 1000))
    if posted:
        message = (
            f"{posted} of {total} parts are on {draft.account.net.label}, and the thread stopped. "
            f"{draft.reason} Do not post it again: "
            f"resume_draft (draft_id {draft.pk}) goes on from the next part."
        )
        return PostdeskError(Code.THREAD_PARTIAL_FAILURE, message, retry_after_ms=wait)
    if draft.attempts.filter(outcome=Attempt.Outcome.GIVEN_UP).exists():
        message = (
            f"{draft} is {draft.state}, but it may be live on {draft.account.net.label}. "
            f"Do not post it again. {draft.reason}"
        )
        return PostdeskError(Code.OUTCOME_UNKNOWN, message)
    if draft.state not in STOPPED:
        return PostdeskError(
            Code.POLICY_ERROR, f"Nothing was posted. {draft} is {draft.state}. {draft.reason}"
        )
    code = Code(draft.error_code)
    passing = draft.immediate and code in (Code.RATE_LIMITED, Code.X_UNAVAILABLE)
    message = f"{draft.reason} Nothing was posted, and it will not go out later by itself."
    return PostdeskError(
        code, message if draft.immediate else draft.reason, retryable=passing, retry_after_ms=wait
    )
