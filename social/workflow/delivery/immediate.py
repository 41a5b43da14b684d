"""Posts that a caller wants now. They are sent in the caller's process, so they need no worker."""

import time

from django.conf import settings
from django.utils import timezone

from social.contract.actors import Actor, Right, system
from social.contract.content import Content
from social.contract.endpoints import CREATE_POST
from social.contract.errors import Code, PostdeskError
from social.contract.policy import Effect
from social.contract.states import WAITING_TO_GO, State
from social.kernel.fingerprint import approval_hash, repeat_hash
from social.models import Account, Draft
from social.workflow import audit, verdicts
from social.workflow.actors import check_hourly_limit
from social.workflow.delivery import claims, outcomes, sending, settling, stopping
from social.workflow.drafts import admission, repeats, writing
from social.workflow.drafts.idempotency import Key
from social.workflow.drafts.moves import locked_draft, visible_draft
from social.workflow.gateway import access
from social.workflow.locks import locked_account

_LANE_POLL_SECONDS = 0.03


def post_now(actor: Actor, account: Account, content: Content, *, idempotency_key: str = "") -> Draft:
    """Returns the draft, published or left to review. Anything else is an error that names the draft."""
    with audit.recording_errors(actor, "submit", account, content):
        actor.require(Right.WRITE, account.pk)
        content = writing.checked(account, content)
        key = Key.of(idempotency_key, account.pk, content, "now")
        patience = time.monotonic() + 3 * settings.POSTDESK_X_TIMEOUT
        while (started := _start(actor, account.pk, content, key)) is None:
            _wait_for_lane(account, patience)
    if isinstance(started, claims.Claim):
        sending.send(started)
        draft = visible_draft(actor, started.draft.pk)
    else:
        draft = catch_up(actor, started.pk)
    outcomes.raise_unless_sent(draft)
    return draft


def catch_up(actor: Actor, draft_id: int) -> Draft:
    """The draft, after doing what the worker would have done for one that is in doubt or half sent."""
    draft = visible_draft(actor, draft_id)
    if draft.wake_at is None or draft.wake_at > timezone.now():
        return draft
    if draft.state == State.SENDING:
        reap_if_expired(draft)
        draft.refresh_from_db()
    if access.has_keys(draft.account) and settling.take_turn(draft):
        settling.look(draft.pk, draft.looks)
        draft.refresh_from_db()
    if draft.begun and draft.state in WAITING_TO_GO and actor.may(Right.WRITE):
        sending.send_if_due(system("worker"), draft.account_id, draft.pk)
    return visible_draft(actor, draft_id)


def reap_if_expired(seen: Draft) -> None:
    with locked_draft(seen.account_id, seen.pk) as draft:
        if draft.state == State.SENDING and draft.wake_at and draft.wake_at <= timezone.now():
            stopping.reap(draft)


def _start(actor: Actor, account_id: int, content: Content, key: Key) -> claims.Claim | Draft | None:
    """A claim, a draft that this call need not send, or None while another send is in flight."""
    with locked_account(account_id) as account:
        if earlier := key.earlier_draft(actor, account_id):
            return earlier
        verdict = verdicts.on_post(verdicts.Source.of(actor), account, content, None)
        verdicts.refuse_if_denied(verdict)
        if verdict.effect is Effect.REVIEW:
            draft, _ = writing.insert(actor, account, content, **key.fields())
            admission.submit(actor, draft, content, "submit")
            return draft
        access.require(account, CREATE_POST)
        admission.check_postable(account, content)
        repeats.check(account_id, repeat_hash(content))
        if claims.in_flight(account).exists():
            return None
        check_hourly_limit(actor)
        clearance = claims.clear(account, actor.agent_id, content)
        fields = admission.approval_fields(approval_hash(account_id, content), content, None)
        fields |= clearance.claim_fields() | key.fields()
        draft, parts = writing.insert(
            actor, account, content, state=State.SENDING, immediate=True, due_at=timezone.now(), **fields
        )
        audit.record(
            actor.aside(), "submit", draft, note=verdict.reason, parameters=audit.post_parameters(content)
        )
        return claims.Claim(actor, draft, parts, content, clearance)


def _wait_for_lane(account: Account, patience: float) -> None:
    """Waits, without the lock, until the account's send in flight has ended."""
    while other := claims.in_flight(account).only("account", "wake_at").first():
        if other.wake_at and other.wake_at <= timezone.now():
            reap_if_expired(other)
        elif time.monotonic() > patience:
            message = f"{account} is still sending {str(other).lower()}. Nothing was sent; try again shortly."
            raise PostdeskError(Code.RATE_LIMITED, message, retryable=True, retry_after_ms=1000)
        else:
            time.sleep(_LANE_POLL_SECONDS)
