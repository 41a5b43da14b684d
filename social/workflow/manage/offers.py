"""What a page offers a member of staff to do with a draft or a request. Each verb still checks for itself."""

from enum import StrEnum

from django.utils import timezone

from social.contract.actors import Actor, Right
from social.contract.states import (
    MOVES,
    REQUEST_MOVES,
    STOPPED,
    TURNED_DOWN,
    WAITING_TO_GO,
    RequestState,
    State,
)
from social.models import ActionRequest, Draft, Part
from social.workflow.core.authorship import is_author, may_change, why_not_approve
from social.workflow.drafts.scheduling import SCHEDULABLE
from social.workflow.drafts.writing import is_editable


class Offer(StrEnum):
    EDIT = "edit"
    SUBMIT = "submit"
    APPROVE = "approve"
    APPROVE_FOR = "approve_for"  # a time
    REJECT = "reject"
    REQUEST_CHANGES = "request_changes"
    COMMENT = "comment"
    SCHEDULE = "schedule"
    PUBLISH_NOW = "publish_now"
    RESUME = "resume"
    CANCEL = "cancel"
    TAKE_BACK = "take_back"
    USE_AGAIN = "use_again"
    FOLLOW_UP = "follow_up"
    LOOK_AGAIN = "look_again"
    MARK_PUBLISHED = "mark_published"
    SEND_AGAIN = "send_again"


def for_draft(actor: Actor, draft: Draft, *, may_be_live: bool = False) -> set[Offer]:
    """Makes no query if the draft's account and parts are loaded. `may_be_live`: see `resending`."""
    state = draft.state
    copyable = actor.may(Right.WRITE) and (state == State.PUBLISHED or draft.begun)
    if not may_change(actor, draft):
        open_to_all = {Offer.USE_AGAIN: copyable, Offer.COMMENT: actor.may(Right.WRITE)}
        open_to_all[Offer.FOLLOW_UP] = actor.may(Right.WRITE) and _can_be_followed(draft)
        return {offer for offer, holds in open_to_all.items() if holds}
    reviews, in_doubt = actor.may(Right.REVIEW), state == State.UNCONFIRMED
    approves = state in (State.DRAFT, State.PENDING) and not why_not_approve(actor, draft.account, draft)
    running = draft.account.paused_at is None
    conditions = {
        Offer.EDIT: is_editable(draft),
        Offer.SUBMIT: state == State.DRAFT,
        Offer.APPROVE: approves,
        Offer.APPROVE_FOR: approves,
        Offer.REJECT: reviews and state == State.PENDING,
        Offer.REQUEST_CHANGES: reviews and state == State.PENDING,
        Offer.COMMENT: True,
        Offer.SCHEDULE: state in SCHEDULABLE,
        Offer.PUBLISH_NOW: running and (approves or state in (State.DRAFT, *WAITING_TO_GO, *STOPPED)),
        Offer.RESUME: running and state in STOPPED,
        Offer.CANCEL: State.CANCELLED in MOVES[state] and (reviews or not in_doubt),
        Offer.TAKE_BACK: bool(live_parts(draft)) and state not in (State.SENDING, State.UNCONFIRMED),
        Offer.USE_AGAIN: copyable,
        Offer.LOOK_AGAIN: in_doubt,
        Offer.MARK_PUBLISHED: in_doubt and reviews,
        Offer.SEND_AGAIN: (in_doubt or may_be_live) and reviews,
        Offer.FOLLOW_UP: _can_be_followed(draft),
    }
    if draft.awaits_parent:  # it has no time of its own
        conditions |= dict.fromkeys((Offer.APPROVE_FOR, Offer.SCHEDULE, Offer.PUBLISH_NOW), False)
    return {offer for offer, holds in conditions.items() if holds}


def for_request(actor: Actor, request: ActionRequest) -> set[Offer]:
    found = set()
    if request.state == RequestState.PENDING and not why_not_approve(actor, request.account, request):
        found.add(Offer.APPROVE)
    needed = Right.WRITE if is_author(actor, request) else Right.REVIEW
    if RequestState.REJECTED in REQUEST_MOVES[request.state] and actor.may(needed):
        found.add(Offer.REJECT)
    return found


def _can_be_followed(draft: Draft) -> bool:
    return draft.state not in TURNED_DOWN and not any(part.deleted_at for part in draft.parts.all())


def live_parts(draft: Draft) -> list[Part]:
    return [part for part in draft.parts.all() if part.tweet_id and not part.deleted_at]


def goes_out_at_once(draft: Draft) -> bool:
    """Whether approving or resuming it, with no new time, sends it now."""
    return not draft.awaits_parent and (draft.scheduled_for is None or draft.scheduled_for <= timezone.now())
