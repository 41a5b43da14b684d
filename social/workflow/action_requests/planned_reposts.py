"""The repost that a draft's `repost_after_minutes` asks for: an ordinary request, with a time."""

from dataclasses import asdict
from datetime import datetime, timedelta

from django.utils import timezone

from social.contract.actors import system
from social.contract.states import RequestState, State
from social.contract.times import iso_local
from social.models import ActionRequest, AuditLog, Draft, Part
from social.workflow.action_requests import reposting
from social.workflow.action_requests.moves import announce, locked_request, restored_reason
from social.workflow.action_requests.repost_checks import stop_if_pointless
from social.workflow.core import audit
from social.workflow.drafts import parents
from social.workflow.drafts.moves import amend, locked_draft

_ACTOR = system("follow-ups")
_INHERITED = ("author", "author_user_id", "author_agent_id", "editors")


def plan(seen: Draft) -> None:
    """For a draft that was just published. The sweep calls it, so that recording an id never waits on it."""
    with locked_draft(seen.account_id, seen.pk) as draft:
        if draft.state != State.PUBLISHED or draft.wake_at is None:
            return
        amend(draft, wake_at=None)
        if draft.repost_after_minutes:
            made = _store(draft, draft.parts.get(index=0))
            with locked_request(draft.account_id, made.pk) as request:
                stop_if_pointless(request)


def _store(draft: Draft, first: Part) -> ActionRequest:
    account = draft.account
    change = reposting.of_own_post(account, first.tweet_id)
    due = parents.went_out_at(draft, first) + timedelta(minutes=draft.repost_after_minutes)
    request = ActionRequest(
        account=account,
        draft=draft,
        due_at=due,
        action=change.action,
        endpoint=change.endpoint.name,
        summary=change.summary,
        target_post_id=change.target_post_id,
        call_hash=change.call.digest(account.pk),
        **asdict(change.call),
        **{name: getattr(draft, name) for name in _INHERITED},
    )
    if why := _why_it_waits(draft, first, due):
        request.state, request.reason = RequestState.PENDING, why
        request.save()
        announce(_ACTOR, "request", request)
        return request
    request.state, request.wake_at = RequestState.APPROVED, due
    request.reason = f"Approved with {str(draft).lower()}, for {iso_local(due, account.time_zone)}."
    request.approved_hash, request.approved_by = request.call_hash, draft.approved_by
    request.reviewed = draft.reviewed
    request.save()
    audit.record(_ACTOR, "request", request, note=f"{request.summary}. {request.reason}")
    return request


def _why_it_waits(draft: Draft, first: Part, due: datetime) -> str:
    if draft.approved_hash != draft.content_hash:
        return f"{draft} was edited or stopped after its approval, so that does not cover its repost"
    # If a restore came after the post, the database that posted it may have reposted it too.
    restores = AuditLog.objects.filter(actor=system("restore").label, account=draft.account_id)
    in_doubt = due <= timezone.now() and restores.filter(at__gte=first.published_at or due).exists()
    return restored_reason(draft.account) if in_doubt else ""
