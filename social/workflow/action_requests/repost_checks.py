"""Whether a draft's own repost goes now. Much can change between its approval and its time."""

from django.conf import settings
from django.utils import timezone

from social.contract.actors import system
from social.contract.policy import Action, Effect
from social.contract.states import REQUEST_MOVES, Approval, RequestState
from social.models import Account, ActionRequest, Draft, Part
from social.workflow.action_requests.moves import locked_request, move, restored_reason, to_pending
from social.workflow.core import audit
from social.workflow.core.authorship import writer_gone
from social.workflow.delivery import holds
from social.workflow.drafts import storage, verdicts

_ACTOR = system("follow-ups")


def may_go(request: ActionRequest) -> bool:
    """For an approved request, whose lock the caller holds. If not, it has been put off or stopped."""
    if request.due_at is None:
        return True
    if stop_if_pointless(request):
        return False
    if request.due_at > timezone.now():  # a resumed account wakes all its requests, and so does approval
        ActionRequest.objects.filter(pk=request.pk).update(wake_at=request.due_at)
        return False
    if why := _why_it_waits(request):
        to_pending(_ACTOR, request, why)
    return not why


def stop_if_pointless(request: ActionRequest) -> bool:
    """Ends it if its post is gone, or is reposted already. Hold its lock."""
    if RequestState.REJECTED not in REQUEST_MOVES[request.state]:
        return False
    if Part.objects.filter(draft=request.draft_id or 0, index=0, deleted_at__isnull=False).exists():
        why = f"Post {request.target_post_id} was deleted, so it is not reposted."
    elif other := _made_by_another(request):
        why = f"{other} has reposted it, or may have, so it is not reposted again."
    else:
        return False
    move(request, RequestState.REJECTED, why)
    audit.record(_ACTOR, "reject_request", request, note=why, approval=Approval.NOT_REQUIRED, step=True)
    return True


def stop_for_deleted(account: Account, post_id: str) -> None:
    for pk in account.requests.filter(draft__isnull=False, target_post_id=post_id).values_list(
        "pk", flat=True
    ):
        with locked_request(account.pk, pk) as request:
            stop_if_pointless(request)


def _made_by_another(request: ActionRequest) -> ActionRequest | None:
    """Unless it was undone since."""
    made = (RequestState.SENDING, RequestState.DONE, RequestState.UNCONFIRMED)
    same_post = request.account.requests.filter(action=Action.REPOST, target_post_id=request.target_post_id)
    last = same_post.filter(state__in=made).order_by("updated_at").last()
    return last if last and last.call_hash == request.call_hash else None


def _why_it_waits(request: ActionRequest) -> str:
    if request.account.pause_cause == Account.PauseCause.RESTORED:
        return restored_reason(request.account)
    if request.due_at and request.due_at < holds.late_before():
        return (
            f"It was not made within {settings.POSTDESK_MAX_LATE_MINUTES:g} minutes of its time. "
            "If it still makes sense, approve it."
        )
    facts = verdicts.Facts.of(
        verdicts.sources_of(_ACTOR, request),
        request.account,
        None,
        actions=frozenset({Action.REPOST}),
        with_its_draft=True,
        writer_gone=writer_gone(_ACTOR, request),
    )
    verdict = facts.decide(storage.load(Draft.objects.get(pk=request.draft_id or 0)))
    passes = verdict.effect is Effect.ALLOW or (verdict.effect is Effect.REVIEW and request.reviewed)
    return "" if passes else verdict.reason
