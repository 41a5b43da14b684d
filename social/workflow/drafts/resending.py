"""“Send again” for a post that may be live, although its draft is no longer unconfirmed."""

from collections.abc import Sequence

from social.contract.actors import Actor
from social.contract.errors import forbidden
from social.contract.states import STOPPED, TURNED_DOWN, State
from social.kernel.memo import remembering
from social.models import Attempt, Draft
from social.workflow.core import audit
from social.workflow.drafts import repeats, review, timing
from social.workflow.drafts.moves import amend, cannot, changing, move


def needed_among(drafts: Sequence[Draft]) -> set[int]:
    """Their ids. With their parts loaded, it is one query unless one of them needs it."""
    ids, hashes = repeats.in_doubt({draft.account_id for draft in drafts})
    alike = (
        draft
        for draft in drafts
        if draft.pk in ids or any(part.words_hash in hashes for part in draft.parts.all())
    )
    return {draft.pk for draft in alike if is_needed(draft)}


def is_needed(draft: Draft) -> bool:
    """Whether nothing else would send it, because a request that staff gave up on may have posted a part."""
    if draft.state not in (State.DRAFT, State.PENDING, *STOPPED, *TURNED_DOWN):
        return False
    attempt = repeats.attempt_in_doubt(repeats.Candidate.of(draft))
    return attempt is not None and attempt.outcome == Attempt.Outcome.GIVEN_UP


@remembering()
def send_again(actor: Actor, draft_id: int, *, seen: str = "") -> Draft:
    """Approves it for now, with every other check of an approval."""
    earlier = review.check_ahead(actor, draft_id)
    with changing(actor, draft_id, "send_again") as draft:
        if not actor.is_staff_reviewer:
            raise forbidden("Only a reviewer on the staff can have a post that may be live sent again.")
        if not is_needed(draft):
            raise cannot(draft, "sent again")
        if draft.state in TURNED_DOWN:
            move(draft, State.DRAFT)
        amend(draft, resend_allowed=True)
        audit.record(actor, "send_again", draft)
        return review.approve(actor, draft_id, seen=seen, when=timing.NOW, earlier=earlier)
