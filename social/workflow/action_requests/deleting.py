"""Deleting posts from their network."""

from social.contract.actors import Actor, Right
from social.contract.endpoints import DELETE_POST
from social.contract.errors import forbidden, invalid
from social.contract.networks import Can
from social.contract.policy import Action
from social.contract.records import Call
from social.contract.states import MOVES, RequestState, State
from social.models import Account, ActionRequest, Part
from social.workflow.action_requests.requesting import Change, request
from social.workflow.core.authorship import is_author, may_change
from social.workflow.drafts import review
from social.workflow.drafts.moves import cannot, visible_draft
from social.workflow.reads import queries


def delete_post(actor: Actor, account: Account, link: str) -> ActionRequest:
    """Deleting again what we deleted succeeds, with no call."""
    actor.require(Right.WRITE, account.pk)
    tweet_id = queries.named_post(actor, account, link)
    # Only X's providers make a call as it is spelled. For the others it names what is to be done.
    call = Call("DELETE", f"/2/tweets/{tweet_id}" if account.net.can(Can.X_API) else tweet_id)
    if done := ActionRequest.objects.filter(
        call_hash=call.digest(account.pk), state=RequestState.DONE
    ).first():
        return done
    part = Part.objects.select_related("draft").filter(tweet_id=tweet_id, draft__account=account).first()
    change = Change(
        Action.DELETE,
        DELETE_POST,
        call,
        summary=f"Delete post {tweet_id} from {account}",
        target_post_id=tweet_id,
        deletes_own_work=part is not None and actor.is_agent and is_author(actor, part.draft),
    )
    return request(actor, account, change)


def take_back(actor: Actor, draft_id: int) -> list[ActionRequest]:
    """Deletes a draft's posted parts, last first, and cancels what was not sent."""
    draft = visible_draft(actor, draft_id)
    if not may_change(actor, draft):
        raise forbidden(f"{draft} is {draft.author}'s. Ask its author or a reviewer to delete it.")
    if draft.state in (State.SENDING, State.UNCONFIRMED):
        raise cannot(draft, f"deleted from {draft.account.net.label}")
    live = draft.parts.filter(tweet_id__gt="", deleted_at=None).order_by("-index")
    if not live.exists():
        raise invalid(
            f"No part of {str(draft).lower()} is on {draft.account.net.label}, so there is nothing to delete."
        )
    if State.CANCELLED in MOVES[draft.state]:
        review.cancel(actor, draft_id)
    return [delete_post(actor, draft.account, part.tweet_id) for part in live]
